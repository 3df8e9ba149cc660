import { existsSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { parse } from "jsonc-parser";
import type { Inputs } from "../config/inputs.ts";
import { ancestors } from "../config/paths.ts";

/** The nearest `tsconfig.json`. esbuild reads it but does not say so, so it is recorded here with its bases. */
export function findTsconfig(entry: string, inputs: Inputs): string | undefined {
  const file = ancestors(dirname(entry))
    .map((dir) => join(dir, "tsconfig.json"))
    .find((path) => inputs.isFile(path));
  const chain = new Set(file === undefined ? [] : [file]);
  for (const path of chain) {
    const bases: unknown[] = [parse(inputs.readText(path) ?? "")?.extends].flat();
    for (const base of bases) {
      const found = typeof base === "string" ? findBase(path, base) : undefined;
      if (found) chain.add(found);
    }
  }
  return file;
}

/** A base that is named as a package may well be a linked folder of the same repository. */
function findBase(from: string, base: string): string | undefined {
  const asFile = (path: string): string => (path.endsWith(".json") ? path : `${path}.json`);
  if (base.startsWith(".") || isAbsolute(base)) return asFile(resolve(dirname(from), base));
  const file = ancestors(dirname(from))
    .map((dir) => join(dir, "node_modules", base))
    .flatMap((path) => [asFile(path), join(path, "tsconfig.json")])
    .find((path) => existsSync(path));
  return file && realpathSync.native(file);
}
