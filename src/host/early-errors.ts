/** Errors that are thrown before any of a bundle's code runs, and so have no stack to go by. */
import { lineAndColumn } from "../api/fault.ts";
import type { BundlePosition } from "../plugin-process/messages.ts";

export function findEarlyError(code: string, message: string): BundlePosition | undefined {
  const index = findMissingExport(code, message) ?? findInvalidPattern(code, message);
  return index === undefined ? undefined : lineAndColumn(code, index);
}

function findMissingExport(code: string, message: string): number | undefined {
  const [, from, name] = /module '(.*)' does not provide an export named '(.*)'/.exec(message) ?? [];
  if (name === undefined) return undefined;
  for (const { 1: clause = "", 2: specifier, index } of code.matchAll(/\bimport\b([^"';]*)from"([^"]*)"/g)) {
    const names = clause.match(/(?<=[{,])[^ ,{}]+/g) ?? [];
    const isNamed = names.some((each) => each === name) || (name === "default" && clause.startsWith(" "));
    if (specifier === from && isNamed) return index;
  }
  return undefined;
}

/** esbuild passes a regular expression on unchecked. */
function findInvalidPattern(code: string, message: string): number | undefined {
  const [, literal] = /Invalid regular expression: (\/.*\/)[a-z]*: /.exec(message) ?? [];
  return literal !== undefined && code.includes(literal) ? code.indexOf(literal) : undefined;
}
