import {
  findNodeAtLocation,
  getNodeValue,
  type JSONPath,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { lineAndColumn, type SourceLocation, ToolbayError } from "../api/fault.ts";

export interface JsonFile {
  value: Record<string, unknown>;
  /** Where a key stands, if this file has it. */
  locate(path: JSONPath): SourceLocation | undefined;
}

/** Parses a JSON object that may have comments and trailing commas. Throws `CONFIG_INVALID`. */
export function parseJsonFile(file: string, text: string): JsonFile {
  const at = (offset: number): SourceLocation => {
    const [line, column] = lineAndColumn(text, offset);
    return { file, line, column };
  };
  const invalid = (offset: number, message: string, hint: string): ToolbayError =>
    new ToolbayError({ code: "CONFIG_INVALID", message, hint, location: at(offset) });

  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const problem = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&");
    const hint =
      "Write JSON with double quotes, and / or \\\\ in paths. Comments and trailing commas are fine.";
    throw invalid(errors[0].offset, `Invalid JSON: ${problem.toLowerCase()}`, hint);
  }
  if (tree && tree.type !== "object") throw invalid(0, "Expected an object", "Start the file with {.");
  const repeat = tree && findRepeatedKey(tree);
  if (repeat) throw invalid(repeat.offset, `The key "${repeat.value}" stands twice`, "Merge the two.");

  return {
    value: tree ? getNodeValue(tree) : {},
    locate(path) {
      const node = tree && findNodeAtLocation(tree, path);
      return node && at((node.parent?.type === "property" ? node.parent : node).offset);
    },
  };
}

/** JSON would keep the later one in silence, which could switch a disabled plugin back on. */
function findRepeatedKey(node: Node): Node | undefined {
  const seen = new Set<unknown>();
  for (const child of node.children ?? []) {
    const name = child.type === "property" ? child.children?.[0] : undefined;
    if (name && seen.has(name.value)) return name;
    seen.add(name?.value);
    const nested = findRepeatedKey(child);
    if (nested) return nested;
  }
  return undefined;
}
