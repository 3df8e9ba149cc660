/** Starts the programs under test, weighs them, and makes sure that they end. */
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import process from "node:process";
import { setTimeout as delay } from "node:timers/promises";
import { descendants, isAlive } from "../support/wait.ts";

export const HAS_PROC = process.platform === "linux";
const GRACE_MS = 5000;
const KEPT_OUTPUT = 2000;

const launched = new Set();

export function launch([command, ...args], options) {
  const child = spawn(command, args, options);
  launched.add(child.on("close", () => launched.delete(child)));
  let output = "";
  const keep = (chunk) => {
    output = (output + chunk).slice(-KEPT_OUTPUT);
  };
  child.on("error", keep).stderr.on("data", keep);
  child.stdin.on("error", keep);
  /** Resolves with an error that tells how the program ended, for whoever still expected something of it. */
  const ended = new Promise((resolve) => {
    child.on("close", (code, signal) => resolve(new Error(`It ended with ${signal ?? code}:\n${output}`)));
  });
  return { child, ended, stop: () => stop(child) };
}

export function killLaunched() {
  for (const pid of [...launched].flatMap(({ pid }) => treeOf(pid)))
    if (isAlive(pid)) process.kill(pid, "SIGKILL");
}

function treeOf(pid) {
  return [pid, ...(HAS_PROC ? descendants(pid) : [])];
}

/** Returns once the whole tree has gone, so that none of it takes time from the next sample. */
async function stop(child) {
  if (child.exitCode !== null || child.signalCode !== null) return;
  const tree = treeOf(child.pid);
  child.stdin.end();
  child.kill();
  for (const end = Date.now() + GRACE_MS; Date.now() < end && tree.some(isAlive); ) await delay(5);
  for (const pid of tree.filter(isAlive)) {
    console.error(`Killing process ${pid}, which outstayed ${child.spawnargs.join(" ")}`);
    process.kill(pid, "SIGKILL");
  }
}

/** In MiB. RSS counts a shared page once in each process; PSS divides it among all that map it. */
export function memoryOfTree(pid) {
  const rollups = treeOf(pid).map((member) => readFileSync(`/proc/${member}/smaps_rollup`, "utf8"));
  const total = (field) => rollups.reduce((sum, rollup) => sum + Number(field.exec(rollup)[1]), 0) / 1024;
  return { rss: total(/^Rss:\s+(\d+)/m), pss: total(/^Pss:\s+(\d+)/m) };
}
