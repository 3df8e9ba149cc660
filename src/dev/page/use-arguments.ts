import { useMemo, useState } from "preact/hooks";
import { messageOf } from "../../api/fault.ts";
import { isRecord, type JsonSchema } from "../../api/schema.ts";
import { type Field, fieldOf, parseJson, read } from "./fields.ts";

/** What the user has entered for one tool. */
interface Input {
  view: "form" | "json";
  draft?: unknown;
  /** The text of the JSON view, from when it is edited until the form is. */
  json?: string;
}

export interface Arguments {
  input: Input;
  setInput(input: Input): void;
  /** Takes the text of the JSON view. */
  setJson(json: string): void;
  /** Takes those of an earlier call, in the JSON view if the form would change them. */
  reuse(args: unknown): void;
  field: Field;
  json: string;
  /** What a run would send, unless there is an `error`. */
  value: unknown;
  error: string | undefined;
}

/** A tool's arguments. They are kept for as long as the tab is, whatever becomes of the tool. */
export function useArguments(name: string, schema: JsonSchema | undefined): Arguments {
  const key = `input ${name}`;
  const [input, show] = useState<Input>(() => JSON.parse(sessionStorage.getItem(key) ?? '{"view":"form"}'));
  const setInput = (next: Input): void => {
    show(next);
    try {
      sessionStorage.setItem(key, JSON.stringify(next));
    } catch {
      // Too large to store, but it can still be sent.
      sessionStorage.removeItem(key);
    }
  };
  const field = useMemo(() => fieldOf(schema), [schema]);

  const errors: string[] = [];
  const fromForm = field.kind === "object" ? read(field, input.draft, errors) : {};
  const json = input.json ?? JSON.stringify(fromForm, undefined, 2);
  const isJson = input.view === "json" && (input.json !== undefined || errors.length === 0);
  const { value, error } = isJson ? parseArguments(json) : { value: fromForm, error: errors[0] };
  const setJson = (text: string): void =>
    setInput({ view: input.view, json: text, draft: parseArguments(text).value ?? input.draft });
  const reuse = (given: unknown): void => {
    const draft = given ?? {};
    const fitsForm = field.kind === "object" && isSame(read(field, draft), draft);
    setInput({ view: fitsForm ? input.view : "json", draft, json: JSON.stringify(draft, undefined, 2) });
  };
  return { input, setInput, setJson, reuse, field, json, value, error };
}

/** Whether two JSON values are equal, in whatever order their keys are. */
function isSame(one: unknown, other: unknown): boolean {
  const sorted = (value: unknown): string =>
    JSON.stringify(value, (_key, part) =>
      isRecord(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part,
    );
  return sorted(one) === sorted(other);
}

function parseArguments(json: string): { value?: unknown; error?: string } {
  try {
    const value = parseJson(json);
    return isRecord(value) ? { value } : { error: "The arguments have to be a JSON object." };
  } catch (error) {
    return { error: messageOf(error) };
  }
}
