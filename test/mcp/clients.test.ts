import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { answering, makeProject, plugin, tool } from "../support/project.ts";
import { textOf } from "../support/toolbay.ts";
import { Recorder } from "../support/wait.ts";
import { connectAs, STATELESS } from "./support.ts";

const notes = (word) =>
  plugin(`
export const today = defineResource({ name: "today", description: "D", uri: "notes://today", read: () => "${word}" });
export const day = defineResource({ name: "day", description: "${word}", uri: "notes://day/{day}",
  complete: { day: () => Array.from({ length: 150 }, (_, n) => "day" + n) }, read: ({ day }) => ({ day }) });
export const review = definePrompt({ name: "review", description: "${word}", input: v.object({ file: v.string() }),
  complete: { file: (typed) => [typed + ".cs"] }, render: ({ file }) => "${word} " + file });
${tool("touch", '(_, ctx) => { ctx.resourceChanged("notes://other"); ctx.resourceChanged("notes://today"); return "ok"; }')}`);

const WORK = plugin(`
let runs = 0;
const aborted = {};
aborted.promise = new Promise((resolve) => { aborted.resolve = resolve; });
${tool("report", '(_, ctx) => { ctx.log.debug("fine"); ctx.log.warn("careful"); ctx.progress(1, 2, "half"); return "done"; }')}
${tool("wait", '(_, ctx) => { ctx.signal.onabort = () => aborted.resolve("aborted"); ctx.progress(0); return new Promise(() => {}); }')}
${tool("outcome", "() => aborted.promise")}
${tool("typed", "(args) => args", "input: v.strictObject({ n: v.number(), id: v.string(), on: v.array(v.boolean()) })")}
${tool(
  "interview",
  `async (_, ctx) => {
    runs++;
    const first = await ctx.elicit("Name?", v.object({ name: v.string(), mood: v.optional(v.picklist(["calm", "keen"]), "calm") }));
    const second = await ctx.elicit("Sure?", v.object({ sure: v.boolean() }));
    return { runs, first, second };
  }`,
)}`);

for (const sdk of ["v1", "v2"]) {
  for (const transport of ["stdio", "http"]) {
    const kind = { sdk, transport };
    describe(`the ${sdk} client over ${transport}`, () => {
      test("sees a hot reload", async (t) => {
        const project = makeProject(t, { "plugins/a.ts": answering("first", "old") });
        const { client, call, listen, notices, heard } = await connectAs(kind, project);
        if (sdk === "v2") assert.equal(client.getNegotiatedProtocolVersion(), STATELESS);
        await listen();
        const names = async () => (await client.listTools()).tools.map(({ name }) => name);
        assert.equal(textOf(await call("first")), "old");
        assert.ok(!(await names()).includes("second"));

        project.write("plugins/a.ts", answering("first", "new"));
        assert.equal(textOf(await call("first")), "new");
        const before = heard("tools/list_changed").length;
        project.write("plugins/b.ts", answering("second", "added"));
        await notices.until(() => heard("tools/list_changed").length > before);
        assert.deepEqual(await names(), [
          "first",
          "second",
          "toolbay_call",
          "toolbay_find",
          "toolbay_status",
        ]);
      });

      test("gets resources, prompts and completions, which reload and obey the config", async (t) => {
        const project = makeProject(t, { "plugins/notes.ts": notes("old") });
        const { client, call, listen, notices, heard } = await connectAs(kind, project);
        const read = async (uri) => (await client.readResource({ uri })).contents[0].text;
        const review = async (args) =>
          (await client.getPrompt({ name: "review", arguments: args })).messages[0].content.text;
        const complete = async (ref, name) =>
          (await client.complete({ ref, argument: { name, value: "Ship" } })).completion;
        await listen("notes://today");

        assert.deepEqual(
          (await client.listResources()).resources.map(({ uri }) => uri),
          ["notes://today"],
        );
        assert.equal(
          (await client.listResourceTemplates()).resourceTemplates[0].uriTemplate,
          "notes://day/{day}",
        );
        assert.deepEqual((await client.listPrompts()).prompts[0].arguments, [
          { name: "file", required: true },
        ]);
        assert.deepEqual(JSON.parse(await read("notes://day/mon")), { day: "mon" });
        assert.equal(await review({ file: "A" }), "old A");
        await assert.rejects(review({}), { code: -32602, message: /file/ });
        assert.deepEqual((await complete({ type: "ref/prompt", name: "review" }, "file")).values, [
          "Ship.cs",
        ]);
        const { values, total, hasMore } = await complete(
          { type: "ref/resource", uri: "notes://day/{day}" },
          "day",
        );
        assert.deepEqual([values.length, total, hasMore], [100, 150, true]);

        await call("touch");
        await notices.until(() => heard("resources/updated").length);
        assert.deepEqual(
          heard("resources/updated").map(({ uri }) => uri),
          ["notes://today"],
        );

        notices.items.length = 0;
        project.write("plugins/notes.ts", notes("new"));
        assert.deepEqual([await read("notes://today"), await review({ file: "A" })], ["new", "new A"]);
        const news = ["prompts/list_changed", "resources/list_changed", "resources/updated"];
        await notices.until(() => news.every((method) => heard(method).length));

        project.configure({ disabledTools: ["today", "review"] });
        const missing = sdk === "v1" ? -32002 : -32602;
        await assert.rejects(read("notes://today"), { code: missing, message: /NOT_FOUND/ });
        await assert.rejects(review({ file: "A" }), { code: -32602, message: /NOT_FOUND/ });
      });

      test("has its arguments forgiven, hears progress and logs, and can cancel", async (t) => {
        const project = makeProject(t, { "plugins/work.ts": WORK });
        const { client, call, notices, heard, isStateless } = await connectAs(kind, project);
        const typed = await call("typed", { n: "7", id: "007", on: '["true"]', wait_for_previous: true });
        assert.deepEqual(JSON.parse(textOf(typed)), { n: 7, id: "007", on: [true] });

        if (!isStateless) await client.setLoggingLevel("warning");
        await call(
          "report",
          {},
          {},
          isStateless ? { "io.modelcontextprotocol/logLevel": "warning" } : undefined,
        );
        await notices.until(() => heard("message").length);
        assert.deepEqual(heard("message"), [{ level: "warning", logger: "work", data: "careful" }]);

        const stop = new AbortController();
        const progress = new Recorder();
        const waiting = call("wait", {}, { signal: stop.signal, onprogress: progress.add });
        assert.equal((await progress.until((all) => all[0])).progress, 0);
        stop.abort();
        await assert.rejects(waiting);
        assert.equal(textOf(await call("outcome")), "aborted");

        assert.match(textOf(await call("interview")), /^CANNOT_ASK_USER/);
      });

      test("is asked twice by a tool that runs once", async (t) => {
        const forms = [];
        const { call } = await connectAs(kind, makeProject(t, { "plugins/work.ts": WORK }), (form) =>
          forms.push(form) === 1 ? { action: "accept", content: { name: "Ada" } } : { action: "decline" },
        );
        assert.deepEqual(JSON.parse(textOf(await call("interview"))), {
          runs: 1,
          first: { action: "accept", content: { name: "Ada", mood: "calm" } },
          second: { action: "decline" },
        });
        assert.deepEqual(
          forms.map(({ message }) => message),
          ["Name?", "Sure?"],
        );
        assert.deepEqual(forms[0].requestedSchema.properties.mood.enum, ["calm", "keen"]);
      });
    });
  }
}

test("the v2 client negotiates the stateless protocol, or keeps to the handshake if told to", async (t) => {
  const project = makeProject(t, { "plugins/a.ts": answering("first", "hi") });
  for (const transport of ["stdio", "http"]) {
    for (const [mode, version] of Object.entries({ auto: STATELESS, legacy: "2025-11-25" })) {
      const { client, call } = await connectAs({ sdk: "v2", transport, mode }, project);
      assert.equal(client.getNegotiatedProtocolVersion(), version);
      assert.equal(textOf(await call("first")), "hi");
    }
  }
});

test("a schema that cannot be published costs only its own tool", async (t) => {
  const source = plugin(`
${tool("broken", "() => 1", 'inputSchema: { type: "object", properties: { a: { $ref: "other.json" } } }')}
${tool("shape", "(args) => args", 'input: v.variant("kind", [v.object({ kind: v.literal("ball"), radius: v.number() }), v.object({ kind: v.literal("dot") })])')}`);
  const { client, call } = await connectAs(
    { sdk: "v1", transport: "stdio" },
    makeProject(t, { "plugins/a.ts": source }),
  );
  const [shape] = (await client.listTools()).tools;
  assert.deepEqual([shape.name, Object.keys(shape.inputSchema.properties)], ["shape", ["kind", "radius"]]);
  assert.deepEqual(JSON.parse(textOf(await call("shape", { kind: "ball", radius: "2" }))), {
    kind: "ball",
    radius: 2,
  });
  assert.match(textOf(await call("shape", { kind: "ball" })), /^INVALID_ARGUMENTS/);
  assert.match(textOf(await call("toolbay_status")), /SCHEMA_NOT_PORTABLE.*other\.json/s);
});
