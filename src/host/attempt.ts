import { type Fault, ToolbayError, toFault } from "../api/fault.ts";
import type { Inputs } from "../config/inputs.ts";
import { displayPath, withDisplayPath } from "../config/paths.ts";
import { entryCandidates } from "../loader/discover.ts";
import type { Definitions } from "../plugin-process/messages.ts";
import { slowImport } from "../runner/deno-faults.ts";
import type { Instance } from "./instance.ts";
import type { Serving } from "./serving.ts";
import type { Version } from "./version.ts";
import type { Source, Workshop } from "./workshop.ts";

/** How often a load that is taking its time checks whether a later save has made it pointless. */
const OVERTAKE_CHECK_MS = 50;

export type Outcome =
  | { type: "absent" }
  | { type: "failed"; fault: Fault }
  | { type: "unchanged"; version: Version }
  | { type: "loaded"; version: Version; definitions: Definitions; instance?: Instance; isRecalled?: boolean };

export interface Attempt {
  source: Source;
  inputs: Inputs;
  outcome: Outcome;
}

interface AttemptContext {
  workshop: Workshop;
  serving: Serving;
  /** Aborted once a later save or config has made the attempt pointless. */
  signal: AbortSignal;
  /** Looks at the files, and aborts `signal` if they have changed. */
  isOvertaken(): boolean;
  /** Empty at first. Records the files that the outcome depends on. */
  inputs: Inputs;
  mayRecall: boolean;
  /** Whether this plugin is worth a process of its own, or can be read in a batch. */
  deservesProcess(): boolean;
}

/** Takes a plugin from its files to a loaded version, and leaves the one that serves. Undefined if overtaken. */
export async function attemptLoad(source: Source, context: AttemptContext): Promise<Attempt | undefined> {
  const { workshop, serving, signal, inputs } = context;
  const attempt = (outcome: Outcome): Attempt => ({ source, inputs, outcome });
  if (!source.isEnabled) return attempt({ type: "absent" });

  let entry: string | undefined;
  try {
    const known = context.mayRecall ? workshop.recall(source, inputs) : undefined;
    if (known) {
      const { version, definitions } = known;
      if (definitions.hasSetup || version.parts.isInspected)
        return attempt(await load(version, true, context));
      return attempt({ type: "loaded", version, definitions, isRecalled: true });
    }
    const candidates =
      "file" in source.place ? [source.place.file] : entryCandidates(source.place.dirs, source.id);
    entry = candidates.find((path) => inputs.isFile(path));
    if (entry === undefined) return attempt({ type: "absent" });
    const version = await workshop.build(source, entry, inputs);
    // The config may have disabled the plugin while it was being built.
    await workshop.services.config.refresh();
    if (context.isOvertaken()) return undefined;
    const isSame = version.parts.hash === serving.version?.parts.hash && !serving.isDistrusted;
    if (isSame) return attempt({ type: "unchanged", version });
    return attempt(await load(version, version.parts.isInspected || context.deservesProcess(), context));
  } catch (error) {
    if (signal.aborted) return undefined;
    const { projectRoot } = workshop.services;
    const fault = withDisplayPath(projectRoot, toFault(error, "LOAD_FAILED"));
    const location =
      fault.location ?? (entry === undefined ? undefined : { file: displayPath(projectRoot, entry) });
    return attempt({ type: "failed", fault: { ...fault, location } });
  }
}

/** Whether the files may have been caught between an editor's truncating and its writing. */
export function looksHalfSaved(
  { source, inputs, outcome }: Attempt,
  before: Definitions | undefined,
): boolean {
  if (!source.isEnabled) return false;
  if (outcome.type !== "loaded") return outcome.type === "absent" || outcome.type === "failed";
  return inputs.hasEmptyFile() || (isBare(outcome.definitions) && before !== undefined && !isBare(before));
}

export function isBare({ offers, hasSetup }: Definitions): boolean {
  return offers.length === 0 && !hasSetup;
}

async function load(version: Version, isAlone: boolean, context: AttemptContext): Promise<Outcome> {
  const { workshop, serving, signal } = context;
  const definitions = isAlone ? undefined : await workshop.read(version, signal);
  if (definitions && !definitions.hasSetup) return { type: "loaded", version, definitions };

  const check = setInterval(context.isOvertaken, OVERTAKE_CHECK_MS);
  try {
    const instance = await serving.load(version, signal);
    const loaded = { type: "loaded", version, definitions: instance.definitions } as const;
    if (isAlone || instance.definitions.hasSetup) return { ...loaded, instance };
    // One of many, which was only to be read.
    void instance.kill();
    return loaded;
  } catch (error) {
    if (!(error instanceof ToolbayError && error.code === "TIMED_OUT")) throw error;
    const { findHang } = await import("./find-hang.ts");
    const position = await findHang(version, workshop.pool).catch(() => undefined);
    const { remoteImports } = version.parts.bundle;
    // No statement of its own was reached, so the wait was for its imports.
    if (!position && remoteImports.length > 0) throw new ToolbayError(slowImport(remoteImports));
    throw new ToolbayError({ ...error.fault, location: version.locate(position) });
  } finally {
    clearInterval(check);
  }
}
