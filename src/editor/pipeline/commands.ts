import { isRecord } from "../../api/schema.ts";
import { type RemoteTool, Unavailable } from "../adapter.ts";
import { allowStringIds, OBJECT_ID, parseExactRecord } from "../exact-json.ts";
import { busy, unsupported } from "../obstacles.ts";
import type { PipelineClient } from "./client.ts";

/** The full list runs to hundreds of KB, so it is fetched only this often unless the compact one changes. */
const FULL_LIST_MS = 10_000;
/** These skip Unity's queue, and answer even while a dialog is open. */
const IMMEDIATE = new Set(["editor status", "pipeline progress", "pipeline list_commands"]);

/** Returns a function that gives the server's commands as tools, and refuses a server before 1.0. */
export function commandLister(client: PipelineClient): () => Promise<RemoteTool[]> {
  let known: { summary: string; at: number; tools: RemoteTool[] } | undefined;

  async function list(query: string): Promise<{ entries: Record<string, unknown>[]; server: unknown }> {
    const { status, body } = await client.get(`/api/commands${query}`);
    if (status >= 500) throw new Unavailable(busy(`Unity's Pipeline server answered HTTP ${status}`));
    const version = isRecord(body?.server) ? `${body.server.version}` : "unknown";
    const entries = Array.isArray(body?.commands) ? body.commands.filter(isRecord) : undefined;
    // Where the version is unknown, the shape tells: older entries have no `command`.
    if (entries && !version.startsWith("0.") && entries.every((entry) => typeof entry.command === "string")) {
      return { entries, server: body?.server };
    }
    throw new Unavailable(
      unsupported(
        `This project's com.unity.pipeline is older than 1.0, or unknown to toolbay (it reports version ${version})`,
        "Update it to 1.0 or later in Unity's Package Manager.",
      ),
    );
  }

  return async () => {
    const summary = JSON.stringify(await list("?detail=compact"));
    if (summary !== known?.summary || Date.now() - known.at > FULL_LIST_MS) {
      known = { summary, at: Date.now(), tools: (await list("")).entries.map(toTool) };
    }
    return known.tools;
  };
}

function toTool(entry: Record<string, unknown>): RemoteTool {
  const name = `${entry.command}`;
  const { description, schema, group, readOnly, destructive, idempotent } = entry;
  const { "x-command-metadata": _, ...inputSchema } = (isRecord(schema)
    ? schema
    : parseExactRecord(`${schema}`)) ?? { properties: {} };
  return {
    name,
    description,
    inputSchema: allowStringIds(inputSchema, OBJECT_ID),
    annotations:
      typeof readOnly === "boolean"
        ? { readOnlyHint: readOnly, destructiveHint: destructive ?? null, idempotentHint: idempotent ?? null }
        : undefined,
    groups: typeof group === "string" ? [group] : [],
    isConcurrent: entry.mainThreadRequired === false || IMMEDIATE.has(name),
  };
}
