/** The checks that Unity's Pipeline server makes before a command may run, and the shapes of its refusals. */
import type { IncomingMessage } from "node:http";
import { isRecord } from "../../api/schema.ts";
import { fromJson, type SimulatedTool } from "./editor.ts";

const MAX_BODY_BYTES = 2 ** 20;

export type HttpAnswer = { status: number; body: object };

export type ExecRequest = { command: string; parameters: Record<string, unknown>; timeout: number };

/** Errors outside a command have no `success` member. */
export function bareError(status: number, error: string, errorDetails: string): HttpAnswer {
  return { status, body: { message: null, error, errorDetails, executedAt: new Date().toISOString() } };
}

export function commandError(
  status: number,
  error: string,
  errorDetails: string,
  extras?: object,
): HttpAnswer {
  return { status, body: { success: false, error, errorDetails, ...extras } };
}

export function checkHeaders(
  { headers }: IncomingMessage,
  port: number,
  token: string,
): HttpAnswer | undefined {
  if (headers.host !== `127.0.0.1:${port}`) return bareError(400, "Bad Request", "Unexpected Host header");
  if (headers.origin) return bareError(403, "Forbidden", "Cross-origin requests are not allowed");
  if (headers.authorization?.replace(/^bearer /i, "") === token) return undefined;
  return bareError(401, "Unauthorized", "Missing or invalid authentication token");
}

export function parseExec(bytes: Uint8Array): ExecRequest | HttpAnswer {
  if (bytes.length > MAX_BODY_BYTES) {
    return bareError(
      413,
      "Payload Too Large",
      "Request body exceeds the maximum allowed size of 1048576 bytes",
    );
  }
  let body: unknown;
  try {
    body = fromJson(new TextDecoder().decode(bytes));
  } catch {
    return bareError(400, "Invalid JSON", "Failed to parse request body");
  }
  const { command, parameters, timeout = 60_000 } = isRecord(body) ? body : ({} as never);
  if (typeof command !== "string") return bareError(400, "Invalid Request", "Command name is required");
  if (typeof timeout !== "number" || timeout !== (timeout | 0) || timeout <= 0) {
    return bareError(400, "Invalid Request", "Timeout must be a positive number");
  }
  return { command, parameters: isRecord(parameters) ? parameters : {}, timeout };
}

export function checkParameters(
  tool: SimulatedTool,
  parameters: Record<string, unknown>,
): HttpAnswer | undefined {
  const { properties = {}, required = [] } = (tool.inputSchema ?? {}) as {
    properties?: object;
    required?: string[];
  };
  const unknown = Object.keys(parameters).find((key) => !(key in properties) && key !== "token");
  if (unknown) {
    const extras = { errorCode: "INVALID_COMMAND_ARGS" };
    return commandError(
      400,
      "Invalid Command Arguments",
      `${tool.name} has no parameter '${unknown}'.`,
      extras,
    );
  }
  const missing = required.find((key) => (parameters[key] ?? "") === "");
  if (!missing) return undefined;
  return commandError(
    400,
    "Parameter Validation Failed",
    `Required parameter '${missing}' is missing or empty`,
  );
}

export function toEntry(tool: SimulatedTool, isFull: boolean): object {
  const { name: command, description = "", inputSchema, mainThreadRequired = true } = tool;
  const [name, group = "global"] = command.split(" ").reverse();
  const compact = { command, name, group, description, tags: [], package: "Unity.Pipeline.Editor" };
  const schema = JSON.stringify({
    $schema: "http://json-schema.org/draft-07/schema#",
    type: "object",
    properties: {},
    ...inputSchema,
    additionalProperties: false,
    "x-command-metadata": { mainThreadRequired, methodName: name },
  });
  return isFull ? { ...compact, mainThreadRequired, schema } : compact;
}
