import { dirname, join, resolve } from "node:path";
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
      if (typeof base !== "string" || !base.startsWith(".")) continue;
      chain.add(resolve(dirname(path), base.endsWith(".json") ? base : `${base}.json`));
    }
  }
  return file;
}
