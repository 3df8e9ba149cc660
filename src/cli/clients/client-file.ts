/** toolbay's entry in a client's project file. */
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { ToolbayError } from "../../api/fault.ts";
import { isRecord } from "../../api/schema.ts";
import { readUserFile, saveUserFile } from "../../config/user-file.ts";
import { type Client, SERVER_NAME } from "./catalog.ts";
import { formatOf, type Settings } from "./formats.ts";
import type { Launch } from "./launch.ts";

/** Our entry as it stands, if there is one. Throws a `ToolbayError` for a file that cannot be understood. */
export function readEntry(projectRoot: string, client: Client): Settings | undefined {
  const { file } = client;
  return entryIn(formatOf(file).parse(file, readUserFile(join(projectRoot, file))), client);
}

export function usesHttp(entry: Settings): boolean {
  return "url" in entry || "httpUrl" in entry;
}

/** The command that an entry starts, with the client's variable for the project filled in. */
export function launchOf(entry: Settings, projectRoot: string, client: Client): Launch | undefined {
  const parts = [entry.command, entry.args ?? []].flat();
  if (!parts.every((part) => typeof part === "string")) return undefined;
  const { projectVariable = projectRoot } = client;
  const [command = "", ...args] = parts.map((part) => part.split(projectVariable).join(projectRoot));
  return { command, args };
}

/** Makes our entry start `launch`, and keeps all else. False if it already did. */
export function writeEntry(projectRoot: string, client: Client, launch: Launch): boolean {
  const { file, table } = client;
  const format = formatOf(file);
  const text = readUserFile(join(projectRoot, file));
  const settings = format.parse(file, text);
  const entry = entryIn(settings, client);
  if (entry && usesHttp(entry)) {
    throw refusal(
      client,
      `"${SERVER_NAME}" is already set up over HTTP`,
      "To use stdio, delete that entry first.",
    );
  }
  const wanted = { ...(client.isTyped && !entry && { type: "stdio" }), ...launch };
  const changes = Object.entries(wanted).filter(([key, value]) => !isDeepStrictEqual(entry?.[key], value));
  if (changes.length === 0) return false;

  const edited = format.edit(text, table, Object.fromEntries(changes), entry !== undefined);
  const expected = {
    ...settings,
    [table]: { ...(settings[table] as object), [SERVER_NAME]: { ...entry, ...wanted } },
  };
  if (!means(edited, expected, client)) {
    const hint = `Set this as ${table}.${SERVER_NAME} by hand: ${JSON.stringify(wanted)}`;
    throw refusal(client, "Its layout cannot be edited safely", hint);
  }
  saveUserFile(join(projectRoot, file), edited);
  return true;
}

function entryIn(settings: Settings, client: Client): Settings | undefined {
  const { [client.table]: servers = {} } = settings;
  const entry = isRecord(servers) ? servers[SERVER_NAME] : null;
  if (entry === undefined || isRecord(entry)) return entry;
  throw refusal(client, `"${client.table}" has to hold an object for each server`, "Mend it and try again.");
}

function means(text: string, expected: Settings, { file }: Client): boolean {
  try {
    // Cloned, since the parsers make objects with no prototype.
    return isDeepStrictEqual(structuredClone(formatOf(file).parse(file, text)), structuredClone(expected));
  } catch {
    return false;
  }
}

function refusal({ file }: Client, message: string, hint: string): ToolbayError {
  return new ToolbayError({ code: "CONFIG_INVALID", message, hint, location: { file } });
}
