// Loaded into the host under test, to report its memory in bytes.
import process from "node:process";
import { json } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { getHeapSnapshot } from "node:v8";

const MEASURES = {
  peakRss: () => process.resourceUsage().maxRSS * 1024,
  async heap() {
    // Finalizers run between collections, and free more.
    for (let round = 0; round < 3; round++) await delay(20, globalThis.gc());
    return process.memoryUsage().heapUsed;
  },
  /** The heap and the buffers that it holds, without V8's compiled code and the feedback that it compiles from. */
  async data() {
    const { snapshot, nodes } = await json(getHeapSnapshot());
    const {
      node_fields: fields,
      node_types: [types],
    } = snapshot.meta;
    const [type, size] = [fields.indexOf("type"), fields.indexOf("self_size")];
    let data = 0;
    for (let node = 0; node < nodes.length; node += fields.length) {
      if (types[nodes[node + type]] !== "code") data += nodes[node + size];
    }
    return data;
  },
};

process.on("message", async (name) => process.send(await MEASURES[name]()));
