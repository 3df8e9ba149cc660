import { parse } from "acorn";
import type { BundlePosition } from "../plugin-process/messages.ts";
import type { ProcessPool } from "../runner/pool.ts";
import type { Version } from "./version.ts";

const STALL_MS = 1000;

/**
 * Finds the top-level statement that a load hangs in. A stuck process cannot be asked, so a copy of the
 * plugin that announces each statement is loaded, until it stalls too.
 */
export async function findHang(version: Version, pool: ProcessPool): Promise<BundlePosition | undefined> {
  const load = version.toLoad();
  const statements = parse(load.code, { ecmaVersion: "latest", sourceType: "module", locations: true }).body;
  const code = statements
    .map(({ start, end }, index) => `console.log("reached ${index}");${load.code.slice(start, end)}\n`)
    .join("");

  const process = await pool.take(version.parts.launch);
  const stall = setTimeout(() => process.kill(), STALL_MS);
  let reached = -1;
  process.onOutput = (_level, line) => {
    const index = Number(/reached (\d+)$/.exec(line)?.[1]);
    if (!(index > reached)) return;
    reached = index;
    stall.refresh();
  };
  await process.channel.request("load", { ...load, code }).catch(() => {});
  const start = process.fault && statements[reached]?.loc?.start;
  clearTimeout(stall);
  process.kill();
  return start && [start.line, start.column + 1];
}
