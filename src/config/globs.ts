import picomatch from "picomatch";

/** A test of names against the config's globs. An empty list matches nothing. */
export function matcher(globs: readonly string[]): (name: string) => boolean {
  return globs.length === 0 ? () => false : picomatch([...globs], { bash: true, dot: true, nonegate: true });
}
