/**
 * The module loader takes longer over a small bundle than all else in its load. One that imports only what
 * toolbay and the runtime provide, as most do, can run as a function that is handed those imports.
 */
import { runInThisContext } from "node:vm";
import { BUNDLE_NAME } from "./messages.ts";

// As esbuild prints them, at the very start and the very end, where they cannot be part of a string.
const IMPORT = /import([ {*][\w$ ,{}*]*)from"([^"]*)";/gy;
const EXPORTS = /export\{([\w$ ,]*)\};\n$/;
const BINDING = /(\*|[\w$]+)(?: ?as ([\w$]+))?/g;
/** A function cannot use `import()`, and neither can code that it makes from text. */
const MAY_IMPORT_LATER = /\bimport[(.]|\b(eval|Function)\b|\.constructor\b/;

export const PROVIDED = {
  toolbay: new URL("api.mjs", import.meta.url).href,
  valibot: new URL("valibot.mjs", import.meta.url).href,
};

const namespaces = new Map<string, Record<string, unknown>>();

/** Gives a function from nothing to the bundle's exports, or undefined if the bundle needs the module loader. */
export async function link(code: string): Promise<(() => Promise<object>) | undefined> {
  const imports = [...code.matchAll(IMPORT)];
  const exports = EXPORTS.exec(code);
  if (!exports || MAY_IMPORT_LATER.test(code) || !imports.every(([, , url = ""]) => isConstant(url))) return;

  // Blanks, and the offset below, keep each line and column as the source map has it.
  const head = imports.map(([statement]) => " ".repeat(statement.length)).join("");
  const body = head + code.slice(head.length, exports.index);
  const members = bindingsIn(exports[1] ?? "").map(([local, name]) => `["${name}"]:${local}`);
  try {
    const given = await importedValues(imports);
    const source = `(async function(${[...given.keys()]}){"use strict";\n${body}return{${members}}})`;
    const run = runInThisContext(source, { filename: BUNDLE_NAME, lineOffset: -1 });
    return () => run(...given.values());
  } catch {
    // It has an import further down, or a fault, which only the module loader reports.
    return undefined;
  }
}

/** A package may assign to what it exports, and only a real import would show that. */
function isConstant(url: string): boolean {
  return url.startsWith("node:") || Object.values(PROVIDED).includes(url);
}

/** By their names in the bundle. */
async function importedValues(imports: RegExpExecArray[]): Promise<Map<string, unknown>> {
  const values = new Map<string, unknown>();
  for (const [, clause = "", url = ""] of imports) {
    const namespace = namespaces.get(url) ?? (await import(url));
    namespaces.set(url, namespace);
    for (const [name, local] of bindingsIn(clause.replace(/^ /, "default as "))) {
      if (name !== "*" && !(name in namespace)) throw new SyntaxError(`${url} does not export ${name}`);
      values.set(local, name === "*" ? namespace : namespace[name]);
    }
  }
  return values;
}

/** Both sides of each `a as b`. */
function bindingsIn(list: string): [string, string][] {
  return Array.from(list.matchAll(BINDING), ([, left = "", right = left]) => [left, right]);
}
