import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { PipelineSimulator } from "../../src/testing/simulators/index.ts";
import { REPO } from "../support/toolbay.ts";

/** A simulated Unity that has the project open. */
export async function startUnity(project, options = {}) {
  const unity = await new PipelineSimulator({ projectPath: project.root, ...options }).start();
  project.defer(() => unity.quit());
  return unity;
}

/** Runs a line in a shell in the project's folder, as a user who pasted it would. */
export async function shell(project, line, options = {}) {
  // Under this variable, `node --test` runs nothing and succeeds.
  const { NODE_TEST_CONTEXT: _context, ...env } = project.env;
  const child = spawn(line, {
    shell: true,
    cwd: project.root,
    env,
    stdio: ["ignore", "pipe", "pipe"],
    ...options,
  });
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  return { stdout, code, output: stdout + stderr };
}

export function tsc(project, flags = "") {
  return shell(project, `node "${REPO}node_modules/typescript/bin/tsc" --pretty false ${flags}`);
}

/** The command that `toolbay new` printed after a label such as "Test it". */
export function printed(stdout, label) {
  return new RegExp(`^${label}: +(.+)$`, "m").exec(stdout)[1];
}

/** One test passed, by the summary of Node's reporters or Deno's. */
export const ONE_PASSED = /\bpass 1\b|\b1 passed/;
