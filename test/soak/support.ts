import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import process from "node:process";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import {
  Client as NextClient,
  StreamableHTTPClientTransport as NextHttp,
} from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { STATELESS } from "../mcp/support.ts";
import { REPO } from "../support/toolbay.ts";
import { Recorder } from "../support/wait.ts";

export const SEED = process.env.SOAK_SEED ?? "1";
export const LINUX = { skip: process.platform !== "linux" && "it reads /proc" };
export const HEAP_CAP_MB = 512;

export function size({ short, full }) {
  return process.env.SOAK === "short" ? short : full;
}

/** Each purpose has a stream of its own, so that the timing of one does not change what another draws. */
export function seeded(purpose) {
  let draws = 0;
  const below = (count) =>
    createHash("sha1").update(`${SEED} ${purpose} ${draws++}`).digest().readUInt32BE() % count;
  return {
    below,
    oneIn: (count) => below(count) === 0,
    pick: (items) => items[below(items.length)],
    /** Gives each of `cards` once, in random order, before it gives any again. */
    *deal(cards) {
      for (;;) for (const left = [...cards]; left.length > 0; ) yield left.splice(below(left.length), 1)[0];
    },
  };
}

export function mib(bytes) {
  return `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}

/** `toolbay serve` on Node, with a cap on its heap and a way to measure it. */
export function spawnHost(project, words = []) {
  const probe = new URL("probe.mjs", import.meta.url).href;
  const flags = ["--expose-gc", `--max-old-space-size=${HEAP_CAP_MB}`, "--import", probe];
  const child = spawn(process.execPath, [...flags, `${REPO}dist/cli.js`, "serve", ...words], {
    cwd: project.root,
    env: project.env,
    stdio: ["pipe", "pipe", "pipe", "ipc"],
  });
  const closed = once(child, "close");
  project.defer(() => child.kill() && closed);
  const log = new Recorder();
  createInterface({ input: child.stderr }).on("line", log.add);
  const measure = async (what) => {
    child.send(what);
    return (await once(child, "message"))[0];
  };
  return { child, log, measure };
}

/** One host on HTTP, with a client of each protocol generation. */
export async function startShared(project) {
  const host = spawnHost(project, ["--http", "0", "--no-auth"]);
  const url = new URL(/http:\S+/.exec(await host.log.line(/^Serving MCP/))[0]);
  const info = { name: "soak", version: "1" };
  const clients = [
    new Client(info),
    new NextClient(info, { versionNegotiation: { mode: { pin: STATELESS } } }),
  ];
  project.defer(() => Promise.all(clients.map((client) => client.close())));
  await Promise.all([
    clients[0].connect(new StreamableHTTPClientTransport(url)),
    clients[1].connect(new NextHttp(url)),
  ]);
  return { ...host, url, clients };
}

/** Repeats each job until `stop`, which gives the number of runs. `check` and `stop` throw the first failure. */
export function keepRunning(jobs, pauseMs) {
  const failures = [];
  let isRunning = true;
  let runs = 0;
  const loops = jobs.map(async (job) => {
    for (; isRunning && failures.length === 0; runs++) {
      await job().catch((error) => failures.push(error));
      await delay(pauseMs);
    }
  });
  const check = () => {
    if (failures.length > 0) throw failures[0];
  };
  return {
    check,
    async stop() {
      isRunning = false;
      await Promise.all(loops);
      check();
      return runs;
    },
  };
}

/** Saves as editors do that write beside the file and rename over it. */
export function saveByRename(project, file, text) {
  project.write(`${file}~`, text);
  project.rename(`${file}~`, file);
}

/** Undefined once the process or descriptor has gone. */
function fromProc(read, path) {
  try {
    return read(`/proc/${path}`, "utf8");
  } catch {
    return undefined;
  }
}

export function isEsbuild(pid) {
  return fromProc(readFileSync, `${pid}/comm`) === "esbuild\n";
}

/** Finds also those whose parent has died. */
export function processesIn(folder) {
  return readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid && fromProc(readlinkSync, `${pid}/cwd`) === folder);
}

export function handlesOf(pid) {
  const descriptors = readdirSync(`/proc/${pid}/fd`);
  const info = descriptors.map((fd) => fromProc(readFileSync, `${pid}/fdinfo/${fd}`)).join("");
  return { descriptors: descriptors.length, watches: info.match(/^inotify wd/gm)?.length ?? 0 };
}
