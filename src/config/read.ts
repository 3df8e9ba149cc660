import { join } from "node:path";
import * as v from "valibot";
import { type Fault, ToolbayError } from "../api/fault.ts";
import { isRecord } from "../api/schema.ts";
import { Inputs } from "./inputs.ts";
import { type JsonFile, parseJsonFile } from "./json-file.ts";
import { CONFIG_FILE, LOCAL_CONFIG_FILE } from "./paths.ts";
import { type Config, configSchema, keysAt, NOT_A_LIST } from "./schema.ts";
import { didYouMean } from "./suggest.ts";

/** The shared file, overlaid by the local one and then by `overrides`. Throws a `ToolbayError`. */
export function readConfig(projectRoot: string, inputs = new Inputs(), overrides: object = {}): Config {
  const layers = [CONFIG_FILE, LOCAL_CONFIG_FILE].flatMap((file) => {
    const text = inputs.readText(join(projectRoot, file));
    return text === undefined ? [] : [parseLayer(file, text)];
  });
  const merged = [...layers.map((layer) => layer.value), overrides].reduce<unknown>(overlay, {});
  const result = v.safeParse(configSchema, merged);
  if (result.success) return result.output;
  throw new ToolbayError(explain(result.issues[0], layers));
}

function parseLayer(file: string, text: string): JsonFile {
  if (text !== "") return parseJsonFile(file, text);
  // Read as "no settings", a save that stalls after truncating would enable every plugin.
  throw new ToolbayError({
    code: "CONFIG_INVALID",
    message: "The file is empty",
    hint: "Write {} for the defaults, or delete it.",
    location: { file },
  });
}

/** Objects merge key by key. Anything else, a list too, replaces what lies under it. */
function overlay(under: unknown, over: unknown): unknown {
  if (!isRecord(over)) return over;
  const base = isRecord(under) ? under : {};
  const merged = Object.entries(over).map(([name, value]) => [name, overlay(base[name], value)]);
  return { ...base, ...Object.fromEntries(merged) };
}

function explain(issue: v.BaseIssue<unknown>, layers: JsonFile[]): Fault {
  const steps = issue.path ?? [];
  const path = steps.map((step) => step.key as string | number);
  const invalid = (at: typeof path, message: string, hint = "docs/config.md describes every key."): Fault => {
    const location = layers.map((layer) => layer.locate(at)).findLast(Boolean);
    return { code: "CONFIG_INVALID", message, hint, location };
  };
  // valibot takes a list for an object whose keys are "0", "1" and so on.
  const list = steps.findIndex((step) => step.type === "object" && Array.isArray(step.input));
  if (list >= 0) {
    const at = path.slice(0, list);
    return invalid(at, `"${at.join(".")}": ${NOT_A_LIST}`);
  }
  if (issue.expected !== "never") return invalid(path, `"${path.join(".")}": ${issue.message}`);
  const known = keysAt(path.slice(0, -1));
  const hint = didYouMean(`${path.at(-1)}`, known) ?? `The keys here are ${known.join(", ")}.`;
  return invalid(path, `Unknown key "${path.join(".")}"`, hint);
}
