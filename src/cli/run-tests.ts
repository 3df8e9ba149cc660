/** `toolbay test`. The loader builds each file, so TypeScript, "toolbay/testing" and valibot need no install. */
import { Buffer } from "node:buffer";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, relative, resolve, sep } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { ToolbayError } from "../api/fault.ts";
import { Inputs } from "../config/inputs.ts";
import { packagePath } from "../config/package-path.ts";
import { displayPath, findProjectRoot, isInside } from "../config/paths.ts";
import { isEnabled, pluginDirs } from "../config/plugin-settings.ts";
import { readConfig } from "../config/read.ts";
import type { Config } from "../config/schema.ts";
import { type Bundle, bundlePlugin } from "../loader/bundle.ts";
import { findDeno, HOST_RUNTIME } from "../runner/executables.ts";
import { locateProgram } from "../runner/program.ts";
import { EXIT, printError } from "./output.ts";

const TEST_FILE = /[._]test\.m?[jt]s$/;

export async function runTests(
  given: string[],
  options: { project?: string; filter?: string },
): Promise<number> {
  const root = findProjectRoot(options.project);
  const config = readConfig(root);
  const files = [...new Set(given.length > 0 ? given.flatMap(testsAt) : projectTests(root, config))];
  if (files.length === 0) {
    const hint = "A test is a file named like greet.test.ts. toolbay new NAME writes one.";
    throw new ToolbayError({ code: "USAGE", message: "There are no tests to run", hint });
  }

  const provided = {
    ...(await locateProgram()).provided,
    "toolbay/host": packagePath("dist/host.js"),
    "toolbay/testing": packagePath("dist/testing.js"),
  };
  const dir = mkdtempSync(join(tmpdir(), "toolbay-tests-"));
  try {
    const built = await Promise.all(
      files.map(async (entry, index) => {
        const request = { id: basename(entry), entry, projectRoot: root, provided, restriction: undefined };
        const bundle = await bundlePlugin({ ...request, inputs: new Inputs() });
        const script = join(dir, `${index}-${basename(entry)}.mjs`);
        writeFileSync(script, withSourceMap(bundle, root));
        const isForDeno = HOST_RUNTIME === "deno" || bundle.usesDenoGlobal || bundle.remoteImports.length > 0;
        return { script, isForDeno, hasRemoteImports: bundle.remoteImports.length > 0 };
      }),
    );
    const forNode = built.filter(({ isForDeno }) => !isForDeno);
    const forDeno = built.filter(({ isForDeno }) => isForDeno);
    const passes = (tests: typeof built, command: string, flags: string[]): boolean =>
      run(root, command, [...flags, ...tests.map(({ script }) => script)]);

    const { filter } = options;
    const nodePasses =
      forNode.length === 0 ||
      passes(forNode, process.execPath, [
        ...["--enable-source-maps", "--test", "--test-reporter=spec"],
        ...(filter ? [`--test-name-pattern=${filter}`] : []),
      ]);
    const denoPasses =
      forDeno.length === 0 ||
      passes(forDeno, findDeno(root, config.denoPath), [
        ...["test", "--allow-all", "--no-check", "--no-config", "--no-lock"],
        `--node-modules-dir=${forDeno.some((test) => test.hasRemoteImports) ? "none" : "manual"}`,
        ...(filter ? [`--filter=/${filter}/`] : []),
      ]);
    return nodePasses && denoPasses ? EXIT.ok : EXIT.failed;
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

/** The tests in the project's own plugin folders. Off means off, so a disabled plugin's are left out. */
function projectTests(root: string, config: Config): string[] {
  const dirs = pluginDirs(root, config).filter((dir) => isInside(root, dir));
  return dirs.flatMap((dir) =>
    testsBelow(dir).filter((file) => {
      const [name = ""] = relative(dir, file).split(sep);
      const id = name.replace(TEST_FILE, "");
      if (isEnabled(config, id)) return true;
      printError(
        `Skipped ${displayPath(root, file)}: the plugin "${id}" is disabled. Name the file to run it.`,
      );
      return false;
    }),
  );
}

function testsAt(given: string): string[] {
  const path = resolve(given);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new ToolbayError({ code: "USAGE", message: `${given} does not exist` });
  if (stats.isDirectory()) return testsBelow(path);
  if (TEST_FILE.test(path)) return [path];
  // Node would report a file with no tests in it as one that passed.
  const hint = "A test's name ends in .test.ts or _test.ts, or the same with .js, .mts or .mjs.";
  throw new ToolbayError({ code: "USAGE", message: `${given} is not a test`, hint });
}

function testsBelow(dir: string): string[] {
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(dir, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith(".") && name !== "node_modules")
    .flatMap((entry) => {
      const path = join(dir, entry.name);
      return entry.isDirectory() ? testsBelow(path) : TEST_FILE.test(entry.name) ? [path] : [];
    })
    .sort();
}

/** The map's paths are relative to the project, and the script does not lie there. */
function withSourceMap({ code, sourceMap }: Bundle, root: string): string {
  const map: { sources: string[] } = JSON.parse(sourceMap);
  const sources = map.sources.map((source) => new URL(source, pathToFileURL(root + sep)).href);
  const encoded = Buffer.from(JSON.stringify({ ...map, sources })).toString("base64");
  return `${code}\n//# sourceMappingURL=data:application/json;base64,${encoded}\n`;
}

function run(cwd: string, command: string, args: string[]): boolean {
  // Under another test runner, this variable would make Node run nothing and succeed.
  const { NODE_TEST_CONTEXT: _context, ...env } = process.env;
  const { status, error } = spawnSync(command, args, { cwd, env, stdio: "inherit" });
  if (error) throw new ToolbayError({ code: "RUNTIME_MISSING", message: error.message });
  return status === 0;
}
