import process from "node:process";

/** Over a long day most of the host gets optimised, and with the default of 920 that code swells the heap. */
const LESS_INLINING = "--max-inlined-bytecode-size-cumulative=300";
/** Once a flag has changed, Node compiles its own modules afresh, which would slow the start. */
const AFTER_START_MS = 1000;

/** For a process that is all ours and lives long. Deno ignores it. */
export function tuneV8(): void {
  // Bytecode that is recorded under other flags than a start has is thrown away.
  if (process.env.TOOLBAY_RECORD_START) return;
  setTimeout(
    () => process.getBuiltinModule("node:v8").setFlagsFromString(LESS_INLINING),
    AFTER_START_MS,
  ).unref();
}
