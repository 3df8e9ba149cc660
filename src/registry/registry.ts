import type { ToolsChangedEvent } from "../api/context.ts";
import { type Fault, formatLocation, type SourceLocation, toFault } from "../api/fault.ts";
import { type Kind, keyOf, type Listings, type Offer } from "../api/listing.ts";
import { portableSchema } from "./portable-schema.ts";

export interface Claimant {
  readonly id: string;
  /** Of two claims to one name the lower rank wins, and then the lower id. */
  readonly rank: number;
}

export interface Claim {
  readonly owner: Claimant;
  readonly offer: Offer;
  /** Differs when the code behind the offer does. */
  readonly revision: string;
  /** Callable and findable, but left out of lists. */
  readonly isUnlisted?: boolean;
  locate?(): SourceLocation;
}

export interface Change {
  events: ToolsChangedEvent[];
  /** The kinds whose lists now read differently. */
  lists: Set<Kind>;
  /** Fixed resources whose code was replaced. */
  resources: string[];
}

interface Published<Entry> {
  entry: Entry;
  /** With portable schemas. */
  listing: Listings[Kind];
  /** Why it is withheld. */
  fault?: Fault;
}

/** Who holds each name. Every change is made whole and then reported once. */
export class Registry<Entry extends Claim> {
  readonly #claims = new Map<string, Published<Entry>[]>();
  readonly #keysByOwner = new Map<Claimant, string[]>();
  readonly #live = new Map<string, Published<Entry>>();
  readonly #troubled = new Set<string>();
  readonly #lists = new Map<Kind, Listings[Kind][]>();
  readonly #onChange: (change: Change, owner?: Claimant) => void;
  #isEnabled: (offer: Offer) => boolean = () => true;

  constructor(onChange: (change: Change, owner?: Claimant) => void) {
    this.#onChange = onChange;
  }

  get(key: string): Entry | undefined {
    return this.#live.get(key)?.entry;
  }

  /** Everything of a kind that can be reached, in name order. */
  all(kind: Kind): Published<Entry>[] {
    return [...this.#live.values()]
      .filter(({ entry }) => entry.offer.kind === kind)
      .sort(
        (a, b) =>
          compare(a.listing.name, b.listing.name) || compare(keyOf(a.entry.offer), keyOf(b.entry.offer)),
      );
  }

  list<Of extends Kind>(kind: Of): Listings[Of][] {
    const listings =
      this.#lists.get(kind) ??
      this.all(kind).flatMap(({ entry, listing }) => (entry.isUnlisted ? [] : [listing]));
    this.#lists.set(kind, listings);
    return [...listings] as Listings[Of][];
  }

  toolsOf(owner: Claimant): string[] {
    return (this.#keysByOwner.get(owner) ?? []).flatMap((key) => {
      const entry = this.get(key);
      return entry?.owner === owner && entry.offer.kind === "tool" ? [entry.offer.listing.name] : [];
    });
  }

  /** Replaces all that `owner` claims. */
  swap(owner: Claimant, entries: Entry[]): void {
    const before = this.#keysByOwner.get(owner) ?? [];
    for (const key of before) {
      this.#claims.set(key, this.#claims.get(key)?.filter(({ entry }) => entry.owner !== owner) ?? []);
    }
    const after = entries.map((entry) => {
      const key = keyOf(entry.offer);
      this.#claims.set(key, [...(this.#claims.get(key) ?? []), publish(entry)].sort(byPrecedence));
      return key;
    });
    if (after.length > 0) this.#keysByOwner.set(owner, after);
    else this.#keysByOwner.delete(owner);
    this.#reconcile(new Set([...before, ...after]), owner);
  }

  setFilter(isEnabled: (offer: Offer) => boolean): void {
    this.#isEnabled = isEnabled;
    this.#reconcile([...this.#claims.keys()]);
  }

  /** Reports the tools of `owner`, or all tools, as refreshed. */
  refresh(owner?: Claimant): void {
    const toolNames = owner ? this.toolsOf(owner) : this.all("tool").map(({ listing }) => listing.name);
    this.#onChange({ events: [{ type: "Refreshed", toolNames }], lists: new Set(), resources: [] }, owner);
  }

  /** Whether someone claims this name, though it may be disabled or withheld. */
  isClaimed(key: string): boolean {
    return this.#claims.has(key);
  }

  /** Clashes and withheld tools, for one name or for all. */
  problems(keys: Iterable<string> = this.#troubled): Fault[] {
    return [...keys].flatMap((key) => {
      const winner = this.get(key);
      return this.#enabledClaims(key).flatMap(({ entry, fault }) => {
        if (fault) return [{ ...fault, location: entry.locate?.() }];
        return winner && entry !== winner ? [clash(key, winner, entry)] : [];
      });
    });
  }

  #enabledClaims(key: string): Published<Entry>[] {
    return this.#claims.get(key)?.filter(({ entry }) => this.#isEnabled(entry.offer)) ?? [];
  }

  #reconcile(keys: Iterable<string>, owner?: Claimant): void {
    const change: Change = { events: [], lists: new Set(), resources: [] };
    const toolNames: string[] = [];
    for (const key of keys) {
      const before = this.#live.get(key);
      const after = this.#elect(key);
      const offer = (after ?? before)?.entry.offer;
      if (!offer || before === after) continue;
      const reads = before && after && JSON.stringify(before.listing) === JSON.stringify(after.listing);
      const [wasListed, isListed] = [before, after].map((held) => Boolean(held && !held.entry.isUnlisted));
      if (wasListed !== isListed || (isListed && !reads)) change.lists.add(offer.kind);
      if (reads && before.entry.owner === after.entry.owner && before.entry.revision === after.entry.revision)
        continue;
      if (offer.kind === "resource" && before && after) change.resources.push(offer.listing.uri);
      if (offer.kind !== "tool") continue;
      if (before && after) toolNames.push(offer.listing.name);
      else change.events.push({ type: after ? "Added" : "Removed", toolName: offer.listing.name });
    }
    if (toolNames.length > 0) change.events.push({ type: "Refreshed", toolNames });
    for (const kind of change.lists) this.#lists.delete(kind);
    this.#onChange(change, owner);
  }

  #elect(key: string): Published<Entry> | undefined {
    const claims = this.#enabledClaims(key);
    const winner = claims.find(({ fault }) => !fault);
    if (winner) this.#live.set(key, winner);
    else this.#live.delete(key);
    if (claims.length > (winner ? 1 : 0)) this.#troubled.add(key);
    else this.#troubled.delete(key);
    if (this.#claims.get(key)?.length === 0) this.#claims.delete(key);
    return winner;
  }
}

function publish<Entry extends Claim>(entry: Entry): Published<Entry> {
  const { kind, listing } = entry.offer;
  if (kind !== "tool") return { entry, listing };
  try {
    const portable = { ...listing, inputSchema: portableSchema(listing.inputSchema) };
    if (listing.outputSchema) portable.outputSchema = portableSchema(listing.outputSchema);
    return { entry, listing: portable };
  } catch (error) {
    const fault = toFault(error, "SCHEMA_NOT_PORTABLE");
    return {
      entry,
      listing,
      fault: { ...fault, message: `The tool ${listing.name} is withheld. ${fault.message}` },
    };
  }
}

function clash(key: string, winner: Claim, loser: Claim): Fault {
  const place = (claim: Claim): string => (claim.locate ? formatLocation(claim.locate()) : claim.owner.id);
  return {
    code: "NAME_CLASH",
    message: `The ${key} is defined by both ${place(winner)} and ${place(loser)}; the first one serves`,
    hint: "Rename one of them, or disable one plugin.",
    location: loser.locate?.(),
  };
}

function byPrecedence({ entry: a }: Published<Claim>, { entry: b }: Published<Claim>): number {
  return a.owner.rank - b.owner.rank || compare(a.owner.id, b.owner.id);
}

/** By code unit, so that the order is the same on every machine. */
export function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
