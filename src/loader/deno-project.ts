import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { ToolbayError } from "../api/fault.ts";
import { isRecord } from "../api/schema.ts";
import type { Inputs } from "../config/inputs.ts";
import { parseJsonFile } from "../config/json-file.ts";
import { ancestors } from "../config/paths.ts";
import { ImportMap, type MapSource } from "./import-map.ts";

interface Place {
  entry: string;
  projectRoot: string;
  inputs: Inputs;
}

interface Lock {
  path: string;
  text: string;
}

interface DenoConfig {
  file: string;
  fields: Record<string, unknown>;
}

/** The `deno.json` that governs a plugin. It is read only when an import could depend on it. */
export class DenoProject {
  readonly #place: Place;
  #importMap: ImportMap | undefined;

  constructor(place: Place) {
    this.#place = place;
  }

  get importMap(): ImportMap {
    this.#importMap ??= new ImportMap(this.#configs().map((config) => this.#mapOf(config)));
    return this.#importMap;
  }

  readFiles(): { lock?: Lock; npmrc?: string } {
    const { projectRoot, inputs } = this.#place;
    // Only the project's own: one in a restricted plugin's folder could name any server.
    return { lock: this.#readLock(), npmrc: inputs.readText(join(projectRoot, ".npmrc")) };
  }

  #readLock(): Lock | undefined {
    const { projectRoot, inputs } = this.#place;
    const root = this.#configs().at(-1);
    const lock = root?.fields.lock;
    const name = isRecord(lock) ? lock.path : lock;
    if (name === false) return undefined;
    const path = resolve(
      root ? dirname(root.file) : projectRoot,
      typeof name === "string" ? name : "deno.lock",
    );
    const text = inputs.readText(path);
    if (!text) return undefined;
    // Deno would drop the pins of each dependency that `workspace` lists and its own config does not.
    const { workspace: _, ...pins } = parseJsonFile(path, text).value;
    return { path, text: JSON.stringify(pins) };
  }

  /** The nearest config, then that of the workspace around it. A personal plugin takes the project's. */
  #configs(): DenoConfig[] {
    const { entry, projectRoot } = this.#place;
    const nearest = this.#firstIn([...ancestors(dirname(entry)), projectRoot]);
    if (!nearest) return [];
    const outer = this.#firstIn(ancestors(dirname(nearest.file)).slice(1), (fields) => "workspace" in fields);
    return outer ? [nearest, outer] : [nearest];
  }

  #firstIn(dirs: string[], isWanted = (_fields: object): boolean => true): DenoConfig | undefined {
    for (const file of dirs.flatMap((dir) => [join(dir, "deno.json"), join(dir, "deno.jsonc")])) {
      const fields = this.#read(file);
      if (fields && isWanted(fields)) return { file, fields };
    }
    return undefined;
  }

  #mapOf({ file, fields }: DenoConfig): MapSource {
    const { imports, scopes, importMap } = fields;
    if (imports || scopes || typeof importMap !== "string") return { fields, base: pathToFileURL(file) };
    const mapFile = resolve(dirname(file), importMap);
    const mapFields = this.#read(mapFile);
    if (mapFields) return { fields: mapFields, base: pathToFileURL(mapFile) };
    throw new ToolbayError({
      code: "CONFIG_INVALID",
      message: `The import map ${importMap} is not a file`,
      hint: 'Set "importMap" to the path of a local file.',
      location: { file },
    });
  }

  #read(file: string): Record<string, unknown> | undefined {
    const text = this.#place.inputs.readText(file);
    return text === undefined ? undefined : parseJsonFile(file, text).value;
  }
}
