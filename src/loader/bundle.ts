import { realpathSync } from "node:fs";
import type { Message } from "esbuild";
import { formatLocation, messageOf, type SourceLocation, ToolbayError } from "../api/fault.ts";
import { digest, type Inputs } from "../config/inputs.ts";
import { displayPath } from "../config/paths.ts";
import type { PluginSettings } from "../config/plugin-settings.ts";
import type { DenoProject } from "./deno-project.ts";
import { type Built, builtOf, type CodeOptions, runBuild, runTransform } from "./esbuild-service.ts";
import { planPreload } from "./preload.ts";
import { ImportResolver } from "./resolve.ts";
import { compileSingleFile, importsOnly } from "./single-file.ts";
import { bundlePath } from "./source-map.ts";
import { META_DEFINES, SourceReader } from "./sources.ts";
import { findTsconfig } from "./tsconfig.ts";

export interface BuildRequest {
  id: string;
  entry: string;
  projectRoot: string;
  /** File URLs of the modules that every plugin gets from toolbay, by specifier. */
  provided: Record<string, string>;
  restriction?: PluginSettings["restriction"];
  /** Packages that the user knows to be safe to import ahead of a save. */
  preload?: string[];
  /** Records every file that the outcome depends on, even if the build fails. */
  inputs: Inputs;
}

export interface Bundle {
  code: string;
  sourceMap: string;
  insertions?: Built["insertions"];
  /** Changes with anything that would behave differently, but not with comments or layout. */
  hash: string;
  usesDenoGlobal: boolean;
  /** The `npm:`, `jsr:` and URL imports, which Deno resolves. */
  remoteImports: string[];
  /** The `node_modules` folders that it imports from. */
  packageRoots: string[];
  /** Modules that a spare process can import ahead of a save, and what tells their versions apart. */
  preload?: { urls: string[]; version: string };
  /** The `deno.lock` and `.npmrc` that apply to its remote imports. */
  denoFiles?: ReturnType<DenoProject["readFiles"]>;
  /** The import map for the modules that it imports by URL, as JSON. */
  importMap?: string;
  warnings: string[];
}

/** esbuild rewrites only unbound names, which tells the global from a local variable, a string or a comment. */
const DENO_MARK = "$Deno$";

const CODE: CodeOptions = {
  format: "esm",
  platform: "node",
  // What Node 20 lacks. With a `target` in its place, esbuild goes through all its tables at each build.
  supported: { decorators: false, using: false, "import-defer": false, "import-source": false },
  define: { ...META_DEFINES, Deno: DENO_MARK, "globalThis.Deno": `globalThis.${DENO_MARK}` },
  treeShaking: true,
  minifyWhitespace: true,
  legalComments: "none",
  sourcemap: "external",
  sourcesContent: false,
  logLevel: "silent",
};

/** esbuild renames a class that refers to itself, or shares its name with another, and `.name` would show it. */
const RENAMED_CLASS = /=class _|\d=class\b/;

/** Bundles a plugin's own files. Packages stay outside: native addons and much CommonJS cannot be bundled. */
export async function bundlePlugin(request: BuildRequest, inlineModules = false): Promise<Bundle> {
  const { projectRoot, provided, inputs } = request;
  const entry = realpathSync.native(request.entry);
  const resolver = new ImportResolver({ ...request, entry }, inlineModules);
  const sources = new SourceReader({ ...request, entry });
  // Through the link too, so that pointing it elsewhere counts as a change.
  if (entry !== request.entry) inputs.read(request.entry);

  const bundle = (options: CodeOptions): Promise<Built> =>
    runBuild({
      ...options,
      absWorkingDir: projectRoot,
      outfile: bundlePath(projectRoot),
      write: false,
      bundle: true,
      mainFields: ["main", "module"],
      conditions: ["node"],
      logOverride: { "import-is-undefined": "error", "unsupported-dynamic-import": "warning" },
      tsconfig: findTsconfig(entry, inputs),
      entryPoints: ["toolbay:entry"],
      plugins: [resolver.plugin, sources.plugin],
    }).then(builtOf, (error) => {
      throw buildFailure(projectRoot, error);
    });
  const build = async (options: CodeOptions): Promise<Built> => {
    const compile = (): Promise<Built | undefined> =>
      compileSingleFile(options, entry, sources.entry, request);
    if (importsOnly(Object.keys(provided), `${sources.entry.contents}`))
      return (await compile()) ?? (await bundle(options));
    const bundled = await bundle(options);
    // The routes give different code, so an import in a comment must not choose between them.
    const wasMisled = sources.filesRead === 1 && importsOnly(Object.values(provided), bundled.code);
    return (wasMisled ? await compile() : undefined) ?? bundled;
  };
  let result = await build(CODE);
  // Not always: its helper gets into functions that are sent elsewhere as text, such as to a browser.
  if (RENAMED_CLASS.test(result.code)) result = await build({ ...CODE, keepNames: true });

  const remoteImports = [...resolver.remoteImports].sort();
  // When Deno fetches packages itself, it cannot follow the imports of a module in `node_modules`.
  if (remoteImports.length > 0 && resolver.hasModulePackages) return bundlePlugin(request, true);

  const { sourceMap, insertions, code: output } = result;
  const code =
    output.replaceAll(DENO_MARK, " Deno ") + (output.includes("__require") ? requireShim(entry) : "");
  const { denoProject } = resolver;
  const denoFiles = remoteImports.length > 0 ? denoProject.readFiles() : undefined;
  const hasUrls = remoteImports.some((specifier) => specifier.startsWith("http"));
  const importMap = hasUrls ? denoProject.importMap.forRemoteModules(remoteImports) : undefined;
  const warnings = result.warnings.map((warning) => describeWarning(projectRoot, warning));
  if (output.includes("__glob(")) warnings.push(COMPUTED_IMPORT);
  const preload = planPreload(request.preload ?? [], resolver);
  warnings.push(...preload.warnings);
  const packages = [...resolver.packageManifests].sort().join();
  return {
    code,
    sourceMap,
    insertions,
    hash: digest(code + packages),
    usesDenoGlobal: output.includes(DENO_MARK),
    remoteImports,
    packageRoots: [...resolver.packageRoots].sort(),
    preload: preload.urls.length > 0 ? { urls: preload.urls, version: packages } : undefined,
    denoFiles,
    importMap,
    warnings,
  };
}

const COMPUTED_IMPORT =
  "An import() with a computed path cannot be followed, so hot reload may miss the files it names. " +
  "Import each by a literal path.";

/** Hoisted, so it can stand at the end and leave the source map true. */
function requireShim(entry: string): string {
  return `import{createRequire as $createRequire}from"node:module";
function require(id){return $createRequire(${JSON.stringify(entry)})(id)}`;
}

function locate(projectRoot: string, { location }: Message): SourceLocation | undefined {
  if (!location) return undefined;
  // esbuild counts columns in bytes.
  const before = new TextDecoder().decode(
    new TextEncoder().encode(location.lineText).subarray(0, location.column),
  );
  return { file: displayPath(projectRoot, location.file), line: location.line, column: before.length + 1 };
}

function buildFailure(projectRoot: string, thrown: { errors?: Message[] }): ToolbayError {
  const { errors = [] } = thrown;
  // A broken tsconfig.json is why its `paths` do not resolve.
  const error = errors.find(({ location }) => location?.file.endsWith(".json")) ?? errors[0];
  if (!error) return new ToolbayError({ code: "BUILD_FAILED", message: messageOf(thrown) });
  const location = locate(projectRoot, error);
  if (error.detail instanceof ToolbayError) return new ToolbayError({ location, ...error.detail.fault });
  return new ToolbayError({
    code: "BUILD_FAILED",
    message: error.text,
    hint: error.notes[0]?.text,
    location,
  });
}

function describeWarning(projectRoot: string, warning: Message): string {
  const location = locate(projectRoot, warning);
  const text = warning.id === "unsupported-dynamic-import" ? COMPUTED_IMPORT : warning.text;
  return location ? `${formatLocation(location)}: ${text}` : text;
}

/** Starts esbuild's service, so that the first save does not have to. */
export async function warmUpBundler(): Promise<void> {
  await runTransform("", CODE);
}
