// Loaded into the host under test, to report its memory after a collection.
import process from "node:process";
import { setTimeout as delay } from "node:timers/promises";

process.on("message", async () => {
  // Finalizers run between collections, and free more.
  for (let round = 0; round < 3; round++) await delay(20, globalThis.gc());
  process.send({ heap: process.memoryUsage().heapUsed, peakRss: process.resourceUsage().maxRSS * 1024 });
});
