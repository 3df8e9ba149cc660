import { ToolbayError } from "../../api/fault.ts";
import { BODY_START, type Program, withoutSpace } from "./program.ts";

/** The bridge ends a line with `(Line: 3)`, Pipeline starts it with `line 3, col 0:`, a compiler has `(3,1):`. */
const PLACES = [
  /\s*\(Line:? (\d+)\)\s*$/i,
  /^.*?\bline:? (\d+)(?:, col(?:umn)? \d+)?\)?:?/i,
  /^.*?\((\d+),\d+\):?/,
];
const EXCERPT_LENGTH = 160;

/** Restates the compiler's complaints about `compiled`, the source that it saw, by the author's own lines. */
export function compilationError(logs: string, compiled: string, program: Program): ToolbayError {
  const complaints = logs.split(/\r?\n/).flatMap((entry) => {
    const place = PLACES.map((pattern) => pattern.exec(entry)).find(Boolean);
    if (!place || /\bwarning CS\d/i.test(entry)) return [];
    const text = entry.replace(place[0], "").replace(/^[\s-]*(error:?\s+)*/i, "");
    const index = authorsLine(Number(place[1]) - 1, compiled.split(/\r?\n/), program);
    if (index === undefined) return [text];
    return [`line ${index + 1}: ${text}\n    ${program.lines[index]?.trim().slice(0, EXCERPT_LENGTH)}`];
  });
  return new ToolbayError({
    code: "COMPILATION_FAILED",
    message: `The C# did not compile:\n${[...new Set(complaints)].join("\n") || logs}`,
    hint: "Nothing ran. Lines count from the start of the C# that was given to evaluate.",
  });
}

/**
 * The bridge lays the source out anew and may add a missing token, so its line numbers mean nothing to the
 * author. What survives is the order of the characters that are not white space.
 */
function authorsLine(index: number, compiled: string[], { statements, usings }: Program): number | undefined {
  const line = withoutSpace(compiled[index] ?? "");
  for (const [using, usingIndex] of usings) if (withoutSpace(using) === line) return usingIndex;

  const opening = withoutSpace(BODY_START);
  const start = withoutSpace(compiled.join("")).indexOf(opening) + opening.length;
  const before = withoutSpace(compiled.slice(0, index).join(""));
  if (start < opening.length || before.length + line.length <= start) return undefined;

  const written = statements.map(withoutSpace);
  const whole = written.join("");
  let matched = 0;
  for (const unit of before.slice(start).split("")) if (unit === whole[matched]) matched++;

  let end = 0;
  for (const [lineIndex, { length }] of written.entries()) {
    end += length;
    if (end > matched) return lineIndex;
  }
  // An unclosed bracket or a missing semicolon is noticed only in the code that follows the author's.
  return Math.max(written.findLastIndex(Boolean), 0);
}
