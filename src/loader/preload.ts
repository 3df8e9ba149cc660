import type { ImportResolver } from "./resolve.ts";

/** Slow to import, and known to do nothing else on import, which is not so of packages in general. */
const ALWAYS_PRELOADED = ["zod"];

/** The modules that a spare process may import ahead of a save, and a warning for each name that adds none. */
export function planPreload(
  names: string[],
  { packageImports, remoteImports }: ImportResolver,
): { urls: string[]; warnings: string[] } {
  const [remoteImport] = remoteImports;
  // When Deno fetches packages itself, it cannot import those in `node_modules`: they are bundled or required.
  const imports = remoteImport ? [] : packageImports;
  const urlsOf = (name: string): string[] =>
    imports.filter(({ specifier }) => `${specifier}/`.startsWith(`${name}/`)).map(({ url }) => url);
  const reason = remoteImport
    ? `it has no effect on a plugin that imports ${remoteImport}`
    : "the plugin imports no such package from node_modules";
  return {
    urls: [...new Set([...ALWAYS_PRELOADED, ...names].flatMap(urlsOf))].sort(),
    warnings: names
      .filter((name) => urlsOf(name).length === 0)
      .map((name) => `"preload" in the config names ${name}, but ${reason}.`),
  };
}
