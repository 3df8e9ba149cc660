import { type Fault, formatFault, toFault } from "../api/fault.ts";
import type { Attempt, Outcome } from "./attempt.ts";
import { type Failure, type Phase, recordFailure } from "./failure.ts";
import { HOST_SOURCE } from "./log.ts";
import type { Serving } from "./serving.ts";
import type { Source, Workshop } from "./workshop.ts";

interface RolloutContext {
  workshop: Workshop;
  serving: Serving;
  /** Aborted once a later save or config has made the attempt pointless. */
  signal: AbortSignal;
  /** How these same files failed before, if they did. */
  previous: Failure | undefined;
  /** As the config has it now, which may be later than the attempt. */
  isEnabled(): boolean;
  departures(): Promise<unknown>;
}

/** Makes an attempt's outcome what serves. Gives the failure if the last good version has to stay instead. */
export async function rollOut(
  { source, inputs, outcome }: Attempt,
  context: RolloutContext,
): Promise<Failure | "overtaken" | undefined> {
  const { workshop, serving, signal } = context;
  if (outcome.type === "failed") return await fail(source, outcome.fault, "load", context);
  if (outcome.type === "absent") {
    if (source.isEnabled) workshop.forget(source.id);
    await serving.unload();
  } else if (outcome.type === "unchanged") {
    if (serving.version) serving.version.parts = outcome.version.parts;
  } else {
    try {
      await swapIn(outcome, context);
    } catch (error) {
      if (signal.aborted) return "overtaken";
      return await fail(source, toFault(error, "SETUP_FAILED"), "setup", context);
    }
  }
  const { version, definitions } = serving;
  if (version && definitions && !("isRecalled" in outcome))
    workshop.remember(source, { version, definitions }, inputs);
  return undefined;
}

async function swapIn(
  { version, definitions, instance }: Extract<Outcome, { type: "loaded" }>,
  { workshop, serving, isEnabled, departures }: RolloutContext,
): Promise<void> {
  const { config, log } = workshop.services;
  if (definitions.hasSetup) {
    await (serving.version ? serving.stop() : departures());
    // Cleanups take time, in which the plugin may have been disabled.
    await config.refresh();
    if (!isEnabled()) return void (await Promise.all([instance?.kill(), serving.unload()]));
  }
  await serving.replace(version, definitions, instance);
  for (const warning of version.parts.bundle.warnings) log.write(version.parts.id, "warn", warning);
}

async function fail(
  { id, settings: { restriction } }: Source,
  fault: Fault,
  phase: Phase,
  { workshop, serving, previous }: RolloutContext,
): Promise<Failure> {
  // The last good version must not outlive the rights that it was given.
  const old = serving.version?.parts.settings;
  const hasOtherRights =
    old && restriction && JSON.stringify(old.restriction) !== JSON.stringify(restriction);
  if (serving.isDistrusted || hasOtherRights) {
    workshop.forget(id);
    await serving.unload();
  }
  const hasLastGood = serving.version !== undefined;
  const isNews = previous === undefined || formatFault(previous.fault) !== formatFault(fault);
  if (isNews && fault.code !== "HOST_CLOSED") {
    const fallback = hasLastGood ? "; the last good version still serves" : "";
    workshop.services.log.write(
      HOST_SOURCE,
      "error",
      `${id} failed to load${fallback}\n${formatFault(fault)}`,
      { type: "loadFailed", plugin: id },
    );
  }
  return recordFailure(fault, phase, previous, hasLastGood);
}
