import { isRecord } from "../api/schema.ts";

/** Longest key first, as the most specific entry wins. */
type Entries<Value> = [key: string, value: Value][];

/** An import map as Deno reads it: the standard's rules, and a package's entry also covers its subpaths. */
export class ImportMap {
  readonly #scopes: Entries<Entries<string>>;

  constructor({ imports, scopes }: Record<string, unknown>, base: URL) {
    const mappings = (table: unknown): Entries<string> =>
      entriesOf(table, base).flatMap(([key, target]) =>
        typeof target === "string" ? [[key, absolute(target, base)] as const] : [],
      ) as Entries<string>;
    this.#scopes = entriesOf(scopes, base).map(([scope, table]) => [
      new URL(scope, base).href,
      mappings(table),
    ]);
    this.#scopes.push(["", mappings(imports)]);
  }

  resolve(specifier: string, importer: URL): string | undefined {
    const wanted = absolute(specifier, importer);
    for (const [scope, mappings] of this.#scopes) {
      if (scope !== "" && !covers(scope, importer.href)) continue;
      for (const [key, target] of mappings) {
        const isPackage = /^(npm|jsr):/.test(target);
        if (!covers(key, wanted) && !(isPackage && wanted.startsWith(`${key}/`))) continue;
        return target.replace(/^(npm|jsr):\//, "$1:") + wanted.slice(key.length);
      }
    }
    return undefined;
  }
}

function covers(key: string, text: string): boolean {
  return key.endsWith("/") ? text.startsWith(key) : text === key;
}

function absolute(specifier: string, base: URL): string {
  return /^\.{0,2}\//.test(specifier) ? new URL(specifier, base).href : specifier;
}

function entriesOf(table: unknown, base: URL): Entries<unknown> {
  return Object.entries(isRecord(table) ? table : {})
    .map(([key, value]): [string, unknown] => [absolute(key, base), value])
    .sort(([a], [b]) => b.length - a.length);
}
