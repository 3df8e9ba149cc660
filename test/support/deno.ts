import { delimiter, dirname } from "node:path";
import { serveModules } from "./module-server.ts";
import { makeProject, plugin, tool } from "./project.ts";
import { connect, DENO } from "./toolbay.ts";

/** A project that has Deno on PATH, and a module server in place of the public registries. */
export async function denoProject(t, files, name) {
  const project = makeProject(t, {}, name);
  project.env.PATH = dirname(DENO) + delimiter + project.env.PATH;
  const modules = await serveModules(project);
  const contents = typeof files === "function" ? files(modules, project) : files;
  for (const [file, text] of Object.entries(contents ?? {})) project.write(file, text);
  return { ...project, modules };
}

/** The same, with a client. `files` may be a function of the module server and the project. */
export async function startDeno(t, files, name) {
  const project = await denoProject(t, files, name);
  return { ...project, ...(await connect(project)) };
}

/** A plugin with `head` on line 2, and one tool that gives the value of `expression`. */
export function giving(name, expression, head = "") {
  return plugin(`${head}\n${tool(name, `async (args, ctx) => (${expression})`)}`);
}
