import * as v from "valibot";
import type { ToolContext } from "../api/context.ts";
import { type Completer, DEFINITION, type Definition } from "../api/define.ts";
import { messageOf, ToolbayError } from "../api/fault.ts";
import { NAME_PATTERN, NAME_RULE, type Offer, RESERVED_PREFIX } from "../api/listing.ts";
import { memberOf } from "../api/schema.ts";
import { MAX_TIMER_MS } from "../api/timers.ts";
import type { Invocation, ProcessFault, PublishedOffer } from "./messages.ts";
import { promptBehaviour } from "./prompt.ts";
import { resourceBehaviour } from "./resource.ts";
import { positionOf } from "./thrown.ts";
import { toolBehaviour } from "./tool.ts";

/** What differs between tools, resources and prompts. */
export interface Behaviour {
  offer: Offer;
  run(invocation: never, ctx: ToolContext): Promise<unknown>;
}

/** A checked definition, ready to serve. */
export interface Handler {
  offer: PublishedOffer;
  invoke(invocation: Invocation, ctx: ToolContext): Promise<unknown>;
}

const hint = v.optional(v.boolean());

// Types are not checked at load, and one malformed listing would make a client reject the whole list.
const common = v.object({
  name: v.pipe(
    v.string(),
    v.regex(NAME_PATTERN, `Expected ${NAME_RULE}`),
    v.check((name) => !name.startsWith(RESERVED_PREFIX), `The prefix ${RESERVED_PREFIX} is reserved`),
  ),
  description: v.optional(v.string()),
  title: v.optional(v.string()),
  mimeType: v.optional(v.string()),
  groups: v.optional(v.array(v.string())),
  timeoutMs: v.optional(v.pipe(v.number(), v.minValue(1), v.maxValue(MAX_TIMER_MS))),
  annotations: v.optional(
    v.object({
      title: v.optional(v.string()),
      readOnlyHint: hint,
      destructiveHint: hint,
      idempotentHint: hint,
      openWorldHint: hint,
    }),
  ),
});

export function invalidDefinition(definition: Definition, problem: string): ToolbayError {
  const fault: ProcessFault = {
    code: "INVALID_DEFINITION",
    message: `The ${definition[DEFINITION]} ${JSON.stringify(definition.spec?.name)} is invalid. ${problem}`,
    position: positionOf(definition.site),
  };
  return new ToolbayError(fault);
}

export function toHandler(definition: Definition, revision: number): Handler {
  const { offer, run } = checkedBehaviour(definition);
  const { spec, site } = definition;
  const completers: Record<string, Completer> = ("complete" in spec && spec.complete) || {};
  return {
    offer: { ...offer, revision, timeoutMs: spec.timeoutMs, position: positionOf(site) },
    async invoke(invocation, ctx) {
      if (invocation.action !== "complete") return await run(invocation as never, ctx);
      const { argument, typed, others } = invocation;
      const complete = memberOf(completers, argument) as Completer | undefined;
      return Array.from((await complete?.(typed, others, ctx)) ?? [], String);
    },
  };
}

function checkedBehaviour(definition: Definition): Behaviour {
  const [issue] = v.safeParse(common, definition.spec).issues ?? [];
  if (issue) throw invalidDefinition(definition, `${v.getDotPath(issue)}: ${issue.message}`);
  try {
    if (definition[DEFINITION] === "tool") return toolBehaviour(definition.spec);
    if (definition[DEFINITION] === "prompt") return promptBehaviour(definition.spec);
    return resourceBehaviour(definition.spec);
  } catch (error) {
    throw invalidDefinition(definition, messageOf(error));
  }
}
