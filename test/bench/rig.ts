import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { makeProject } from "../support/project.ts";
import { toolNames } from "./workloads.ts";

/** Between tries, so that asking does not slow the reload that it waits for. */
export const POLL_MS = 5;
const PATIENCE_MS = 60_000;
const SMALL = { text: "ping", times: 2 };

/** One subject with one workload, in a temporary project. Every answer that it gives is checked here. */
export class Rig {
  #names;
  #project;
  #client;
  #version = "v";
  #stops = [];
  #removals = [];

  constructor(subject, workload) {
    this.subject = subject;
    this.workload = workload;
    this.#names = [...toolNames(workload.count), ...(workload.editorTools ?? [])];
  }

  get isRunning() {
    return this.#client !== undefined;
  }

  get pid() {
    return this.#client.pid;
  }

  async create() {
    const { subject, workload } = this;
    const files = { ...subject.files(workload), ...subject.edit?.(workload, this.#version) };
    this.#project = makeProject({ after: (removal) => this.#removals.push(removal) }, files);
    this.#project.link("node_modules", subject.packages, "junction");
    await workload.surround?.(this.#project);
  }

  /** Starts the subject, and waits for a list that has every tool. */
  async start() {
    this.#client = await this.subject.via(this.subject, this.#project, (stop) => this.#stops.push(stop));
    await poll("a whole list", async () => this.#isWhole(await this.#client.list()));
  }

  async list() {
    const tools = await this.#client.list();
    assert.ok(this.#isWhole(tools), "The list lacks tools");
    return tools;
  }

  async call(args = SMALL) {
    const answer = await this.#answer(args);
    if (answer !== expected(this.#version, args)) throw new Error(`Wrong answer: ${answer.slice(0, 500)}`);
  }

  /** Saves a new version. */
  write() {
    // Python takes a file of the same size and second for the one that it has compiled.
    this.#version += "v";
    for (const [file, text] of Object.entries(this.subject.edit(this.workload, this.#version))) {
      this.#project.write(file, text);
    }
  }

  /** Calls until what was written answers. Until then, only the version before it may. */
  async callNewVersion() {
    if (!this.subject.lags) return await this.call();
    const stale = expected(this.#version.slice(1), SMALL);
    await poll("the new answer", async () => {
      const answer = await this.#answer(SMALL);
      if (answer !== stale) assert.equal(answer, expected(this.#version, SMALL));
      return answer !== stale;
    });
  }

  /** For a workload whose descriptions end in the version. */
  async listNewVersion() {
    const current = (await this.list()).filter(({ description }) =>
      description.endsWith(` ${this.#version}`),
    );
    assert.equal(current.length, this.workload.count, "The list is stale");
  }

  async stop() {
    this.#client = undefined;
    for (const stop of this.#stops.splice(0)) await stop();
  }

  async remove() {
    await this.stop();
    for (const removal of this.#removals.splice(0)) await removal();
  }

  async #answer(args) {
    const { ask = (client) => client.call(this.#names[0], args) } = this.workload;
    const { content, isError } = await ask(this.#client, args);
    if (isError || content.length !== 1) throw new Error(JSON.stringify(content).slice(0, 1000));
    return content[0].text;
  }

  #isWhole(tools) {
    const listed = new Set(tools.map(({ name }) => name));
    return this.#names.every((name) => listed.has(name));
  }
}

/** What every subject's tools are written to answer. */
function expected(version, { text, times }) {
  return `${version} ${text.length} ${text.repeat(times)}`;
}

async function poll(what, isThere) {
  for (const end = Date.now() + PATIENCE_MS; !(await isThere()); await delay(POLL_MS)) {
    if (Date.now() > end) throw new Error(`Gave up on ${what}`);
  }
}
