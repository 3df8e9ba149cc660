import { type Adapter, type Endpoint, Unavailable } from "../adapter.ts";
import { unsupported } from "../obstacles.ts";
import { readDescriptor } from "./descriptor.ts";

const kind = "unity-pipeline";
/** Unity counts a server as dead once its heartbeat is this old. */
const STALE_MS = 60_000;

const HTTP_OFF = unsupported(
  "Unity's Pipeline server has HTTP switched off",
  "Switch HTTP on in the project's Pipeline settings.",
);

/** Unity's Pipeline server, found through the file that it keeps in the project's Library. */
export function pipelineAdapter(projectPath: string): Adapter {
  return {
    kind,
    find() {
      const descriptor = readDescriptor(projectPath);
      if (typeof descriptor === "string" || Date.now() - descriptor.heartbeat > STALE_MS) return [];
      const connect: Endpoint["connect"] = async (events) => {
        if (!descriptor.port) throw new Unavailable(HTTP_OFF);
        return (await import("./link.ts")).connect(projectPath, descriptor, events);
      };
      return [{ kind, key: JSON.stringify(descriptor), pid: descriptor.pid, connect }];
    },
  };
}
