/** The project that a page's reader would have: `toolbay` on PATH, and whatever else the page assumes. */
import assert from "node:assert/strict";
import { chmodSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { shell, startUnity } from "../cli/support.ts";
import { denoProject } from "../support/deno.ts";
import { commandLine, connect, DENO, REPO } from "../support/toolbay.ts";

/** The public JSR is out of reach, so this stands in for the one function that a sample takes from it. */
const HEX = `export function encodeHex(bytes: ArrayBuffer): string {
  return Array.from(new Uint8Array(bytes), (byte) => byte.toString(16).padStart(2, "0")).join("");
}`;

const ASSUMPTIONS = {
  "docs/agents.md": (project) => openUnity(project, 'FindAssets("t:Prefab")', { count: 12 }),
  "docs/testing.md": (project) => openUnity(project, 'GameObject.Find("Door")', 2),
  "docs/unity.md": (project) =>
    openUnity(project, 'WithTag("Player")', [{ name: "Hero", position: { x: 0, y: 1, z: 0 } }]),

  "docs/plugins.md"(project) {
    project.link("node_modules/toolbay", REPO);
    project.link("node_modules/tsx", join(REPO, "node_modules/tsx"));
  },

  async "docs/deno.md"(project) {
    project.modules.npmInstalled("zod");
    project.modules.jsr("@std/encoding", "1.0.0", { "./hex": "./hex.ts" }, { "hex.ts": HEX });
    // tsc knows neither Deno's globals nor its specifiers.
    project.write("types/deno.d.ts", (await shell(project, `"${DENO}" types`)).stdout);
    project.write("types/hex.ts", HEX);
    project.typePaths = {
      "jsr:@std/encoding@1/hex": ["./types/hex.ts"],
      "npm:zod@4": [join(REPO, "node_modules/zod")],
    };
  },
};

/** For the samples that no command can reach, by their file. */
export const THROUGH_A_CLIENT = {
  async "plugins/notes.ts"(project) {
    const { client, ok } = await connect(project);
    await ok("write_note", { name: "todo", text: "Bake" });
    assert.equal((await client.readResource({ uri: "notes://todo" })).contents[0].text, "Bake");
    const ref = { type: "ref/resource", uri: "notes://{name}" };
    const { completion } = await client.complete({ ref, argument: { name: "name", value: "t" } });
    assert.deepEqual(completion.values, ["todo"]);
    const { messages } = await client.getPrompt({ name: "review_note", arguments: { name: "todo" } });
    assert.match(messages[0].content.text, /notes:\/\/todo/);
  },
};

export async function stage(t, page) {
  const project = await denoProject(t);
  const { command, args } = commandLine();
  const launcher = join(project.home, "toolbay");
  writeFileSync(launcher, `#!/bin/sh\nexec "${[command, ...args].join('" "')}" "$@"\n`);
  chmodSync(launcher, 0o755);
  project.env.PATH = project.home + delimiter + project.env.PATH;
  await ASSUMPTIONS[page.path]?.(project);
  return project;
}

/** The simulator compiles nothing: it gives `value` for C# that holds `expected`. */
function openUnity(project, expected, value) {
  return startUnity(project, {
    tools: [{ name: "scene list_open", run: () => ["Main"] }],
    evaluate(source) {
      assert.ok(source.includes(expected), source);
      return value;
    },
  });
}
