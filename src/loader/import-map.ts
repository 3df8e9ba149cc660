import { isRecord } from "../api/schema.ts";

export interface MapSource {
  fields: Record<string, unknown>;
  base: URL;
}

/** Specifiers and their targets. Paths among either have become URLs. */
type Mappings = Record<string, string>;

const EVERYWHERE = "";
/** Deno knows a bundle by a blob URL. */
const BUNDLE_SCOPE = "blob:null/";

/** An import map as Deno reads it: the standard's rules, and a package's entry also covers its subpaths. */
export class ImportMap {
  readonly #scopes: Record<string, Mappings> = {};

  /** Where two sources map one specifier, the earlier wins. */
  constructor(sources: MapSource[]) {
    for (const { fields, base } of sources) {
      const add = (scope: string, table: unknown): void => {
        this.#scopes[scope] = { ...mappingsOf(table, base), ...this.#scopes[scope] };
      };
      add(EVERYWHERE, fields.imports);
      for (const [scope, table] of entriesOf(fields.scopes)) add(new URL(scope, base).href, table);
    }
  }

  resolve(specifier: string, importer: URL): string | undefined {
    const wanted = absolute(specifier, importer);
    for (const [, mappings] of covering(this.#scopes, importer.href)) {
      const [key, target] = covering(mappings, wanted)[0] ?? [];
      if (key) return target + wanted.slice(key.length);
    }
    return undefined;
  }

  /**
   * The part that remote modules may need, as JSON for Deno. It leaves alone the imports of our own program,
   * and those of the bundle (`resolved`), which have been through the map once.
   */
  forRemoteModules(resolved: string[]): string | undefined {
    const spell = (mappings: Mappings = {}): Mappings =>
      Object.fromEntries(
        Object.entries(mappings)
          .filter(([key]) => !/^(file|node):/.test(key))
          // A prefix has to be a URL with a path.
          .map(([key, target]) => [key, target.replace(/^(npm|jsr):(?=.*\/$)/, "$1:/")]),
      );
    const imports = spell(this.#scopes[EVERYWHERE]);
    const scopes = Object.entries(this.#scopes)
      .filter(([scope]) => /^https?:/.test(scope))
      .map(([scope, mappings]) => [scope, spell(mappings)]);
    if (scopes.length === 0 && Object.keys(imports).length === 0) return undefined;
    scopes.push([BUNDLE_SCOPE, Object.fromEntries(resolved.map((specifier) => [specifier, specifier]))]);
    return JSON.stringify({ imports, scopes: Object.fromEntries(scopes) });
  }
}

function mappingsOf(table: unknown, base: URL): Mappings {
  const stated = entriesOf(table).flatMap(([key, target]): [string, string][] =>
    key && typeof target === "string"
      ? [[absolute(key, base), absolute(target, base).replace(/^(npm|jsr):\//, "$1:")]]
      : [],
  );
  const subpaths = stated
    .filter(([key, target]) => !key.endsWith("/") && /^(npm|jsr):/.test(target))
    .map(([key, target]) => [`${key}/`, `${target}/`]);
  return Object.fromEntries([...subpaths, ...stated]);
}

/** The entries whose keys match `text`, the most specific first. */
function covering<Value>(table: Record<string, Value>, text: string): [string, Value][] {
  return Object.entries(table)
    .filter(([key]) => (key === EVERYWHERE || key.endsWith("/") ? text.startsWith(key) : text === key))
    .sort(([a], [b]) => b.length - a.length);
}

function absolute(specifier: string, base: URL): string {
  if (/^\.{0,2}\//.test(specifier)) return new URL(specifier, base).href;
  const url = URL.canParse(specifier) ? new URL(specifier) : undefined;
  // As a URL, a version range would be percent-encoded.
  return url && !/^(npm|jsr):$/.test(url.protocol) ? url.href : specifier;
}

function entriesOf(table: unknown): [string, unknown][] {
  return Object.entries(isRecord(table) ? table : {});
}
