/**
 * Node's module loader takes longer over a small bundle than all else in its load. One that imports only what
 * toolbay and Node provide, as most do, can run as a function that is handed those imports.
 */
import { BUNDLE_NAME, providedBeside } from "./messages.ts";

// As esbuild prints them, at the very start and the very end, where they cannot be part of a string.
const IMPORT = /import([ {*][\w$ ,{}*]*)from"([^"]*)";/gy;
const EXPORTS = /export\{([\w$ ,]*)\};\n$/;
const BINDING = /(\*|[\w$]+)(?: ?as ([\w$]+))?/g;

/** In code that this evaluates, `import()` resolves as it does in a bundle that is a module. */
const EVALUATOR = "data:text/javascript,export default (code) => (0, eval)(code)";

export const PROVIDED = providedBeside(import.meta.url);

type Namespace = Record<string, unknown>;
type Compiled = (...imported: unknown[]) => Promise<[exports: object, scope: unknown]>;

const namespaces = new Map<string, Promise<Namespace>>();
/** A module's variables live for ever. A file handle among them would close if it were collected. */
const scopes: unknown[] = [];

/** Gives a function that runs the bundle and gives its exports. Undefined if only the module loader will do. */
export async function link(code: string): Promise<(() => Promise<object>) | undefined> {
  const imports = [...code.matchAll(IMPORT)];
  const exports = EXPORTS.exec(code);
  if (!exports || !imports.every(([, , url = ""]) => isConstant(url))) return undefined;
  try {
    const imported = await importedValues(imports);
    const start = imports.reduce((length, [statement]) => length + statement.length, 0);
    const opening = `"use strict";(async(${[...imported.keys()]})=>{`;
    // It has to stand where the imports stood, so that each column stays as the source map has it.
    if (opening.length > start) return undefined;
    const members = bindingsIn(exports[1] ?? "").map(([local, name]) => `["${name}"]:${local}`);
    // A closure that may call `eval` holds every variable around it.
    const closing = `return[{${members}},()=>eval("")]})\n//# sourceURL=${BUNDLE_NAME}`;
    const compile = (await namespaceOf(EVALUATOR)).default as (source: string) => Compiled;
    const run = compile(opening.padEnd(start) + code.slice(start, exports.index) + closing);
    return async () => {
      const [exported, scope] = await run(...imported.values());
      scopes.push(scope);
      return exported;
    };
  } catch {
    // It has an import further down, or a fault, which the module loader then reports.
    return undefined;
  }
}

/** Only a real import follows changes to an export. A package can make them, and so can `node:module`. */
function isConstant(url: string): boolean {
  return url.startsWith("node:") ? url !== "node:module" : Object.values(PROVIDED).includes(url);
}

/** By their names in the bundle. */
async function importedValues(imports: RegExpExecArray[]): Promise<Map<string, unknown>> {
  const values = new Map<string, unknown>();
  for (const [, clause = "", url = ""] of imports) {
    const namespace = await namespaceOf(url);
    // Only a default import is set off by a space.
    for (const [name, local] of bindingsIn(clause.replace(/^ /, "default as "))) {
      if (name !== "*" && !(name in namespace)) throw new ReferenceError(name);
      values.set(local, name === "*" ? namespace : namespace[name]);
    }
  }
  return values;
}

/** Even a module that is loaded already is slow to import. */
function namespaceOf(url: string): Promise<Namespace> {
  const namespace = namespaces.get(url) ?? import(url);
  namespaces.set(url, namespace);
  return namespace;
}

/** Both sides of each `a as b`. */
function bindingsIn(list: string): [string, string][] {
  return Array.from(list.matchAll(BINDING), ([, left = "", right = left]) => [left, right]);
}
