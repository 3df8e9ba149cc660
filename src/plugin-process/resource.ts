import { toContents, toJson } from "../api/content.ts";
import type { ResourceSpec } from "../api/define.ts";
import { ToolbayError } from "../api/fault.ts";
import type { Behaviour } from "./handler.ts";

export function resourceBehaviour(spec: ResourceSpec): Behaviour {
  const { name, title, description, uri, mimeType } = spec;
  if (typeof spec.read !== "function") throw new TypeError('It needs a "read" function');
  if (typeof uri !== "string" || !/^[a-z][a-z\d+.-]*:([^{}]|\{[^{}]+\})*$/i.test(uri)) {
    throw new TypeError('"uri" must be a URI or a template, such as notes://today or notes://{name}');
  }
  const groups = [...(spec.groups ?? [])];
  const listing = { name, title, description, mimeType };
  return {
    offer: uri.includes("{")
      ? { kind: "template", groups, listing: { ...listing, uriTemplate: uri } }
      : { kind: "resource", groups, listing: { ...listing, uri } },
    async run(request: { uri: string; variables: Record<string, string> }, ctx) {
      const value = await spec.read(request.variables, ctx);
      if (value === undefined) {
        throw new ToolbayError({ code: "NOT_FOUND", message: `There is nothing at ${request.uri}` });
      }
      const contents =
        typeof value === "string" || value instanceof Uint8Array
          ? toContents(request.uri, value, mimeType)
          : toContents(request.uri, toJson(value), mimeType ?? "application/json");
      return { contents: [contents] };
    },
  };
}
