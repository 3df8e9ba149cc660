/** What a project's files are, and what a host may therefore answer. */
import { linkSync } from "node:fs";
import { plugin } from "../support/project.ts";
import { saveByRename } from "./support.ts";

export const ABSENT = "absent";
export const BREAKAGES = {
  syntax: "export const = ;",
  import: 'import "./_missing.ts";',
  throw: 'throw new Error("at the top");',
  setup: "",
};
export const WAYS_TO_SAVE = {
  "in place": (project, file, text) => project.write(file, text),
  "by rename": saveByRename,
  // A write through a link in another folder sends no event, so no watcher can be what keeps the promises.
  unwatched(project, file, text) {
    linkSync(project.path(file), project.path("link"));
    project.write("link", text);
    project.remove("link");
  },
};

/**
 * Each change appends to `history` what may be seen from then on. A request has to fit one of the entries
 * from its start to its end.
 */
export class Model {
  history = [];
  /** Versions that came and went while their plugin was disabled. */
  forbidden = new Set();
  helper = 0;
  isConfigBroken = false;
  #project;
  #clock = 0;

  constructor(project, ports) {
    this.#project = project;
    // `held` is what the host may have as the last good version: it need not see every save.
    this.slots = ports.map((port, index) => {
      const name = `p${index}`;
      return { name, id: name, port, isEnabled: true, option: 0, renames: 0, held: new Set([ABSENT]) };
    });
    this.editHelper();
    this.configure();
  }

  tick() {
    return ++this.#clock;
  }

  save(slot, file, way) {
    const exists = slot.file !== undefined;
    this.#supersede(slot);
    slot.file = { ...file, version: this.tick(), wasEnabled: slot.isEnabled };
    WAYS_TO_SAVE[exists ? way : "in place"](this.#project, pathOf(slot), sourceOf(slot));
    this.record();
  }

  remove(slot) {
    this.#supersede(slot);
    slot.file = undefined;
    this.#project.remove(pathOf(slot));
    this.record();
  }

  rename(slot) {
    const before = pathOf(slot);
    slot.id = slot.id === slot.name ? `${slot.name}-moved` : slot.name;
    slot.renames++;
    slot.held.add(ABSENT);
    this.#project.rename(before, pathOf(slot));
    this.record();
  }

  editHelper() {
    this.helper = this.tick();
    this.#project.write("plugins/_helper.ts", `export const helper = ${this.helper};`);
    this.record();
  }

  configure() {
    const plugins = this.slots.flatMap(({ name, isEnabled, option }) =>
      [name, `${name}-moved`].map((id) => [id, { enabled: isEnabled, options: { option } }]),
    );
    const disabledTools = this.slots.filter((slot) => slot.hidesSecond).map(({ name }) => `${name}_second`);
    const config = { plugins: Object.fromEntries(plugins), disabledTools, loadTimeoutMs: 60_000 };
    this.#project.configure(this.isConfigBroken ? "{ broken" : config);
    for (const { file, isEnabled } of this.slots) if (file && isEnabled) file.wasEnabled = true;
    this.record();
  }

  record() {
    const entries = this.slots.map((slot) => {
      const { file, isEnabled, hidesSecond, mayCrash, renames } = slot;
      const isStale = Boolean(file?.breakage && isEnabled);
      const latest =
        file && isEnabled ? `${file.version} ${file.usesHelper ? this.helper : 0} ${slot.option}` : ABSENT;
      if (!isStale) slot.held.add(latest);
      const answers = isStale ? [...slot.held] : [latest];
      return [
        slot.name,
        { answers, isStale, hidesSecond, mayCrash, renames, isConfigBroken: this.isConfigBroken },
      ];
    });
    this.history.push(Object.fromEntries(entries));
  }

  /** Runs `request`, and gives with its value a way to get the states that a slot has had meanwhile. */
  async during(request) {
    const from = this.history.length - 1;
    const value = await request();
    const window = this.history.slice(from);
    return [value, ({ name }) => window.map((states) => states[name])];
  }

  #supersede({ file }) {
    if (file && !file.wasEnabled) this.forbidden.add(file.version);
  }
}

function pathOf({ id }) {
  return `plugins/${id}.ts`;
}

/** Every other version holds a port and a child process, and every third has one tool more. */
export const holdsPort = (version) => version % 2 === 0;
export const toolsOf = (version) => ["fail", "first", "second", ...(version % 3 === 0 ? ["third"] : [])];

function sourceOf({ name, port, file: { version, usesHelper, breakage } }) {
  const setup = `async setup() {
    const server = createServer((socket) => socket.end("${version}")).listen(${port}, "127.0.0.1");
    await once(server, "listening");
    note(spawn("sleep", ["3600"]).pid);
    return () => new Promise((resolve) => server.close(resolve));
  }`;
  const hooks =
    breakage === "setup" ? 'setup() { throw new Error("in setup"); }' : holdsPort(version) ? setup : "";
  return plugin(`import { spawn } from "node:child_process"; import { once } from "node:events";
    import { appendFileSync } from "node:fs"; import { createServer } from "node:net";
    import { setTimeout as delay } from "node:timers/promises";
    ${usesHelper ? 'import { helper } from "./_helper.ts";' : "const helper = 0;"}
    const note = (pid) => appendFileSync("journal", "${version} " + pid + "\\n");
    note(process.pid);
    setInterval(() => {}, 1000);
    ${BREAKAGES[breakage] ?? ""}
    const failures = {
      exit: () => process.exit(1),
      uncaught: () => new Promise(() => setTimeout(() => { throw new Error("from a timer"); })),
      loop: () => { for (;;); },
      wait: () => new Promise(() => {}),
    };
    export const tools = ${JSON.stringify(toolsOf(version))}.map((tool) => defineTool({
      name: "${name}_" + tool,
      description: "${version}",
      input: v.object({ ms: v.optional(v.number(), 0), how: v.optional(v.string()) }),
      timeoutMs: tool === "fail" ? 300 : undefined,
      run: ({ ms, how }, ctx) => how ? failures[how]() : delay(ms, [${version}, helper, ctx.options.option].join(" ")),
    }));
    export default definePlugin({ ${hooks} });`);
}
