import { existsSync, realpathSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, extname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { OnResolveArgs, OnResolveResult, Plugin, PluginBuild } from "esbuild";
import { ToolbayError } from "../api/fault.ts";
import { digest } from "../config/inputs.ts";
import { ancestors, NODE_MODULES } from "../config/paths.ts";
import type { BuildRequest } from "./bundle.ts";
import { DenoProject } from "./deno-project.ts";
import { returningErrors } from "./esbuild-service.ts";

const EXTENSIONS = [".ts", ".tsx", ".mts", ".js", ".jsx", ".mjs", ".cjs", ".json"];
/** Marks a question that we put to esbuild's own resolver. */
const DELEGATED = Symbol("delegated");

/** Decides what each import means, and notes what the plugin will need when it runs. */
export class ImportResolver {
  readonly remoteImports = new Set<string>();
  readonly packageRoots = new Set<string>();
  /** Digests of the packages' manifests: an upgrade changes the plugin, though not its bundle. */
  readonly packageManifests = new Set<string>();
  readonly packageImports: { specifier: string; url: string }[] = [];
  readonly denoProject: DenoProject;
  hasModulePackages = false;

  readonly plugin: Plugin = {
    name: "imports",
    setup: (build) => {
      build.onResolve(
        { filter: /./ },
        returningErrors((args) => (args.pluginData === DELEGATED ? null : this.#resolve(args, build))),
      );
      // Through `require`, every property of a CommonJS package can be imported by name.
      build.onLoad({ filter: /./, namespace: "commonjs" }, ({ path }) => ({
        contents: `module.exports = require(${JSON.stringify(path)});`,
      }));
    },
  };

  readonly #request: BuildRequest;
  readonly #inlineModules: boolean;

  constructor(request: BuildRequest, inlineModules: boolean) {
    this.#request = request;
    this.#inlineModules = inlineModules;
    this.denoProject = new DenoProject(request);
  }

  async #resolve(args: OnResolveArgs, build: PluginBuild): Promise<OnResolveResult> {
    const { entry, provided, projectRoot } = this.#request;
    const { kind, importer } = args;
    if (kind === "entry-point") return { path: entry };
    if (args.namespace === "commonjs") return { path: args.path, external: true };
    if (Object.hasOwn(provided, args.path)) return external(provided[args.path] as string, args);
    if (args.path.startsWith("node:")) return { path: args.path, external: true };

    const mapped = importer.includes(NODE_MODULES)
      ? args.path
      : (this.denoProject.importMap.resolve(args.path, pathToFileURL(importer)) ?? args.path);
    const specifier = mapped.startsWith("file:") ? fileURLToPath(mapped) : mapped;
    if (isBuiltin(specifier)) return { path: specifier.replace(/^(node:)?/, "node:"), external: true };
    if (/^(npm|jsr|https?|data):/.test(specifier)) {
      if (!specifier.startsWith("data:")) this.remoteImports.add(specifier);
      return { path: specifier, external: true };
    }

    const isPath = /^\.\.?(\/|$)/.test(specifier) || isAbsolute(specifier);
    const file = isPath ? this.#findFile(resolve(dirname(importer), specifier)) : undefined;
    if (file) return { path: file };
    if (specifier.startsWith("#")) this.#watchManifest(importer);
    // A plugin in a personal folder takes its packages from the project that it serves.
    for (const resolveDir of isPath ? [dirname(importer)] : [dirname(importer), projectRoot]) {
      const { path } = await build.resolve(specifier, { kind, resolveDir, pluginData: DELEGATED });
      if (path.includes(NODE_MODULES)) return this.#fromPackage(path, args);
      if (path) return { path: this.#watchRivals(path) };
    }
    throw new ToolbayError({
      code: "BUILD_FAILED",
      message: `Could not resolve "${args.path}"`,
      hint: isPath
        ? "Check the path, or create the file."
        : "Install the package in the project, or check its name.",
    });
  }

  /** Each miss is recorded, so a new `h.ts` is noticed when it comes to shadow `h.js`. */
  #findFile(base: string): string | undefined {
    const stems = EXTENSIONS.includes(extname(base)) ? [] : [base, join(base, "index")];
    const candidates = [
      base,
      base.replace(/\.([cm]?)js(x?)$/, ".$1ts$2"),
      ...stems.flatMap((stem) => EXTENSIONS.map((extension) => stem + extension)),
    ];
    const file = candidates.find((path) => this.#request.inputs.isFile(path));
    return file && realpathSync.native(file);
  }

  /** The same record of misses, for a file that esbuild found through `paths` or a linked package. */
  #watchRivals(file: string): string {
    this.#findFile(file.replace(/([/\\]index)?\.\w+$/, ""));
    this.#watchManifest(file);
    return file;
  }

  /** The `imports`, `exports` and `main` of the package around a file decide what a name means. */
  #watchManifest(file: string): void {
    const manifest = ancestors(dirname(file))
      .map((dir) => join(dir, "package.json"))
      .find((path) => existsSync(path));
    if (manifest) this.#request.inputs.read(manifest);
  }

  #fromPackage(path: string, args: OnResolveArgs): OnResolveResult {
    if (!/\.([cm]?js|node)$/.test(path)) return { path };
    const { inputs } = this.#request;
    const manifests = ancestors(dirname(path))
      .filter((dir) => dir.includes(NODE_MODULES))
      .flatMap((dir) => inputs.readText(join(dir, "package.json")) ?? []);
    const isModule =
      path.endsWith(".mjs") || (path.endsWith(".js") && JSON.parse(manifests[0] ?? "{}").type === "module");
    if (isModule && this.#inlineModules) return { path };
    this.hasModulePackages ||= isModule;
    const url = pathToFileURL(path).href;
    this.packageImports.push({ specifier: args.path, url });
    this.packageManifests.add(digest(manifests.join()));
    this.packageRoots.add(path.slice(0, path.indexOf(NODE_MODULES) + NODE_MODULES.length - 1));
    return isModule || args.kind === "require-call" ? external(url, args) : { path, namespace: "commonjs" };
  }
}

function external(url: string, { kind }: OnResolveArgs): OnResolveResult {
  return { path: kind === "require-call" ? fileURLToPath(url) : url, external: true };
}
