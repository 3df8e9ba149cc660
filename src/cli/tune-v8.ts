import process from "node:process";
import { setFlagsFromString } from "node:v8";

const FLAGS = [
  // The middle compiler spends a core on code that runs once a save, just when esbuild needs it.
  "--no-maglev",
  // Over a long day most of the host gets optimised, and with the default of 920 that code swells the heap.
  "--max-inlined-bytecode-size-cumulative=300",
];

/** For a process that is all ours and lives long. Deno ignores it. */
export function tuneV8(): void {
  // Bytecode that is recorded under other flags than a start has is thrown away.
  if (!process.env.TOOLBAY_RECORD_START) setFlagsFromString(FLAGS.join(" "));
}
