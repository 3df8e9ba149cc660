/** `toolbay test`. The loader builds each file, so TypeScript, "toolbay/testing" and valibot need no install. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { ToolbayError, toFault } from "../api/fault.ts";
import { Inputs } from "../config/inputs.ts";
import { packagePath } from "../config/package-path.ts";
import { findProjectRoot } from "../config/paths.ts";
import { readConfig } from "../config/read.ts";
import { type Bundle, bundlePlugin } from "../loader/bundle.ts";
import { withInlineMap } from "../loader/source-map.ts";
import { findDeno, HOST_RUNTIME } from "../runner/executables.ts";
import { locateProgram } from "../runner/program.ts";
import { findTests } from "./find-tests.ts";

interface Built {
  script: string;
  bundle: Bundle;
}

/** Whether they all passed. */
export async function runTests(
  given: string[],
  options: { project?: string; filter?: string },
): Promise<boolean> {
  const root = findProjectRoot(options.project);
  const config = readConfig(root);
  const files = findTests(given, root, config);
  const dir = mkdtempSync(join(tmpdir(), "toolbay-tests-"));
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"] as const) process.once(signal, () => stop.abort());
  try {
    const built = await build(files, root, dir);
    const forDeno = built.filter(({ bundle }) => HOST_RUNTIME === "deno" || needsDeno(bundle));
    const forNode = built.filter((test) => !forDeno.includes(test));
    const runs: string[][] = [];
    if (forNode.length > 0) runs.push([process.execPath, ...nodeArguments(forNode, options.filter)]);
    if (forDeno.length > 0)
      runs.push([findDeno(root, config.denoPath), ...denoArguments(forDeno, options.filter)]);

    let hasFailed = false;
    for (const words of runs) if (!(await succeeds(words, root, stop.signal))) hasFailed = true;
    return !hasFailed;
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

async function build(files: string[], root: string, dir: string): Promise<Built[]> {
  // Deno runs a checkout from source, with no build.
  const isSource = HOST_RUNTIME === "deno" && import.meta.url.endsWith(".ts");
  const library = (name: string): string =>
    pathToFileURL(packagePath(isSource ? `src/${name}/index.ts` : `dist/${name}.js`)).href;
  const provided = {
    ...(await locateProgram()).provided,
    "toolbay/host": library("host"),
    "toolbay/testing": library("testing"),
  };
  const shared = { projectRoot: root, provided };
  return await Promise.all(
    files.map(async (entry, index) => {
      const bundle = await bundlePlugin({ ...shared, id: basename(entry), entry, inputs: new Inputs() });
      const script = join(dir, `${index}-${basename(entry)}.mjs`);
      writeFileSync(script, withInlineMap(root, bundle));
      return { script, bundle };
    }),
  );
}

function needsDeno({ usesDenoGlobal, remoteImports }: Bundle): boolean {
  return usesDenoGlobal || remoteImports.length > 0;
}

function nodeArguments(tests: Built[], filter: string | undefined): string[] {
  return [
    ...["--enable-source-maps", "--test", "--test-reporter=spec"],
    ...(filter ? [`--test-name-pattern=${filter}`] : []),
    ...tests.map(({ script }) => script),
  ];
}

function denoArguments(tests: Built[], filter: string | undefined): string[] {
  const fetchesPackages = tests.some(({ bundle }) => bundle.remoteImports.length > 0);
  return [
    ...["test", "--allow-all", "--no-check", "--no-config", "--no-lock"],
    `--node-modules-dir=${fetchesPackages ? "none" : "manual"}`,
    ...(filter ? [`--filter=/${filter}/`] : []),
    ...tests.map(({ script }) => script),
  ];
}

async function succeeds(
  [command = "", ...args]: string[],
  cwd: string,
  signal: AbortSignal,
): Promise<boolean> {
  // Under another test runner, this variable would make Node run nothing and succeed.
  const { NODE_TEST_CONTEXT: _context, ...env } = process.env;
  try {
    const [code] = await once(spawn(command, args, { cwd, env, stdio: "inherit", signal }), "exit");
    return code === 0;
  } catch (error) {
    if (signal.aborted) return false;
    throw new ToolbayError(toFault(error, "RUNTIME_MISSING"));
  }
}
