import process from "node:process";
import { setFlagsFromString } from "node:v8";

/**
 * For a process that is all ours and lives long. Maglev, V8's middle compiler, spends a core on code that runs
 * once a save, just when esbuild needs it. Hot code is still optimised. Node 20 has it off, and Deno ignores this.
 */
export function tuneV8(): void {
  // Bytecode that is recorded under other flags than a start has is thrown away.
  if (!process.env.TOOLBAY_RECORD_START) setFlagsFromString("--no-maglev");
}
