import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { type Fault, ToolbayError } from "../api/fault.ts";
import type { Launch } from "./launch.ts";
import { PluginProcess } from "./plugin-process.ts";
import { Reaper } from "./reaper.ts";

/** Starting a process blocks the host for a moment, so it waits until the save has had its answer. */
const REFILL_DELAY_MS = 10;
const MAX_SHELVES = 4;

/** A reason to hold spares: how many, and for how long after the last sign of it. */
export interface Demand {
  spares: number;
  ms: number;
}

interface Shelf {
  launch: Launch;
  spares: PluginProcess[];
  /** Each with the timer that ends it. */
  demands: Map<Demand, NodeJS.Timeout>;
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
    const { spares } = this.#shelve(launch);
    if (spares.length === 0) spares.push(this.#start(launch));
  }

  /** Tells the next spare that a load is on its way. */
  rouse(launch: Launch): void {
    this.#shelves.get(launch.key)?.spares[0]?.channel.notify("rouse", null);
  }

  /** Begins a demand for spares, or renews it. */
  expect(launch: Launch, demand: Demand): void {
    const shelf = this.#shelve(launch);
    const timer = shelf.demands.get(demand);
    if (timer) timer.refresh();
    else shelf.demands.set(demand, setTimeout(() => this.#end(shelf, [demand]), demand.ms).unref());
    // Only at a new sign of demand, or a launch that cannot start would be tried without end.
    if (shelf.spares.some(({ fault }) => fault)) shelf.spares = shelf.spares.filter(({ fault }) => !fault);
    if (shelf.spares.length < wanted(shelf)) this.#refillSoon();
  }

  async close(fault: Fault): Promise<void> {
    this.#closed = fault;
    clearTimeout(this.#refill);
    const processes = [...this.#processes];
    for (const process of processes) process.kill(fault);
    await Promise.all([this.#reaper.close(), ...processes.map((process) => process.exited)]);
  }

  #shelve(launch: Launch): Shelf {
    const shelf = this.#shelves.get(launch.key) ?? { launch, spares: [], demands: new Map() };
    this.#shelves.delete(launch.key);
    this.#shelves.set(launch.key, shelf);
    const [oldest] = this.#shelves.size > MAX_SHELVES ? this.#shelves.values() : [];
    if (oldest) this.#end(oldest, [...oldest.demands.keys()]);
    return shelf;
  }

  #end(shelf: Shelf, demands: Demand[]): void {
    for (const demand of demands) {
      clearTimeout(shelf.demands.get(demand));
      shelf.demands.delete(demand);
    }
    for (const spare of shelf.spares.splice(wanted(shelf))) spare.kill();
    if (shelf.demands.size === 0) this.#shelves.delete(shelf.launch.key);
  }

  #refillSoon(): void {
    if (this.#closed) return;
    this.#refill ??= setTimeout(() => {
      this.#refill = undefined;
      try {
        for (const shelf of this.#shelves.values()) {
          while (shelf.spares.length < wanted(shelf)) shelf.spares.push(this.#start(shelf.launch));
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

function wanted({ demands }: Shelf): number {
  return Math.max(0, ...Array.from(demands.keys(), ({ spares }) => spares));
}

async function ready(process: PluginProcess): Promise<PluginProcess> {
  await process.ready;
  return process;
}
