/** What toolbay answers to each MCP request. Nothing here knows a transport or a protocol generation. */
import { ErrorCode } from "@modelcontextprotocol/sdk/types.js";
import * as v from "valibot";
import { type Fault, formatFault, ToolbayError } from "../api/fault.ts";
import type { CallOptions, Host } from "../host/types.ts";
import { RpcError } from "./messages.ts";

export type Result = Record<string, unknown>;
type Handler = (host: Host, params: unknown, options: CallOptions) => Promise<Result>;

/** The protocol's cap on one answer. */
const MAX_COMPLETIONS = 100;
/** The SDK of the stateless protocol, which has dropped this code, sends it as invalid params. */
const RESOURCE_NOT_FOUND = -32002;

const strings = v.optional(v.record(v.string(), v.string()));
export const uriParams = v.object({ uri: v.string() });

/** Gives `params` as they came: valibot's copy would lack an argument called "prototype" or "constructor". */
export function checkParams<Params>(schema: v.GenericSchema<Params>, params: unknown): Params {
  const { issues } = v.safeParse(schema, params ?? {});
  if (!issues) return params as Params;
  const causes = issues.map((issue) => `params.${v.getDotPath(issue)}: ${issue.message}`);
  throw new RpcError(ErrorCode.InvalidParams, causes.join("\n"));
}

function handler<Params>(
  schema: v.GenericSchema<Params>,
  answer: (host: Host, params: Params, options: CallOptions) => Promise<Result>,
): Handler {
  return async (host, params, options) => {
    try {
      return await answer(host, checkParams(schema, params), options);
    } catch (error) {
      throw error instanceof ToolbayError ? toRpcError(error.fault, params) : error;
    }
  };
}

function toRpcError(fault: Fault, params: unknown): RpcError {
  const message = formatFault(fault);
  if (fault.code === "NOT_FOUND" && v.is(uriParams, params))
    return new RpcError(RESOURCE_NOT_FOUND, message, { uri: params.uri });
  const isCallersFault = fault.code === "NOT_FOUND" || fault.code === "INVALID_ARGUMENTS";
  return new RpcError(isCallersFault ? ErrorCode.InvalidParams : ErrorCode.InternalError, message);
}

export const HANDLERS = new Map<string, Handler>(
  Object.entries({
    "tools/list": async (host: Host) => ({ tools: await host.listTools() }),
    "prompts/list": async (host: Host) => ({ prompts: await host.listPrompts() }),
    "resources/list": async (host: Host) => ({ resources: await host.listResources() }),
    "resources/templates/list": async (host: Host) => ({
      resourceTemplates: await host.listResourceTemplates(),
    }),
    "tools/call": handler(
      v.object({ name: v.string(), arguments: v.optional(v.unknown()) }),
      (host, params, options) => host.callTool(params.name, params.arguments, options),
    ),
    "prompts/get": handler(v.object({ name: v.string(), arguments: strings }), (host, params, options) =>
      host.getPrompt(params.name, params.arguments, options),
    ),
    "resources/read": handler(uriParams, (host, { uri }, options) => host.readResource(uri, options)),
    "completion/complete": handler(
      v.object({
        ref: v.variant("type", [
          v.object({ type: v.literal("ref/prompt"), name: v.string() }),
          v.object({ type: v.literal("ref/resource"), uri: v.string() }),
        ]),
        argument: v.object({ name: v.string(), value: v.string() }),
        context: v.optional(v.object({ arguments: strings })),
      }),
      // Nobody can fill in a form while typing an argument.
      async (host, request, options) => {
        const all = await host.complete(request, { ...options, elicit: undefined });
        const values = all.slice(0, MAX_COMPLETIONS);
        return { completion: { values, total: all.length, hasMore: all.length > values.length } };
      },
    ),
  }),
);
