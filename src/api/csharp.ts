import type { CSharp } from "./editor.ts";

export function csharp(strings: TemplateStringsArray, ...values: unknown[]): CSharp {
  return { code: String.raw(strings, ...values.map((value) => JSON.stringify(value))) };
}
