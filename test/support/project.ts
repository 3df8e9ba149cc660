import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import process from "node:process";

/**
 * A project in a temporary folder, with a home folder of its own. Objects among `files` are written as JSON.
 * When the test ends, whatever was deferred runs newest first, and then the folder goes.
 */
export function makeProject(t, files = {}, name = "project") {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "toolbay-test-")));
  const root = join(base, name);
  const home = join(base, "home");
  const deferred = [];
  const path = (file) => join(root, file);
  const project = {
    root,
    home,
    path,
    env: {
      ...process.env,
      HOME: home,
      USERPROFILE: home,
      DENO_DIR: join(home, "deno"),
      UNITY_MCP_STATUS_DIR: join(home, "unity"),
      NO_COLOR: "1",
    },
    defer: (cleanup) => deferred.unshift(cleanup),
    read: (file) => readFileSync(path(file), "utf8"),
    write(file, contents) {
      mkdirSync(dirname(path(file)), { recursive: true });
      const isRaw = typeof contents === "string" || contents instanceof Uint8Array;
      writeFileSync(path(file), isRaw ? contents : JSON.stringify(contents, undefined, 2));
    },
    configure: (config) => project.write("config/toolbay.json", config),
    remove: (file) => rmSync(path(file), { recursive: true }),
    /** Makes `file` a symbolic link to `target`, which is absolute. */
    link(file, target, type) {
      mkdirSync(dirname(path(file)), { recursive: true });
      symlinkSync(target, path(file), type);
    },
    rename: (from, to) => renameSync(path(from), path(to)),
  };
  mkdirSync(root);
  mkdirSync(home);
  for (const [file, contents] of Object.entries(files)) project.write(file, contents);
  t.after(async () => {
    for (const cleanup of deferred) await cleanup();
    rmSync(base, { recursive: true, force: true, maxRetries: 5 });
  });
  return project;
}

/** A plugin's source. `body` starts on line 2. */
export function plugin(body) {
  const names =
    "content, csharp, definePlugin, definePrompt, defineResource, defineTool, image, mcpTool, textOf";
  return `import { ${names} } from "toolbay"; import * as v from "valibot";\n${body}\n`;
}

/** The source of one exported tool, on one line. `run` and `extra` are code. */
export function tool(name, run, extra = "") {
  return `export const ${name} = defineTool({ name: "${name}", description: "A tool", run: ${run}, ${extra} });`;
}

/** A plugin with one tool that always gives `answer`. */
export function answering(name, answer) {
  return plugin(tool(name, `() => ${JSON.stringify(answer)}`));
}
