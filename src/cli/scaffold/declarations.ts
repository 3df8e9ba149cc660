/** Types for a project with no node_modules. Copies, so that its tsconfig.json names no path on this machine. */
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { ToolbayError } from "../../api/fault.ts";
import { packagePath } from "../../config/package-path.ts";
import { makeStateDir, statePath } from "../../config/state-dir.ts";

const COPIES = "./.toolbay/types";

/** The compiler options that find the copies. */
export const RESOLUTION = {
  // With no extensions, so that a loader which follows these finds nothing to run, and looks further.
  paths: {
    toolbay: [`${COPIES}/toolbay/api/index`],
    "toolbay/host": [`${COPIES}/toolbay/host/index`],
    "toolbay/testing": [`${COPIES}/toolbay/testing/index`],
    valibot: [`${COPIES}/valibot`],
  },
  typeRoots: ["./node_modules/@types", `${COPIES}/node_modules/@types`],
  types: ["node"],
};

export function copyDeclarations(root: string): void {
  if (!existsSync(packagePath("dist/types"))) {
    const hint = `Run "npm run build" in ${packagePath()}.`;
    throw new ToolbayError({ code: "NOT_FOUND", message: "toolbay's declarations are not built", hint });
  }
  const locate = (specifier: string, from: string): string =>
    dirname(createRequire(join(from, "package.json")).resolve(specifier));
  const nodeTypes = locate("@types/node/package.json", packagePath());
  const sources = {
    toolbay: packagePath("dist/types"),
    "valibot.d.ts": join(locate("valibot", packagePath()), "index.d.mts"),
    "node_modules/@types/node": nodeTypes,
    "node_modules/undici-types": locate("undici-types/package.json", nodeTypes),
  };
  rmSync(statePath(root, "types"), { recursive: true, force: true });
  makeStateDir(root, "types");
  for (const [name, source] of Object.entries(sources)) {
    cpSync(source, statePath(root, "types", name), { recursive: true, dereference: true });
  }
  spellOutImports(statePath(root, "types", "toolbay"));
}

/** Outside a package, Deno does not take "./a.ts" for "./a.d.ts". tsc follows either, but objects to the second. */
function spellOutImports(dir: string): void {
  for (const name of readdirSync(dir, { recursive: true, encoding: "utf8" })) {
    if (!name.endsWith(".d.ts")) continue;
    const text = readFileSync(join(dir, name), "utf8").replace(/("\.\.?\/[^"]*)\.ts"/g, '$1.d.ts"');
    writeFileSync(join(dir, name), `// @ts-nocheck\n${text}`);
  }
}
