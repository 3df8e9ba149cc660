import { asResult, content, image, type ToolResult } from "../api/content.ts";
import { ToolbayError } from "../api/fault.ts";
import { isRecord, type JsonSchema } from "../api/schema.ts";
import type { Reply } from "./adapter.ts";
import { loadCheck } from "./schema-check.ts";

/** Unity reports a tool's failure inside a successful reply, on both of its protocols. */
export function toReply(value: unknown): Reply {
  if (!isRecord(value) || value.success !== false) return { value };
  const { success, error, code, message, errorDetails, ...rest } = value;
  const texts = new Set(
    [code, error, message, errorDetails].filter((text) => text !== undefined && text !== null),
  );
  const words = [...texts].map((text) => (typeof text === "string" ? text : JSON.stringify(text)));
  return {
    error: words.join(": ") || "no reason given",
    value: Object.keys(rest).length > 0 ? rest : undefined,
  };
}

export function toValue(name: string, { value, error }: Reply): unknown {
  if (error === undefined) return value;
  const details = value === undefined || value === null ? "" : `\n${JSON.stringify(value)}`;
  throw new ToolbayError({ code: "EDITOR_CALL_FAILED", message: `"${name}" failed: ${error}${details}` });
}

export async function toResult(name: string, reply: Reply, outputSchema?: JsonSchema): Promise<ToolResult> {
  if (reply.result) return asResult(reply.result);
  const [value, ...images] = splitImage(toValue(name, reply));
  const result = content(value ?? null, ...images);
  if (!outputSchema) return result;

  const structuredContent = await fitTo(outputSchema, value);
  if (structuredContent) return asResult({ ...result, structuredContent });
  // Clients throw away a success that breaks its schema, and the caller would then repeat the command.
  const notice = `"${name}" ran and succeeded, but this result does not fit the editor's own output schema.`;
  return asResult({ ...content(result, notice), isError: true });
}

/** A capture's picture apart from the rest: the bridge has it in `data`, and Pipeline at the top. */
function splitImage(value: unknown): [rest: unknown, picture?: ToolResult] {
  if (!isRecord(value)) return [value];
  if (isRecord(value.data) && typeof value.data.image_content === "string" && value.data.image_content) {
    const { image_content, ...data } = value.data;
    const format = isRecord(data.metadata) ? data.metadata.format : undefined;
    return [{ ...value, data }, image(image_content, mimeTypeOf(format))];
  }
  const { base64, ...rest } = value;
  const isCapture = typeof base64 === "string" && base64 !== "" && /^(png|jpe?g)$/i.test(`${value.encoding}`);
  return isCapture ? [rest, image(base64, mimeTypeOf(value.encoding))] : [value];
}

function mimeTypeOf(format: unknown): string {
  return /jpe?g/i.test(`${format}`) ? "image/jpeg" : "image/png";
}

async function fitTo(schema: JsonSchema, value: unknown): Promise<Record<string, unknown> | undefined> {
  if (!isRecord(value)) return undefined;
  const check = await loadCheck();
  if (check(schema, value).length === 0) return value;
  const withoutNulls = JSON.parse(JSON.stringify(value, (_key, member) => member ?? undefined));
  return check(schema, withoutNulls).length === 0 ? withoutNulls : undefined;
}
