import { CSharpScanner } from "./csharp-scanner.ts";
import type { CSharp, CSharpValue } from "./editor.ts";
import { ToolbayError } from "./fault.ts";

// A class, not a shape: `{ code: "…" }` among a tool's arguments must never pass for a fragment.
class Fragment implements CSharp {
  readonly code: string;
  constructor(code: string) {
    this.code = code;
  }
}

type Literal = { type: string; text: string };

const NUMBER_SUFFIX = /^[fdm](?!\w)/i;
const ARRAY_DECLARATION = /\[\]\s+\w+\s*=\s*$/;

/**
 * Builds C# for `ctx.editor.evaluate`. Each value becomes a literal, and what this tag made is put in as code.
 * Backslashes belong to the C#, as in `String.raw`. Throws if a value stands inside a string or a comment.
 */
export function csharp(strings: TemplateStringsArray, ...values: (CSharpValue | CSharp)[]): CSharp {
  const parts = strings.raw.map((part) => part.replace(/\\(`|\$\{)/g, "$1"));
  const scanner = new CSharpScanner();
  let code = "";
  const append = (text: string): void => {
    scanner.read(text);
    code += text;
  };

  for (const [index, value] of values.entries()) {
    const [before = "", after = ""] = parts.slice(index);
    append(before);
    if (scanner.place !== "code") {
      refuse(
        `Value ${index + 1} stands inside a C# ${scanner.place}, where it could become code`,
        "A string brings its own quotes. Put the value outside, and join strings with +.",
      );
    }
    if (value instanceof Fragment) append(value.code);
    else if (/[\w@$"]/.test(code.slice(-1)) || (typeof value === "string" && after.startsWith('"'))) {
      refuse(`Value ${index + 1} touches the C# beside it`, "A value is a whole literal: set it apart.");
    } else if (typeof value === "number" && Number.isFinite(value) && NUMBER_SUFFIX.test(after)) {
      append(signed(`${value}${after[0]}`));
      parts[index + 1] = after.slice(1);
    } else if (Array.isArray(value) && value.length === 0 && ARRAY_DECLARATION.test(before)) {
      // An empty array has no type of its own, so it takes the declared one.
      append(/^\s*;/.test(after) ? "{}" : literal(value).text);
    } else append(literal(value).text);
  }
  return new Fragment(code + parts.at(-1));
}

/** Marks text as code, such as an imported `.cs` file. Never give it a tool's arguments. */
csharp.raw = (code: string): CSharp => new Fragment(code);

function literal(value: unknown): Literal {
  if (value === null) return { type: "null", text: "null" };
  if (typeof value === "string") return { type: "string", text: quote(value) };
  if (typeof value === "boolean") return { type: "bool", text: `${value}` };
  if (typeof value === "bigint" || Number.isSafeInteger(value)) return integer(BigInt(value as number));
  if (typeof value === "number") return { type: "double", text: real(value) };
  if (Array.isArray(value)) return array(Array.from(value, literal));
  return refuse(
    `${value === undefined ? "undefined" : `A value of type ${typeof value}`} has no C# literal`,
    "Give a string, number, bigint, boolean, null, or an array of them.",
  );
}

/** Plain ASCII with no quote or brace inside, so that no encoding, line ending or format string alters it. */
function quote(text: string): string {
  const escapeUnit = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `"${text.replace(/[^ -~]|["\\{}]/g, escapeUnit)}"`;
}

function integer(value: bigint): Literal {
  if (BigInt.asIntN(32, value) === value) return { type: "int", text: signed(`${value}`) };
  if (BigInt.asIntN(64, value) === value) return { type: "long", text: signed(`${value}L`) };
  if (BigInt.asUintN(64, value) === value) return { type: "ulong", text: `${value}UL` };
  return refuse(`${value} does not fit in 64 bits`, "Give it as a string.");
}

function real(value: number): string {
  if (Number.isNaN(value)) return "double.NaN";
  if (!Number.isFinite(value)) return `double.${value > 0 ? "Positive" : "Negative"}Infinity`;
  return signed(Number.isInteger(value) ? value.toExponential() : `${value}`);
}

/** In brackets if negative, lest the sign join an operator before it. */
function signed(digits: string): string {
  return digits.startsWith("-") ? `(${digits})` : digits;
}

/** Each list holds the types that its first one takes in without loss. */
const WIDENINGS = [
  ["string", "null"],
  ["long", "int"],
  ["double", "int"],
];

function array(items: Literal[]): Literal {
  const types = [...new Set(items.map((item) => item.type))];
  const [common = "object"] =
    types.length <= 1
      ? types.filter((type) => type !== "null")
      : (WIDENINGS.find((family) => types.every((type) => family.includes(type))) ?? []);
  return { type: `${common}[]`, text: `(new ${common}[] { ${items.map((item) => item.text).join(", ")} })` };
}

function refuse(message: string, hint: string): never {
  throw new ToolbayError({ code: "INVALID_ARGUMENTS", message: `csharp: ${message}`, hint });
}
