/** `ctx.elicit` in the protocol's words. The generations differ only in how a form travels. */
import type { Elicited } from "../api/context.ts";
import { isRecord, type JsonSchema } from "../api/schema.ts";
import { portableSchema } from "../registry/portable-schema.ts";

type FormRequest = { method: "elicitation/create"; params: Record<string, unknown> };

/** A client that names no mode has forms. One that names only `url` has not. */
export function showsForms(capabilities: unknown): boolean {
  const modes = isRecord(capabilities) && capabilities.elicitation;
  return isRecord(modes) && (modes.form !== undefined || modes.url === undefined);
}

export function formRequest({ message, schema }: { message: string; schema: JsonSchema }): FormRequest {
  const { type, properties, required } = portableSchema(schema);
  const requestedSchema = { type, properties, required };
  return { method: "elicitation/create", params: { mode: "form", message, requestedSchema } };
}

export function toElicited(answer: {
  action: Elicited["action"];
  content?: Record<string, unknown>;
}): Elicited {
  const { action, content = {} } = answer;
  return action === "accept" ? { action, content } : { action };
}
