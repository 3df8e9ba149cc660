import leven from "leven";
import { clip } from "../api/fault.ts";
import { isRecord } from "../api/schema.ts";

/** One thing that was asked of the editor: a tool by the editor's own name, or C# to evaluate. */
export type EditorRequest = { tool: string; args: Record<string, unknown> } | { csharp: string };

const MAX_SHOWN_LINES = 20;
const MAX_SHOWN_WIDTH = 200;

/** A heading and then the details, the same whatever the order of keys or the kind of line end. */
function linesOf(request: EditorRequest): string[] {
  if ("csharp" in request) return ["evaluate", ...request.csharp.split(/\r?\n/)];
  return [`call ${JSON.stringify(request.tool)}`, ...fieldsOf(request.args, "args")];
}

function fieldsOf(value: unknown, path: string): string[] {
  const members = isRecord(value) ? Object.keys(value).sort() : [];
  if (!isRecord(value) || members.length === 0) return [`${path} = ${JSON.stringify(value)}`];
  const step = (key: string): string => (/^\w+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`);
  return members.flatMap((key) => fieldsOf(value[key], path + step(key)));
}

/** Equal for requests that the editor could not tell apart. */
export function keyOfRequest(request: EditorRequest): string {
  return linesOf(request).join("\n");
}

export function describeRequest(request: EditorRequest): string {
  const [heading = "", ...details] = linesOf(request);
  return [heading, ...excerpt(" ", details)].join("\n");
}

/** The candidate most like `request`, as the lines in which the two differ. */
export function describeNearest(request: EditorRequest, candidates: EditorRequest[]): string | undefined {
  const asked = linesOf(request);
  const without = (lines: string[], others: string[]): string[] => {
    const known = new Set(others);
    return lines.filter((line) => !known.has(line));
  };
  const [nearest] = candidates
    .map(linesOf)
    .map((lines) => ({ lines, missing: without(lines, asked), extra: without(asked, lines) }))
    .map((each) => ({
      ...each,
      headingDistance: leven(each.lines[0] ?? "", asked[0] ?? ""),
      distance: leven(clip(each.missing.join(), 2000), clip(each.extra.join(), 2000)),
    }))
    .sort((a, b) => a.headingDistance - b.headingDistance || a.distance - b.distance);
  if (!nearest) return undefined;
  const changes = [...excerpt("-", nearest.missing), ...excerpt("+", nearest.extra)];
  const difference = changes.length > 0 ? changes : ["  The same lines, in another order or number."];
  return [`The nearest is ${nearest.lines[0]} (- recorded, + asked):`, ...difference].join("\n");
}

function excerpt(mark: string, lines: string[]): string[] {
  const shown = lines.slice(0, MAX_SHOWN_LINES).map((line) => `${mark} ${clip(line, MAX_SHOWN_WIDTH)}`);
  const rest = lines.length - shown.length;
  return rest > 0 ? [...shown, `${mark} … and ${rest} more lines`] : shown;
}
