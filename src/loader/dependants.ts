/** Who depends on each path, so that a save finds its plugins as fast among 5,000 as among 10. */
export class Dependants<Owner> {
  readonly #ownersByPath = new Map<string, Set<Owner>>();
  readonly #pathsByOwner = new Map<Owner, string[]>();

  of(path: string): Owner[] {
    return [...(this.#ownersByPath.get(path) ?? [])];
  }

  has(path: string): boolean {
    return this.#ownersByPath.has(path);
  }

  /** Replaces the paths that `owner` depends on, and gives those that it had. */
  set(owner: Owner, paths: string[]): string[] {
    const before = this.#pathsByOwner.get(owner) ?? [];
    for (const path of before) {
      const owners = this.#ownersByPath.get(path);
      owners?.delete(owner);
      if (owners?.size === 0) this.#ownersByPath.delete(path);
    }
    for (const path of paths)
      this.#ownersByPath.set(path, (this.#ownersByPath.get(path) ?? new Set()).add(owner));
    if (paths.length > 0) this.#pathsByOwner.set(owner, paths);
    else this.#pathsByOwner.delete(owner);
    return before;
  }
}
