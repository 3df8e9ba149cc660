import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { isRecord } from "../api/schema.ts";
import type { Inputs } from "../config/inputs.ts";
import { parseJsonFile } from "../config/json-file.ts";
import { ancestors } from "../config/paths.ts";
import { ImportMap } from "./import-map.ts";

interface Place {
  entry: string;
  projectRoot: string;
  inputs: Inputs;
}

/** The `deno.json` that governs a plugin. It is read only when an import could depend on it. */
export class DenoProject {
  readonly #place: Place;
  #found: { dir: string; config: Record<string, unknown>; importMap: ImportMap } | undefined;

  constructor(place: Place) {
    this.#place = place;
  }

  mapImport(specifier: string, importer: string): string {
    this.#found ??= this.#find();
    return this.#found.importMap.resolve(specifier, pathToFileURL(importer)) ?? specifier;
  }

  readLock(): string | undefined {
    this.#found ??= this.#find();
    const { lock } = this.#found.config;
    const path = isRecord(lock) ? lock.path : lock;
    if (path === false) return undefined;
    return this.#place.inputs.readText(
      resolve(this.#found.dir, typeof path === "string" ? path : "deno.lock"),
    );
  }

  #find(): { dir: string; config: Record<string, unknown>; importMap: ImportMap } {
    const { entry, projectRoot, inputs } = this.#place;
    const file =
      [...ancestors(dirname(entry)), projectRoot]
        .flatMap((dir) => [join(dir, "deno.json"), join(dir, "deno.jsonc")])
        .find((path) => inputs.isFile(path)) ?? join(projectRoot, "deno.json");
    const read = (path: string): Record<string, unknown> =>
      parseJsonFile(path, inputs.readText(path) ?? "").value;
    const config = read(file);
    const isInline = config.imports || config.scopes || typeof config.importMap !== "string";
    const mapFile = isInline ? file : resolve(dirname(file), config.importMap as string);
    const importMap = new ImportMap(isInline ? config : read(mapFile), pathToFileURL(mapFile));
    return { dir: dirname(file), config, importMap };
  }
}
