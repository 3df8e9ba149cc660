import { randomUUID } from "node:crypto";
import { CSharpScanner } from "../../api/csharp-scanner.ts";
import { JSON_WRITER } from "./json-writer.ts";

/** Pipeline imports these by itself. The bridge is given the same, so that one body compiles on both. */
const IMPORTED = [
  "using System;",
  "using System.Collections.Generic;",
  "using System.Linq;",
  "using System.Threading.Tasks;",
  "using UnityEngine;",
  "using UnityEditor;",
  "using Object = UnityEngine.Object;",
];

/** A directive, as opposed to `using (…)` and `using var x = …`, which are statements. */
const USING = /^\s*using\s+(?:static\s+|\w+\s*=\s*)?[\w.:]+(?:<[\w.:<>[\], ]+>)?\s*;/u;

/** The statement that opens the author's code. It is found again in whatever Unity makes of the source. */
export const BODY_START = "System.Func<object> toolbayBody = () => {";

export interface Program {
  /** The author's lines, as written. */
  lines: string[];
  /** The same lines, with the `using` directives taken out. */
  statements: string[];
  /** Each directive, and the index of its line. */
  usings: Map<string, number>;
  /** What the result comes back between. It is Base64 there, so no value can hold or forge this. */
  marker: string;
}

export function toProgram(body: string): Program {
  const lines = body.replace(/^\uFEFF/, "").split(/\r\n|\r|\n/);
  const usings = new Map<string, number>();
  const scanner = new CSharpScanner();
  const statements = lines.map((line, index) => {
    let rest = line;
    for (let found = USING.exec(rest); found && scanner.place === "code"; found = USING.exec(rest)) {
      usings.set(found[0].trim(), index);
      rest = rest.slice(found[0].length);
    }
    scanner.read(`${rest}\n`);
    return rest;
  });
  return { lines, statements, usings, marker: `toolbay-${randomUUID()}` };
}

/** For Pipeline's `script eval`. */
export function asScript(program: Program): string {
  const imported = IMPORTED.map(withoutSpace);
  const usings = [...program.usings.keys()].filter((using) => !imported.includes(withoutSpace(using)));
  return [...usings, run(program), `return ${markedResult(program)};`].join("\n");
}

/** For the bridge's `Unity_RunCommand`, whose only output is its log. */
export function asCommandFile(program: Program): string {
  // Keyed so that the author's own alias replaces ours.
  const usings = [...IMPORTED, ...program.usings.keys()].map((using) => [
    withoutSpace(using).split("=")[0],
    using,
  ]);
  return [
    ...new Map(usings as [string, string][]).values(),
    "internal class CommandScript : IRunCommand {",
    "public void Execute(ExecutionResult toolbayResult) {",
    run(program),
    `toolbayResult.Log(${markedResult(program)});`,
    "}",
    "}",
  ].join("\n");
}

export function withoutSpace(code: string): string {
  return code.replace(/\s/g, "");
}

function run({ statements }: Program): string {
  return `${BODY_START}
${statements.join("\n")}
return null;
};${JSON_WRITER}
try { toolbayWrite(new { value = toolbayBody() }, 0); }
catch (System.Exception toolbayError) {
  toolbayJson.Length = 0;
  toolbayWrite(new { thrown = toolbayError.ToString() }, 0);
}`;
}

function markedResult({ marker }: Program): string {
  const base64 = "System.Convert.ToBase64String(System.Text.Encoding.UTF8.GetBytes(toolbayJson.ToString()))";
  return `"${marker}:" + ${base64} + ":end"`;
}
