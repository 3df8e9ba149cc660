import leven from "leven";

/** Up to three candidates that `given` may have been meant as, likeliest first. */
export function nearMatches(given: string, candidates: Iterable<string>): string[] {
  const typed = given.toLowerCase().slice(0, 100);
  const tolerance = Math.max(2, Math.floor(typed.length / 3));
  const distanceTo = (name: string): number => {
    const overlaps = typed.length > 2 && (name.includes(typed) || (name.length > 2 && typed.includes(name)));
    return Math.min(leven(typed, name), overlaps ? tolerance : Number.POSITIVE_INFINITY);
  };
  return [...candidates]
    .map((name) => ({ name, distance: distanceTo(name.toLowerCase()) }))
    .filter(({ distance }) => distance <= tolerance)
    .sort((a, b) => a.distance - b.distance)
    .slice(0, 3)
    .map(({ name }) => name);
}

export function didYouMean(given: string, candidates: Iterable<string>): string | undefined {
  const names = nearMatches(given, candidates).map((name) => `"${name}"`);
  return names.length > 0 ? `Did you mean ${names.join(" or ")}?` : undefined;
}
