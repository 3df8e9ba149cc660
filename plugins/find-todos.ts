import { spawnSync } from "node:child_process";
import { defineTool } from "toolbay";
import * as v from "valibot";

const todo = v.object({ file: v.string(), line: v.number(), text: v.string() });

export const findTodos = defineTool({
  name: "find_todos",
  title: "Find TODO comments",
  description: "List the TODO and FIXME comments in the files that git does not ignore.",
  groups: ["project"],
  annotations: { readOnlyHint: true },
  input: v.object({
    path: v.optional(v.pipe(v.string(), v.description("A folder or file in the project")), "."),
    limit: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1)), 50),
  }),
  output: v.object({ total: v.number(), todos: v.array(todo) }),
  run({ path, limit }) {
    const flags = ["--untracked", "--line-number", "--null", "--word-regexp", "--no-color", "-I", "-E"];
    const git = spawnSync("git", ["grep", ...flags, "TODO|FIXME", "--", path], {
      encoding: "utf8",
      maxBuffer: 2 ** 28,
    });
    // git grep exits with 1 when nothing matches.
    if (git.status !== 0 && git.status !== 1) throw git.error ?? new Error(git.stderr.trim());
    const todos = Array.from(
      git.stdout.matchAll(/([^\0]+)\0(\d+)\0([^\n]*)\n/g),
      ([, file = "", line, text = ""]) => ({
        file,
        line: Number(line),
        text: text.trim().slice(0, 200),
      }),
    );
    return { total: todos.length, todos: todos.slice(0, limit) };
  },
});
