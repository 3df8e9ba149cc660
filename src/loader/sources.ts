import { existsSync, realpathSync } from "node:fs";
import { dirname, extname } from "node:path";
import { pathToFileURL } from "node:url";
import type { Loader, Plugin } from "esbuild";
import { ToolbayError } from "../api/fault.ts";
import { denial } from "../config/grants.ts";
import { displayPath, isInside, NODE_MODULES, resolvePath } from "../config/paths.ts";
import type { BuildRequest } from "./bundle.ts";
import { returningErrors } from "./esbuild-service.ts";

const MAX_SOURCE_BYTES = 32 * 1024 * 1024;

/** Each file that uses these declares its own `$meta`, so they describe that file and not the bundle. */
export const META_DEFINES = {
  "import.meta": "$meta",
  __dirname: "$meta.dirname",
  __filename: "$meta.filename",
  "require.resolve": "$meta.resolvePath",
};

/** On one line. A package's name is looked up as `require` would; anything else is a URL. */
const META = [
  "(meta) => {",
  "const builtin = (name) => globalThis.process.getBuiltinModule(name);",
  'const resolvePath = (...args) => builtin("module").createRequire(meta.url).resolve(...args);',
  "const resolve = (to) => /^(\\.{0,2}\\/|\\.{1,2}$|[a-z]+:)/.test(to) ? new URL(to, meta.url).href",
  ': builtin(to) ? "node:" + to : builtin("url").pathToFileURL(resolvePath(to)).href;',
  "return { ...meta, resolve, resolvePath }; }",
].join(" ");

const SCRIPTS: Record<string, Loader> = {
  ".ts": "ts",
  ".mts": "ts",
  ".cts": "ts",
  ".tsx": "tsx",
  ".js": "js",
  ".mjs": "js",
  ".cjs": "js",
  ".jsx": "jsx",
};
const DATA: Record<string, Loader> = { ".json": "json", ".cs": "text", ".txt": "text", ".md": "text" };

export type Source = { contents: string | Uint8Array | undefined; loader: Loader };

/** Hands esbuild each source file, so that what is recorded as an input is exactly what was built. */
export class SourceReader {
  readonly plugin: Plugin = {
    name: "sources",
    setup: (build) =>
      build.onLoad(
        { filter: /./, namespace: "file" },
        returningErrors((file) =>
          file.path === this.#request.entry && !file.with.type
            ? this.entry
            : this.#load(file.path, file.with.type),
        ),
      ),
  };

  readonly entry: Source;
  filesRead = 0;

  readonly #request: BuildRequest;

  constructor(request: BuildRequest) {
    this.#request = request;
    this.entry = this.#load(request.entry);
  }

  #load(path: string, type?: string): Source {
    const { inputs } = this.#request;
    this.filesRead++;
    this.#requireReadable(path);
    if (inputs.sizeWith(path) > MAX_SOURCE_BYTES) {
      throw new ToolbayError({
        code: "LIMIT_EXCEEDED",
        message: `With ${this.#show(path)}, the plugin's own files come to more than ${MAX_SOURCE_BYTES >> 20} MiB`,
        hint: "Read large data from disk when a tool runs.",
      });
    }
    if (type === "bytes") return { contents: inputs.read(path), loader: "binary" };
    const script = type === "text" ? undefined : SCRIPTS[extname(path)];
    const loader = type === "text" ? type : (script ?? DATA[extname(path)]);
    if (!loader) {
      throw new ToolbayError({
        code: "BUILD_FAILED",
        message: `${this.#show(path)} is not a kind of file that can be imported`,
        hint: 'Add with { type: "text" } or with { type: "bytes" } to the import.',
      });
    }
    const text = inputs.readText(path) ?? "";
    return { contents: script ? withMeta(path, text) : text, loader };
  }

  /** esbuild runs with the host's rights, and would otherwise inline what the plugin may not read. */
  #requireReadable(path: string): void {
    const { id, entry, projectRoot, restriction } = this.#request;
    if (!restriction || path === entry) return;
    const { read } = restriction.permissions;
    const within = (dirs: string[]): boolean =>
      dirs.some((dir) => existsSync(dir) && isInside(realpathSync.native(dir), path));
    const granted = Array.isArray(read) ? read.map((dir) => resolvePath(projectRoot, dir)) : [];
    const ownFolder = /[/\\]index\.\w+$/.test(entry) ? [dirname(entry)] : [];
    const isAllowed =
      read === true ||
      path.includes(NODE_MODULES) ||
      within([...restriction.pluginDirs, ...ownFolder, ...granted]);
    if (isAllowed && !within(restriction.privateDirs)) return;
    throw new ToolbayError(
      denial(id, "read", this.#show(path), `The plugin may not import ${this.#show(path)}`),
    );
  }

  #show(path: string): string {
    return displayPath(this.#request.projectRoot, path);
  }
}

/** Shares the first line, so that line numbers stay the author's. */
function withMeta(path: string, source: string): string {
  if (!/import\s*\.\s*meta|__dirname|__filename|require\.resolve/.test(source)) return source;
  const url = pathToFileURL(path).href;
  const facts = JSON.stringify({ url, filename: path, dirname: dirname(path), main: false });
  return `var $meta = (${META})(${facts});${source.replace(/^#!/, "//")}`;
}
