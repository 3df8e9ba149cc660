import * as v from "valibot";
import { content, type ToolResult } from "../api/content.ts";
import { formatFault } from "../api/fault.ts";
import type { ToolListing } from "../api/listing.ts";
import { nearMatches } from "../config/suggest.ts";
import { conformArguments, shapeOf } from "../plugin-process/shape.ts";
import type { Call } from "./call.ts";
import { type Entry, type Owner, RANK, type Services } from "./services.ts";
import type { HostStatus, LogEntry } from "./types.ts";

/** Clients cut long results, so the answers keep to what an agent can use. */
const MAX_SCHEMAS = 25;
const MAX_PLUGINS_SHOWN = 100;
const LOG_LINES_SHOWN = 40;

const owner: Owner = { id: "toolbay", rank: RANK.toolbay };

export interface Overview {
  /** Takes in the latest saves, and looks for an editor. */
  catchUp(): Promise<unknown>;
  status(): HostStatus;
}

/** Three tools whose names never change, for clients that list only once. */
export function registerFixedTools(services: Services, overview: Overview): void {
  services.registry.swap(owner, [
    fixedTool(
      {
        name: "toolbay_status",
        title: "Plugin status",
        description:
          "Shows each plugin's state, tools and load error with file and line, the recent log and the editor's state. " +
          "Call it after writing a plugin file, or when a tool is missing.",
        annotations: { readOnlyHint: true, openWorldHint: false },
      },
      v.object({
        plugin: v.optional(v.pipe(v.string(), v.description("Show only the plugin with this id"))),
      }),
      async ({ plugin }) => {
        await overview.catchUp();
        return content(summarise(overview.status(), services.log.recent(), plugin));
      },
    ),
    fixedTool(
      {
        name: "toolbay_find",
        title: "Find tools",
        description:
          "Searches the tools that exist now, with their schemas. It finds those that your tool list lacks: " +
          "just written, or the editor's. Run them with toolbay_call.",
        annotations: { readOnlyHint: true, openWorldHint: false },
      },
      v.object({
        query: v.optional(v.pipe(v.string(), v.description("Words to find in names and descriptions"))),
      }),
      async ({ query = "" }) => {
        await overview.catchUp();
        const found = search(
          services.registry.all("tool").filter(({ entry }) => entry.owner !== owner),
          query,
        );
        const more = found.slice(MAX_SCHEMAS).map(({ name }) => name);
        const note = more.length > 0 ? "Search for a name under `more` to get its schema." : undefined;
        return content({ tools: found.slice(0, MAX_SCHEMAS), ...(note && { more, note }) });
      },
    ),
    fixedTool(
      {
        name: "toolbay_call",
        title: "Call a tool by name",
        description:
          "Calls any enabled tool by name, also one that your tool list lacks. It runs the latest save.",
        annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
      },
      v.object({
        name: v.pipe(v.string(), v.description("The tool's name")),
        arguments: v.optional(v.pipe(v.looseObject({}), v.description("The tool's arguments"))),
      }),
      async ({ name, arguments: args }, call) => {
        // The inner tool's own deadline applies.
        call.setTimeout(Number.POSITIVE_INFINITY);
        return await services.callTool(name, args, call.child(name));
      },
    ),
  ]);
}

function fixedTool<Input extends v.GenericSchema>(
  listing: Omit<ToolListing, "inputSchema">,
  input: Input,
  run: (args: v.InferInput<Input>, call: Call) => Promise<ToolResult>,
): Entry {
  const shape = shapeOf("input", input, undefined);
  return {
    owner,
    revision: "",
    offer: { kind: "tool", groups: ["toolbay"], listing: { ...listing, inputSchema: shape.jsonSchema } },
    async invoke(invocation, call) {
      const args = "args" in invocation ? invocation.args : {};
      // Only checked: valibot's copy would lack an inner argument called "prototype" or "constructor".
      await conformArguments(listing.name, shape, args);
      return await run(args, call);
    },
  };
}

function summarise(
  { plugins, problems, configError, ...rest }: HostStatus,
  logs: LogEntry[],
  only: string | undefined,
): object {
  const matching = plugins.filter(({ id }) => only === undefined || id === only);
  const troubledFirst = matching.toSorted((a, b) => Number(!a.error) - Number(!b.error));
  return {
    ...rest,
    configError: configError && formatFault(configError),
    problems: problems.map(formatFault),
    plugins: troubledFirst
      .slice(0, MAX_PLUGINS_SHOWN)
      .map(({ error, ...plugin }) => ({ ...plugin, error: error && formatFault(error) })),
    pluginsNotShown: Math.max(0, matching.length - MAX_PLUGINS_SHOWN) || undefined,
    logs: logs
      .filter(({ source }) => only === undefined || source === only)
      .slice(-LOG_LINES_SHOWN)
      .map(
        ({ time, level, source, message }) =>
          `${new Date(time).toISOString()} ${level} [${source}] ${message}`,
      ),
  };
}

/** The exact name first, then by how many of the words a tool has. With no hit, the near names. */
function search(
  tools: { entry: Entry; listing: { name: string; description?: string } }[],
  query: string,
): { name: string }[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const scored = tools.map(({ entry, listing }) => {
    const name = listing.name.toLowerCase();
    const text = [entry.offer.listing.title, listing.description, ...entry.offer.groups]
      .join(" ")
      .toLowerCase();
    const points = words.map((word) =>
      name === word ? 100 : name.includes(word) ? 3 : Number(text.includes(word)),
    );
    return { listing, score: words.length === 0 ? 1 : points.reduce((sum, point) => sum + point) };
  });
  const hits = scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
  if (hits.length > 0) return hits.map(({ listing }) => listing);
  const near = nearMatches(
    query,
    tools.map(({ listing }) => listing.name),
  );
  return tools.map(({ listing }) => listing).filter(({ name }) => near.includes(name));
}
