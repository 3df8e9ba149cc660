// No editor call here: with compile errors at start-up, Unity's bridge may never come up. Its log is there.
import { createReadStream, existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { defineTool, ToolbayError } from "toolbay";
import * as v from "valibot";

const ERROR = /^(?:(?<file>.+?)\((?<line>\d+),(?<column>\d+)\): )?error (?<code>[A-Z]+\d+): (?<message>.*)$/;
const BUILD_END = /^\*\*\* Tundra build (success|failed)/;
/** The second is how Unity 2020 and earlier begin. */
const BUILD_START =
  /\[ScriptCompilation\] Requested script compilation|^- Starting script compilation|bee_backend/;
const PROJECT = /^Successfully changed project path to: (.+)$/;

type CompileError = { file?: string; line?: number; column?: number; code?: string; message?: string };

export const readCompileErrors = defineTool({
  name: "read_compile_errors",
  description:
    "Reads the errors of Unity's latest C# compilation from Editor.log. Works while the bridge is down.",
  groups: ["unity"],
  annotations: { readOnlyHint: true },
  input: v.object({
    logFile: v.optional(v.pipe(v.string(), v.description("The log, if Unity was started with -logFile."))),
  }),

  async run({ logFile }, ctx) {
    const { projectPath } = await ctx.editor.status();
    // Recent versions of Unity log inside the project. Earlier ones share one file among all projects.
    const places = logFile
      ? [resolve(projectPath, logFile)]
      : [join(projectPath, "Logs", "Editor.log"), sharedLog()];
    const found = places.filter(existsSync).sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
    for (const file of found) {
      const { project, errors } = await readLog(file);
      if (file === sharedLog() && project && !isSameFolder(project, projectPath)) continue;
      return { logFile: file, writtenAt: statSync(file).mtime.toISOString(), count: errors.length, errors };
    }
    throw new ToolbayError({
      code: "NOT_FOUND",
      message: `There is no Editor.log of this project at ${places.join(" or ")}`,
      hint: "Open the project in Unity, or give logFile.",
    });
  },
});

async function readLog(file: string): Promise<{ project?: string; errors: CompileError[] }> {
  let project: string | undefined;
  // By their text, since Unity prints each error several times.
  let finished = new Map<string, CompileError>();
  let running: typeof finished | undefined;
  for await (const raw of createInterface({ input: createReadStream(file), crlfDelay: Infinity })) {
    const text = raw.trim();
    project = PROJECT.exec(text)?.[1] ?? project;
    const error = ERROR.exec(text)?.groups;
    if (error) {
      const { file, line, column, code, message } = error;
      const place = file && { file: file.replaceAll("\\", "/"), line: Number(line), column: Number(column) };
      (running ?? finished).set(text, { ...place, code, message });
    } else if (BUILD_START.test(text)) running = new Map();
    else if (BUILD_END.test(text)) {
      finished = text.includes("success") ? new Map() : (running ?? finished);
      running = undefined;
    }
  }
  // A compilation that has only just begun has not shown that the errors are gone.
  return { project, errors: [...(running?.size ? running : finished).values()] };
}

function sharedLog(): string {
  if (process.platform === "win32")
    return join(process.env.LOCALAPPDATA ?? "", "Unity", "Editor", "Editor.log");
  const folder = process.platform === "darwin" ? "Library/Logs/Unity" : ".config/unity3d";
  return join(homedir(), folder, "Editor.log");
}

function isSameFolder(one: string, other: string): boolean {
  return existsSync(one) && realpathSync.native(one) === realpathSync.native(other);
}
