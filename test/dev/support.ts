import { createInterface } from "node:readline";
import { makeProject } from "../support/project.ts";
import { spawnCli } from "../support/toolbay.ts";
import { Recorder } from "../support/wait.ts";

/** `toolbay dev` in this project. `lines` is its output. */
export async function runDev(project, words) {
  const child = spawnCli(project, ["dev", ...words], { env: { ...project.env, TOOLBAY_TOKEN: "" } });
  const lines = new Recorder();
  for (const input of [child.stdout, child.stderr]) createInterface({ input }).on("line", lines.add);
  const pageUrl = new URL((await lines.line(/^ {2}Page /)).trim().split(/ +/)[1]);
  return {
    ...project,
    child,
    lines,
    pageUrl,
    /** Saves a file, and gives the first later line that matches. */
    save(file, contents, pattern) {
      const from = lines.items.length;
      project.write(file, contents);
      return lines.line(pattern, from);
    },
    /** A request as the page makes it. */
    request: (path, init = {}) =>
      fetch(new URL(path, pageUrl), {
        ...init,
        headers: { authorization: `Bearer ${pageUrl.searchParams.get("token")}`, ...init.headers },
      }),
  };
}

/** `toolbay dev` in a new project, on a free port. */
export function startDev(t, files, ...words) {
  return runDev(makeProject(t, files, "내 game"), ["--http", "0", ...words]);
}

/** Calls a tool as the page does, and gives the call's record. */
export async function callFromPage(dev, name, args = {}) {
  const response = await dev.request("/call", { method: "POST", body: JSON.stringify({ name, args }) });
  return JSON.parse((await response.text()).trim().split("\n").at(-1)).call;
}
