import { cpSync, existsSync, lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { ToolbayError } from "../api/fault.ts";
import { packagePath } from "../config/package-path.ts";
import { ancestors, displayPath, findProjectRoot, isInside } from "../config/paths.ts";
import { pluginDirs } from "../config/plugin-settings.ts";
import { readConfig } from "../config/read.ts";
import type { Config } from "../config/schema.ts";
import { makeStateDir, replaceFile, statePath } from "../config/state-dir.ts";
import { declareEditorTools, GENERATED_MARK } from "./editor-types.ts";
import { EXIT, print } from "./output.ts";
import { mainPluginDir, writing } from "./project-files.ts";
import { withHost } from "./with-host.ts";

const COPIES = "./.toolbay/types";

/** None has an extension, so that a loader which follows `paths` finds nothing to run, and looks on. */
const RESOLUTION = {
  paths: {
    toolbay: [`${COPIES}/toolbay/api/index`],
    "toolbay/host": [`${COPIES}/toolbay/host/index`],
    "toolbay/testing": [`${COPIES}/toolbay/testing/index`],
    valibot: [`${COPIES}/valibot`],
  },
  typeRoots: ["./node_modules/@types", `${COPIES}/node_modules/@types`],
  types: ["node"],
};

export async function types(options: { project?: string }): Promise<number> {
  const root = findProjectRoot(options.project);
  const config = readConfig(root);
  writing(root, statePath(root), () => copyDeclarations(root));
  writing(root, "tsconfig.json", () => setUpTsconfig(root, config));
  await writeEditorTypes(root, join(mainPluginDir(root, config), "editor-tools.d.ts"));
  return EXIT.ok;
}

/** Copies, not links: the project's tsconfig.json is shared, and must not name a path on this machine. */
function copyDeclarations(root: string): void {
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
  print("Copied the types of toolbay, valibot and Node to .toolbay/types");
}

function setUpTsconfig(root: string, config: Config): void {
  const file = join(root, "tsconfig.json");
  const isInstalled = ["toolbay", "valibot"].every((name) =>
    ancestors(root).some((dir) => existsSync(join(dir, "node_modules", name))),
  );
  if (lstatSync(file, { throwIfNoEntry: false })) {
    if (isInstalled || /\.toolbay\/types|"toolbay"/.test(readFileSync(file, "utf8"))) return;
    print(`tsconfig.json is left as it is. Add this to its "compilerOptions":\n${toJson(RESOLUTION)}`);
    return;
  }
  const compilerOptions = {
    target: "es2023",
    lib: ["es2023"],
    // As the loader does: imports with or without an extension, and modules with no package.json to say so.
    module: "preserve",
    moduleResolution: "bundler",
    allowImportingTsExtensions: true,
    noEmit: true,
    strict: true,
    skipLibCheck: true,
    ...(isInstalled ? { types: RESOLUTION.types } : RESOLUTION),
  };
  const dirs = pluginDirs(root, config).filter((dir) => isInside(root, dir));
  const include = dirs.map((dir) => displayPath(root, dir));
  writeFileSync(file, `${toJson({ compilerOptions, include })}\n`, { flag: "wx" });
  print("Created tsconfig.json");
}

async function writeEditorTypes(root: string, file: string): Promise<void> {
  const shown = displayPath(root, file);
  // No plugins, and nothing switched off: the file is shared, and says what the editor has.
  const options = { projectRoot: root, pluginFiles: [], config: { disabledTools: [], disabledGroups: [] } };
  const { editor, tools } = await withHost(options, async (host) => {
    await host.settle();
    return { editor: host.status().editor, tools: host.editorTools() };
  });
  const earlier = existsSync(file) ? readFileSync(file, "utf8") : undefined;
  if (tools.length === 0) {
    const outcome = earlier === undefined ? "ctx.editor.call takes any name" : `${shown} stays as it is`;
    print(`No editor lists its tools, so ${outcome}. ${editor.detail ?? ""}`.trim());
    return;
  }
  if (earlier !== undefined && !earlier.trimStart().startsWith(GENERATED_MARK)) {
    const message = `${shown} was not generated by toolbay, and is left as it is`;
    throw new ToolbayError({ code: "USAGE", message, hint: "Rename it, and run toolbay types again." });
  }
  writing(root, file, () => {
    mkdirSync(dirname(file), { recursive: true });
    replaceFile(file, declareEditorTools(tools));
  });
  print(`Wrote ${shown}, for the editor's ${tools.length} tools`);
}

/** With short lists on one line, as a person would write it. */
function toJson(value: object): string {
  return JSON.stringify(value, undefined, 2).replace(/\[\n\s+([^\]]*?)\n\s+\]/g, (_all, items: string) => {
    return `[${items.replace(/\n\s+/g, " ")}]`;
  });
}
