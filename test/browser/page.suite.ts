import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { runDev, startDev } from "../dev/support.ts";
import { answering, plugin, tool } from "../support/project.ts";
import { eventually } from "../support/wait.ts";
import { openPage } from "./support.ts";

const FILE = "plugins/hi.ts";
const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const greeting = (word) =>
  plugin(tool("hi", `({ to }) => "${word}, " + to`, "input: v.object({ to: v.string() })"));

test("the token leaves the address bar, and no request has a referrer", async (t) => {
  const { page, run } = await openPage(t, await startDev(t, { [FILE]: answering("hi", "1") }));
  const request = page.waitForRequest(/\/call$/);
  await run();
  assert.equal(await (await request).headerValue("referer"), null);
  assert.match(page.url(), /:\d+\/#hi$/);
  assert.equal(await page.evaluate("document.cookie"), "");
});

test("a reload keeps the page and what was typed, but another tab has no key", async (t) => {
  const { page, box, run } = await openPage(t, await startDev(t, { [FILE]: greeting("Hello") }));
  await box("to").fill("Ada");
  await page.reload();
  await box("to").waitFor();
  assert.deepEqual(await run(), { to: "Ada" });
  const other = await page.context().newPage();
  assert.equal((await other.goto(page.url())).status(), 401);
  await other.getByText("Open the link that toolbay dev printed").waitFor();
});

test("a save runs the tool again, and a broken one shows its line until it is mended", async (t) => {
  const dev = await startDev(t, { [FILE]: greeting("Hello") });
  const { page, box, run, result, problems, activity } = await openPage(t, dev);
  await box("to").fill("Ada");
  await run();
  await page.getByLabel("Run again on save").check();
  dev.write(FILE, greeting("Hola"));
  await result.getByText("Hola, Ada").waitFor();
  await activity.getByText("Refreshed").waitFor();

  dev.write(FILE, "const a = 1;\nconst b = ;\n");
  await problems.getByText("hi failed to load; the last good version still serves").waitFor();
  assert.equal(await problems.locator(".culprit").textContent(), "2const b = ;");
  await page.getByRole("navigation").getByText("stale").waitFor();
  dev.write(FILE, greeting("Salut"));
  await result.getByText("Salut, Ada").waitFor();
  await problems.locator("details").waitFor({ state: "detached" });
  await activity.getByText("Called").nth(2).waitFor();
  assert.equal(await activity.getByText("Called").count(), 3);
});

test("a result shows its image and timing, a 64-bit id unrounded, and a throw's line", async (t) => {
  const source = plugin(`${tool("shot", `() => content('{"id":9007199254740993}', image("${PIXEL}"))`)}
${tool("throws", '() => { throw new Error("No luck"); }')}`);
  const { link, run, result } = await openPage(t, await startDev(t, { [FILE]: source }));
  await run();
  await result.getByText("image/png · 1 × 1").waitFor();
  await result.getByText("9007199254740993").waitFor();
  assert.match(await result.locator("output").textContent(), /^OK [\d.]+ m?s · \d\d:/);
  await link("throws").click();
  await result.getByText("Run the tool").waitFor();
  await run();
  assert.match(await result.locator(".culprit").textContent(), /^3export const throws/);
});

test("a running call shows its progress and logs, and can be cancelled", async (t) => {
  const run = `(_, ctx) => new Promise(() => {
    ctx.progress(1, 4, "Baking"); ctx.log.info("Begun"); ctx.signal.onabort = () => console.log("Aborted"); })`;
  const dev = await startDev(t, { [FILE]: plugin(tool("bake", run)) });
  const { page, button, result } = await openPage(t, dev);
  await page.getByRole("button", { name: /^Run/ }).click();
  await result.getByText("Running 1/4 Baking").waitFor();
  await result.getByText("Begun").waitFor();
  await button("Cancel").click();
  await result.getByText("Cancelled.").waitFor();
  await dev.lines.line(/Aborted/);
});

test("a client's call can be looked at and repeated", async (t) => {
  const dev = await startDev(t, { "plugins/a.ts": answering("a", "1"), [FILE]: greeting("Hello") });
  const { box, button, result, activity } = await openPage(t, dev);
  const client = new Client({ name: "test", version: "1" });
  dev.defer(() => client.close());
  const requestInit = { headers: { authorization: `Bearer ${dev.read(".toolbay/token")}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", dev.pageUrl), { requestInit }));
  await client.callTool({ name: "hi", arguments: { to: "agent" } });
  await activity.getByRole("button", { name: 'hi {"to":"agent"}' }).click();
  await result.getByText("Hello, agent").waitFor();
  await result.getByText("from the client").waitFor();
  await result.getByText("Sent").click();
  await button("Use these arguments").click();
  assert.equal(await box("to").inputValue(), "agent");
});

test("text from a plugin stays text", async (t) => {
  const source = plugin(`const html = '<img id="planted" src="/planted"></script>';
    export const hi = defineTool({ name: "hi", title: html, description: html,
      inputSchema: { type: "object", properties: { [html]: { enum: [html], description: html } } },
      run: (_, ctx) => { ctx.log.error(html); return html; } });`);
  const dev = await startDev(t, { [FILE]: source, "plugins/broken.ts": '<img id="planted">' });
  const { page, run, result, problems, activity } = await openPage(t, dev);
  await run();
  for (const part of [
    result,
    problems.locator(".frame"),
    activity,
    page.locator("article > header"),
    page.locator("form"),
  ])
    await part.getByText('<img id="planted"').first().waitFor();
  assert.equal(await page.locator("#planted").count(), 0);
});

test("the keyboard alone finds a tool and runs it", async (t) => {
  const dev = await startDev(t, { "plugins/a.ts": answering("a", "1"), [FILE]: greeting("Hello") });
  const { page, link, result } = await openPage(t, dev);
  await link("hi").waitFor();
  await page.keyboard.type("/hi");
  await link("a").waitFor({ state: "detached" });
  await page.keyboard.press("Enter");
  await page.locator("textarea:focus").waitFor();
  await page.keyboard.type("a/b\n");
  await result.getByText("Hello, a/b").waitFor();
  await page.keyboard.type("c");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Control+Enter");
  await result.getByText("Hello, a/bc").waitFor();
});

test("it follows the colour scheme, and fits a narrow window", async (t) => {
  const dev = await startDev(t, { [FILE]: answering("hi", "wide".repeat(500)) });
  const { page, run } = await openPage(t, dev, { viewport: { width: 360, height: 700 } });
  await run();
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360);
  const background = () => page.evaluate("getComputedStyle(document.documentElement).backgroundColor");
  assert.equal(await background(), "rgb(255, 255, 255)");
  await page.emulateMedia({ colorScheme: "dark" });
  assert.equal(await background(), "rgb(22, 24, 29)");
});

test("with 500 plugins and a noisy log it stays usable, and keeps the quiet lines", async (t) => {
  const files = Object.fromEntries(
    Array.from({ length: 500 }, (_, i) => [
      `plugins/p${i}.ts`,
      plugin(tool(`t${i}`, `(_, ctx) => { ctx.log.info("quiet"); return "answer ${i}"; }`)),
    ]),
  );
  files["plugins/noisy.ts"] = plugin(`let n = 0;
    export default definePlugin({ setup(ctx) { setInterval(() => { for (let i = 0; i < 9; i++) ctx.log.info("noise", ++n); }, 10); } });`);
  const dev = await startDev(t, files);
  const { page, link, run, result, activity } = await openPage(t, dev);
  await page.getByText("501 plugins · 500 tools").waitFor();
  await page.getByLabel("Filter tools").fill("t499");
  await link("t499").click();
  await page.getByRole("heading", { name: "t499" }).waitFor();
  await run();
  await result.getByText("answer 499").waitFor();

  const newest = `Number([...document.querySelectorAll(".row .text")].findLast((row) => /^noise/.test(row.textContent)).textContent.slice(6))`;
  const target = (await page.evaluate(newest)) + 3000;
  await eventually(async () => (await page.evaluate(newest)) > target);
  assert.ok((await activity.locator(".row").count()) < 1100);
  assert.equal(await activity.getByText("quiet").count(), 1);

  await activity.locator(".rows").hover();
  await page.mouse.wheel(0, -300);
  await activity.getByText("Paused").waitFor();
  const held = await page.evaluate(newest);
  await run();
  assert.equal(await page.evaluate(newest), held);
  await activity.getByText("Paused").click();
  await eventually(async () => (await page.evaluate(newest)) > held);
});

test("it says when dev has ended, and when a new one wants a new link", async (t) => {
  const dev = await startDev(t, {});
  const { page } = await openPage(t, dev);
  await page.getByText("No tools yet").waitFor();
  dev.child.kill();
  await once(dev.child, "close");
  await page.getByText("toolbay dev is not answering").waitFor();
  await runDev(dev, ["--http", dev.pageUrl.port]);
  await page.getByText("Open the link that toolbay dev printed").waitFor();
});
