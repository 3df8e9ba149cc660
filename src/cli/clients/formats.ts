/** Reading and editing a client's file as text, so that its comments and layout stay. */
import { parse, stringify, TomlError } from "smol-toml";
import { ToolbayError } from "../../api/fault.ts";
import { parseJsonFile } from "../../config/json-file.ts";
import { lineEndOf, withJsonValue } from "../../config/user-file.ts";
import { SERVER_NAME } from "./catalog.ts";

export type Settings = Record<string, unknown>;

interface Format {
  /** Throws `CONFIG_INVALID`. */
  parse(file: string, text: string): Settings;
  /** Sets these keys of our entry. The caller checks the outcome, since not every layout can be edited. */
  edit(text: string, table: string, keys: Settings, hasEntry: boolean): string;
}

export function formatOf(file: string): Format {
  return file.endsWith(".toml") ? toml : json;
}

const json: Format = {
  parse: (file, text) => parseJsonFile(file, text).value,
  edit(text, table, keys, hasEntry) {
    const entry = [table, SERVER_NAME];
    if (!hasEntry) return withJsonValue(text, entry, keys);
    return Object.entries(keys).reduce(
      (source, [key, value]) => withJsonValue(source, [...entry, key], value),
      text,
    );
  },
};

const TOML_STRING = String.raw`"(?:[^"\\]|\\.)*"|'[^']*'`;
const TOML_VALUE = String.raw`${TOML_STRING}|\[(?:${TOML_STRING}|#.*(?!.)|[\s,])*\]`;

const toml: Format = {
  parse(file, text) {
    try {
      return parse(text, { integersAsBigInt: "asNeeded" });
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      const location = { file, line: error.line, column: error.column };
      throw new ToolbayError({
        code: "CONFIG_INVALID",
        message: error.message.split("\n")[0] as string,
        location,
      });
    }
  },
  edit(text, table, keys, hasEntry) {
    const eol = lineEndOf(text);
    if (!hasEntry) {
      const gap = text === "" ? "" : text.endsWith(eol) ? eol : eol + eol;
      const section = stringify({ [table]: { [SERVER_NAME]: keys } }).trimEnd();
      return text + gap + section.replaceAll("\n", eol) + eol;
    }
    const header = String.raw`^[ \t]*\[\s*${table}\s*\.\s*["']?${SERVER_NAME}["']?\s*\].*`;
    return Object.entries(keys).reduce((source, [key, value]) => {
      const line = stringify({ [key]: value }).trim();
      const existing = new RegExp(
        String.raw`(${header}(?:\r?\n(?![ \t]*\[).*)*?\r?\n[ \t]*)${key}\s*=\s*(?:${TOML_VALUE})`,
        "m",
      );
      if (existing.test(source)) return source.replace(existing, (_all, before) => before + line);
      return source.replace(new RegExp(header, "m"), (found) => found + eol + line);
    }, text);
  },
};
