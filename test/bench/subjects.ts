/**
 * A subject is a `command`, reached `via` one of the interfaces, with the `files` of its project and the
 * `packages` that it sees. It has an `edit` if it reloads, `lags` if it may answer from the old code for a
 * while after a save, `isPeer` if it is another project's, `isOneShot` if no process of it outlives its call,
 * and `skips` the measures that do not apply to it.
 */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { DENO, REPO } from "../support/toolbay.ts";
import { asLibrary, fromShell, overHttp, overStdio } from "./interfaces.ts";
import { STATELESS_PROTOCOL } from "./json-rpc.ts";
import { ANSWER, allInOnePlugin, DESCRIPTION, declare, toolNames, ZOD_FIELDS } from "./workloads.ts";

const packages = join(REPO, "node_modules");
const CLI = join(REPO, "dist", "cli.js");

const TOOLBAY = {
  packages,
  files: (workload) => workload.files(),
  edit: (workload, version) => workload.edit(version),
};

/** toolbay's two servers, on the runtime that these words start. */
export function toolbayOn(...runtime) {
  const serve = [...runtime, CLI, "serve"];
  return {
    stdio: { ...TOOLBAY, name: "toolbay stdio", via: overStdio, command: serve },
    http: { ...TOOLBAY, name: "toolbay HTTP", via: overHttp, command: [...serve, "--http", "0"] },
  };
}

/** The same subject with all of its tools in one plugin. */
export function inOneFile(subject) {
  return {
    ...subject,
    name: `${subject.name}, one file`,
    files: () => ({ "config/toolbay.json": {} }),
    edit: ({ count }, version) => ({ "plugins/all.ts": allInOnePlugin(count, version) }),
  };
}

export const { stdio: STDIO, http: HTTP } = toolbayOn(process.execPath);
const DENO_RUN = [DENO, "run", "-A", "--no-config", "--no-lock", "--node-modules-dir=manual"];
const onDeno = toolbayOn(...DENO_RUN);
export const DENO_STDIO = { ...onDeno.stdio, name: "Deno host, stdio" };

export const INTERFACES = [
  { ...STDIO, name: "stdio" },
  { ...STDIO, name: "stdio 2026", protocol: STATELESS_PROTOCOL },
  { ...HTTP, name: "HTTP" },
  { ...HTTP, name: "HTTP 2026", protocol: STATELESS_PROTOCOL },
  { ...TOOLBAY, name: "library", via: asLibrary },
  commandLine("CLI", process.execPath),
  { ...onDeno.stdio, name: "Deno stdio" },
  { ...onDeno.stdio, name: "Deno stdio 2026", protocol: STATELESS_PROTOCOL },
  { ...onDeno.http, name: "Deno HTTP" },
  commandLine("Deno CLI", ...DENO_RUN),
];

function commandLine(name, ...runtime) {
  return {
    ...TOOLBAY,
    name,
    via: fromShell,
    command: [...runtime, CLI],
    isOneShot: true,
    // Each call is a first one and each list a start, and no command reads a resource or gets a prompt.
    skips: (measure, workload) =>
      ["first-call", "burst", "start"].includes(measure.id) || ["resource", "prompt"].includes(workload.id),
  };
}

export const SDK_STDIO = plainSdk("SDK stdio", overStdio, "stdio.mjs");
export const SDK_HTTP = plainSdk("SDK HTTP", overHttp, "http.mjs");

/** It reloads by restarting, so its start is all that is measured. */
export function watchedSdkOn(node) {
  return {
    ...SDK_STDIO,
    name: "SDK, node --watch",
    command: [node, "--watch", "stdio.mjs"],
    isPeer: true,
    skips: (measure) => measure.id !== "start",
  };
}

/** All of its tools are in one JavaScript file, so it has nothing to compile or discover. */
function plainSdk(name, via, main) {
  const register = (tool) => `
  server.registerTool("${tool}", { description: "${DESCRIPTION}", inputSchema: ${ZOD_FIELDS} },
    async ({ text, times }) => ({ content: [{ type: "text", text: ${ANSWER} }] }));`;
  return {
    name,
    via,
    packages,
    command: [process.execPath, main],
    skips: (measure) => ["save", "first-start"].includes(measure.id),
    files: ({ count }) => ({
      [main]: readFileSync(new URL(`plain-sdk/${main}`, import.meta.url)),
      "tools.mjs": `import { z } from "zod";
${declare("v")}
export function addTools(server) {${toolNames(count).map(register).join("")}
}`,
    }),
  };
}
