import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { type Fault, ToolbayError } from "../api/fault.ts";
import type { Launch } from "./launch.ts";
import { PluginProcess } from "./plugin-process.ts";
import { Reaper } from "./reaper.ts";

/** Starting a process blocks the host for a moment, so it waits until the save has had its answer. */
const REFILL_DELAY_MS = 10;
/** How long extra spares are kept after the last sign that someone is editing. */
const EDITING_MS = 120_000;
const MAX_SHELVES = 4;

interface Shelf {
  launch: Launch;
  spares: PluginProcess[];
  wanted: number;
  /** What `wanted` falls back to when editing stops. */
  standing: number;
  expiry?: NodeJS.Timeout;
}

/** Every process of one host, and the spares that let a reload skip a process's start. */
export class ProcessPool {
  readonly #reaper = new Reaper();
  readonly #processes = new Set<PluginProcess>();
  /** Least recently wanted first. */
  readonly #shelves = new Map<string, Shelf>();
  // Hundreds of starts at once would each miss their deadline.
  readonly #starting = pLimit(availableParallelism() * 2);
  #refill: NodeJS.Timeout | undefined;
  #closed: Fault | undefined;

  /** A process to load a plugin into. The caller kills it. */
  async take(launch: Launch): Promise<PluginProcess> {
    const shelf = this.#shelves.get(launch.key);
    if (shelf) this.#refillSoon();
    const spare = shelf?.spares.shift();
    if (!spare && launch.plain) return await this.take(launch.plain);
    if (!spare) return await this.#starting(() => ready(this.#start(launch)));
    if (spare.fault) return await this.take(launch);
    // Its preloads are the plugin's own imports, so waiting for them is part of the load, which can be given up.
    return launch.plain ? spare : await ready(spare);
  }

  /** Starts a spare now, for a load that is sure to come. */
  startSpare(launch: Launch): void {
    const { spares } = this.#shelve(launch, 0);
    if (spares.length === 0) spares.push(this.#start(launch));
  }

  /** Tells the next spare that a load is on its way. */
  rouse(launch: Launch): void {
    this.#shelves.get(launch.key)?.spares[0]?.channel.notify("rouse", null);
  }

  /** Keeps one spare for as long as the host runs. */
  keepSpare(launch: Launch): void {
    this.#shelve(launch, 1).standing = 1;
  }

  /** Keeps `count` spares for a while. */
  expectReloads(launch: Launch, count: number): void {
    const shelf = this.#shelve(launch, count);
    clearTimeout(shelf.expiry);
    shelf.expiry = setTimeout(() => this.#shrink(shelf), EDITING_MS).unref();
  }

  async close(fault: Fault): Promise<void> {
    this.#closed = fault;
    clearTimeout(this.#refill);
    const processes = [...this.#processes];
    for (const process of processes) process.kill(fault);
    await Promise.all([this.#reaper.close(), ...processes.map((process) => process.exited)]);
  }

  #shelve(launch: Launch, count: number): Shelf {
    const shelf = this.#shelves.get(launch.key) ?? { launch, spares: [], wanted: 0, standing: 0 };
    shelf.wanted = Math.max(shelf.wanted, count);
    this.#shelves.delete(launch.key);
    this.#shelves.set(launch.key, shelf);
    const oldest = [...this.#shelves.values()].find(({ standing }) => standing === 0);
    if (oldest && this.#shelves.size > MAX_SHELVES) this.#shrink(oldest);
    this.#refillSoon();
    return shelf;
  }

  #shrink(shelf: Shelf): void {
    clearTimeout(shelf.expiry);
    shelf.wanted = shelf.standing;
    for (const spare of shelf.spares.splice(shelf.wanted)) spare.kill();
    if (shelf.wanted === 0) this.#shelves.delete(shelf.launch.key);
  }

  #refillSoon(): void {
    if (this.#closed) return;
    this.#refill ??= setTimeout(() => {
      this.#refill = undefined;
      try {
        for (const { launch, spares, wanted } of this.#shelves.values()) {
          while (spares.length < wanted) spares.push(this.#start(launch));
        }
      } catch {
        // Whoever next needs a process meets the same error, and can report it.
      }
    }, REFILL_DELAY_MS).unref();
  }

  #start(launch: Launch): PluginProcess {
    if (this.#closed) throw new ToolbayError(this.#closed);
    const process = new PluginProcess(launch, this.#reaper);
    this.#processes.add(process);
    void process.exited.then(() => this.#processes.delete(process));
    return process;
  }
}

async function ready(process: PluginProcess): Promise<PluginProcess> {
  await process.ready;
  return process;
}
