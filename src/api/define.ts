import type { ToolResult } from "./content.ts";
import type { SetupContext, ToolContext } from "./context.ts";
import type { ToolAnnotations } from "./listing.ts";
import type { JsonSchema, StandardSchema, ToolArgs, ToolOutput } from "./schema.ts";

type Awaitable<Value> = Value | Promise<Value>;
type NoSchema = { type: "object" };
type ArgsOf<Input, Raw> = ToolArgs<Input extends StandardSchema ? Input : Raw>;

interface Described {
  /** A letter, then letters, digits, `_` or `-`; at most 46 characters. */
  name: string;
  description: string;
  title?: string;
  /** Labels that `disabledGroups` in the config can switch off together. */
  groups?: readonly string[];
  /** The deadline of one call. The config overrules it; the default is 60 s. */
  timeoutMs?: number;
}

export interface ToolSpec<Input = StandardSchema, Raw = JsonSchema, Output = StandardSchema>
  extends Described {
  annotations?: ToolAnnotations;
  /** A valibot or Zod 4 object schema. Give this or `inputSchema`. */
  input?: Input;
  inputSchema?: Raw;
  /** With this or `outputSchema`, the result is checked and also sent as `structuredContent`. */
  output?: Output;
  outputSchema?: JsonSchema;
}

/** Suggests values for an argument, from what the user has typed so far and the other arguments. */
export type Completer = (
  typed: string,
  others: Record<string, string>,
  ctx: ToolContext,
) => Awaitable<readonly string[]>;

export interface ResourceSpec<Uri extends string = string> extends Described {
  /** A fixed URI, or an RFC 6570 template such as `notes://{name}`. */
  uri: Uri;
  mimeType?: string;
  complete?: Record<string, Completer>;
  /** Gives a string as text, bytes as a blob, and any other value as JSON. */
  read(variables: Record<UriVariables<Uri>, string>, ctx: ToolContext): unknown;
}

type UriVariables<Uri extends string> = string extends Uri
  ? string
  : Uri extends `${string}{${infer Names}}${infer Rest}`
    ? VariableNames<Names> | UriVariables<Rest>
    : never;

type VariableNames<Names> = Names extends `${"+" | "#" | "." | "/" | "?" | "&"}${infer Bare}`
  ? VariableNames<Bare>
  : Names extends `${infer First},${infer Others}`
    ? First | VariableNames<Others>
    : Names;

type Turn = { role: "user" | "assistant"; content: string | ToolResult };

export interface PromptSpec<Input = StandardSchema, Raw = JsonSchema> extends Described {
  input?: Input;
  inputSchema?: Raw;
  complete?: Record<string, Completer>;
  /** Gives what the user says, as a string or from a content helper, or else a list of turns. */
  render(args: ArgsOf<Input, Raw>, ctx: ToolContext): Awaitable<Turn["content"] | Turn[]>;
}

export type Cleanup = () => unknown;

export interface PluginSpec<Options = StandardSchema> {
  /** A schema for this plugin's `options` in the config. */
  options?: Options;
  /** Runs once for each version of the plugin. May return a function that undoes its effects. */
  // biome-ignore lint/suspicious/noConfusingVoidType: a setup with no return statement must fit
  setup?(ctx: SetupContext<ArgsOf<Options, NoSchema>>): Awaitable<Cleanup | void>;
}

/** Registered, so that every copy of this module recognises the others' definitions. */
export const DEFINITION: unique symbol = Symbol.for("toolbay.definition");

/** `site` is never thrown: its stack tells where the definition stands. */
type Defined<Kind, Spec> = { readonly [DEFINITION]: Kind; readonly spec: Spec; readonly site: Error };

export type ToolDefinition = Defined<"tool", ToolSpec & { run(args: unknown, ctx: ToolContext): unknown }>;
export type ResourceDefinition = Defined<"resource", ResourceSpec>;
export type PromptDefinition = Defined<"prompt", PromptSpec>;
export type PluginDefinition = Defined<"plugin", PluginSpec>;
export type Definition = ToolDefinition | ResourceDefinition | PromptDefinition;

export type ToolClass<Args = never> = new () => { execute(args: Args, ctx: ToolContext): unknown };

function define<Result extends Defined<string, unknown>>(
  kind: Result[typeof DEFINITION],
  spec: object,
): Result {
  return { [DEFINITION]: kind, spec, site: new Error() } as Result;
}

export function defineTool<
  Input extends StandardSchema | undefined = undefined,
  const Raw extends JsonSchema = NoSchema,
  Output extends StandardSchema | undefined = undefined,
>(
  spec: ToolSpec<Input, Raw, Output> & {
    run(args: ArgsOf<Input, Raw>, ctx: ToolContext): Awaitable<NoInfer<ToolOutput<Output>> | ToolResult>;
  },
): ToolDefinition {
  return define("tool", spec);
}

export function defineResource<const Uri extends string>(spec: ResourceSpec<Uri>): ResourceDefinition {
  return define("resource", spec);
}

export function definePrompt<
  Input extends StandardSchema | undefined = undefined,
  const Raw extends JsonSchema = NoSchema,
>(spec: PromptSpec<Input, Raw>): PromptDefinition {
  return define("prompt", spec);
}

export function definePlugin<Options extends StandardSchema | undefined = undefined>(
  spec: PluginSpec<Options>,
): PluginDefinition {
  return define("plugin", spec);
}

const CLASS_TOOL = Symbol.for("toolbay.class-tool");

/**
 * Makes a class a tool. One instance, made at the first call, serves until the plugin reloads.
 * It reads only the class, so it works with `experimentalDecorators` on or off.
 */
export function mcpTool<
  Input extends StandardSchema | undefined = undefined,
  const Raw extends JsonSchema = NoSchema,
>(spec: ToolSpec<Input, Raw>): (target: ToolClass<ArgsOf<Input, Raw>>, context?: unknown) => void {
  let Class: ToolClass<ArgsOf<Input, Raw>>;
  let instance: InstanceType<typeof Class> | undefined;
  const tool = defineTool<Input, Raw, StandardSchema>({
    ...spec,
    run(args, ctx) {
      instance ??= new Class();
      return instance.execute(args, ctx);
    },
  });
  return (target) => {
    Class = target;
    Object.defineProperty(target, CLASS_TOOL, { value: tool });
  };
}

/** The definition that a value stands for, if any. */
export function definitionOf(value: unknown): Definition | PluginDefinition | undefined {
  if (typeof value === "function") return Object.getOwnPropertyDescriptor(value, CLASS_TOOL)?.value;
  const isDefinition = typeof value === "object" && value !== null && DEFINITION in value;
  return isDefinition ? (value as Definition | PluginDefinition) : undefined;
}
