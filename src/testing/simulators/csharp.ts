/** Unity's two tools that run C#. Compiling is left to the test. */
import { Buffer } from "node:buffer";
import { messageOf } from "../../api/fault.ts";
import { type SimulatedTool, toJson } from "./editor.ts";

export interface CSharpRun {
  /** Lines count from 1 in the source that `runCSharp` was given. */
  errors?: { line: number; id: string; message: string }[];
  /** What a script returned, or what a command file logged through its `ExecutionResult`. */
  output?: string;
  /** What went to Unity's console meanwhile. */
  console?: { type: "Warning" | "Error"; message: string }[];
}

export interface CSharpOptions {
  /** Stands in for running C#: gets the source that `ctx.editor.evaluate` sent, and gives its value. */
  evaluate?(source: string): unknown;
  /** For a real compiler, in place of `evaluate`. Only the bridge sends a whole file. */
  runCSharp?(source: string, form: "file" | "script"): CSharpRun | Promise<CSharpRun>;
}

const FORBIDDEN = /^\s*using System\.(Net|Diagnostics|Runtime\.InteropServices|Reflection)\b/m;

async function run(options: CSharpOptions, source: string, form: "file" | "script"): Promise<CSharpRun> {
  if (options.runCSharp) return options.runCSharp(source, form);
  let outcome: object;
  try {
    if (!options.evaluate) throw new Error("This simulator was given no `evaluate` option");
    outcome = { value: (await options.evaluate(source)) ?? null };
  } catch (error) {
    outcome = { thrown: messageOf(error) };
  }
  const marker = [...source.matchAll(/"(toolbay-[\w-]+):"/g)].at(-1)?.[1];
  return { output: `${marker}:${Buffer.from(toJson(outcome)).toString("base64")}:end` };
}

export function runCommandTool(options: CSharpOptions): SimulatedTool {
  const failure = (error: string, data?: object): object => ({ success: false, code: error, error, data });
  return {
    name: "Unity_RunCommand",
    description: "Compiles and runs a C# file",
    inputSchema: {
      type: "object",
      properties: { Code: { type: "string" }, Title: { type: "string" } },
      required: ["Code"],
    },
    async run({ Code: code }) {
      if (typeof code !== "string" || !code.trim()) return failure("CODE_REQUIRED: no code was given");
      if (FORBIDDEN.test(code))
        return failure("UNEXPECTED_ERROR: Script uses one or more unauthorized namespaces");
      const localFixedCode = rewrite(code);
      const { errors = [], output, console = [] } = await run(options, localFixedCode, "file");
      if (errors.length > 0) {
        const lines = errors.map(
          ({ line, id, message }) => `- Error Error ${id}: ${message} (Line: ${line})\n`,
        );
        return failure("COMPILATION_FAILED: the code has errors", {
          compilationLogs: lines.join(""),
          localFixedCode,
        });
      }
      const entries = console.map(({ type, message }) => `[${type}] ${message}`);
      const executionLogs = [...entries, ...(output ? [`[Log] ${output}`] : [])].join("\n");
      if (entries.length > 0)
        return failure(`UNEXPECTED_ERROR: Command was executed partially:\n${executionLogs}`);
      const data = { isCompilationSuccessful: true, isExecutionSuccessful: true, executionId: 1 };
      const message = "Command executed successfully.";
      return {
        success: true,
        message,
        data: { ...data, compilationLogs: "", executionLogs, localFixedCode },
      };
    },
  };
}

/** Unity moves the types into a namespace of its own and lays the file out anew, so line numbers shift. */
function rewrite(code: string): string {
  const start = code.search(/^internal class/m);
  const types = code
    .slice(start)
    .replace(/(?<=;)\n\n+/g, "\n")
    .replace(/ \{$/gm, "\n{");
  return `${code.slice(0, start)}\nnamespace Unity.AI.Assistant.Agent.Dynamic.Extension.Editor\n{\n${types}\n}`;
}

export function scriptEvalTool(options: CSharpOptions): SimulatedTool {
  return {
    name: "script eval",
    description: "Evaluates a C# script",
    inputSchema: { type: "object", properties: { code: { type: "string" }, timeout: { type: "integer" } } },
    async run({ code }) {
      const { errors = [], output } = await run(options, `${code}`, "script");
      if (errors.length === 0) return output;
      const lines = errors.map(({ line, id, message }) => `line ${line}, col 0: error ${id}: ${message}`);
      throw new Error(
        [`COMPILATION_ERROR: Compilation Failed: ${errors.length} error(s)`, ...lines].join("\n"),
      );
    },
  };
}
