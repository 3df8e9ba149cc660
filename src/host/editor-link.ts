import type { EditorStatus } from "../api/editor.ts";
import { type Fault, ToolbayError } from "../api/fault.ts";
import type { Offer, ToolListing } from "../api/listing.ts";
import { matcher } from "../config/globs.ts";
import { allows, denial } from "../config/grants.ts";
import { resolvePath } from "../config/paths.ts";
import { DEFAULT_TIMEOUT_MS } from "../config/schema.ts";
import type { Editor, EditorCall, EditorOptions, EditorTool } from "../editor/editor.ts";
import type { Call, Caller } from "./call.ts";
import { disabledFault, type Entry, HOST_CLOSED, type Owner, RANK, type Services } from "./services.ts";
import type { HostOptions } from "./types.ts";

/** With more than this, the editor's tools would crowd out the plugins' in clients that cap their lists. */
const MAX_LISTED_EDITOR_TOOLS = 32;

type Surroundings = Pick<Services, "projectRoot" | "config" | "events" | "log" | "registry">;

/** The host's end of the editor: its tools in the registry, and `ctx.editor` under the config and grants. */
export class EditorLink implements Owner {
  readonly id = "editor";
  readonly rank = RANK.editor;

  readonly #services: Surroundings;
  readonly #create: NonNullable<HostOptions["createEditor"]>;
  #opening: Promise<Editor> | undefined;
  #editor: Editor | undefined;
  #configKey = "";
  #wasRefused = false;
  #tools: EditorTool[] = [];
  #isEnabled: (offer: Offer) => boolean = () => true;
  #isClosed = false;

  constructor(services: Surroundings, create: HostOptions["createEditor"]) {
    this.#services = services;
    this.#create = create ?? (async (options) => (await import("../editor/index.ts")).createEditor(options));
  }

  configure(isEnabled: (offer: Offer) => boolean): void {
    const { expose: _, ...connection } = this.#services.config.current.editor;
    const key = JSON.stringify(connection);
    this.#isEnabled = isEnabled;
    if (key !== this.#configKey && this.#opening) {
      if (this.#editor) this.#wasRefused = this.#editor.status().state === "refused";
      void this.#drop();
      void this.attach();
    }
    this.#configKey = key;
    this.#publish();
  }

  async attach(): Promise<void> {
    if (!this.#isClosed) await (await this.#open()).attach();
  }

  status(): EditorStatus {
    const { projectRoot, config } = this.#services;
    const projectPath = resolvePath(projectRoot, config.current.editor.projectPath);
    return this.#editor?.status() ?? { state: "offline", projectPath };
  }

  tools(): EditorTool[] {
    return this.#tools.filter((tool) => this.#isEnabled(offerOf(tool)));
  }

  async attachedStatus(caller: Caller): Promise<EditorStatus> {
    requireSomeGrant(caller);
    await this.attach();
    return this.status();
  }

  async listTools(caller: Caller): Promise<ToolListing[]> {
    requireSomeGrant(caller);
    await this.attach();
    return this.tools().flatMap((tool) => (ungranted(tool, caller) ? [] : [tool.listing]));
  }

  call(name: string, args: Record<string, unknown>, call: Call): Promise<unknown> {
    return call.run(() => this.#ask(call, (editor, terms) => editor.call(name, args, terms)));
  }

  evaluate(code: string, call: Call): Promise<unknown> {
    const { caller } = call;
    if (caller?.permissions && caller.permissions.editor !== true) {
      throw new ToolbayError(
        denial(caller.id, "editor", true, `The plugin "${caller.id}" may not evaluate C#`),
      );
    }
    return call.run(() => this.#ask(call, (editor, terms) => editor.evaluate(code, terms)));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#drop();
  }

  async #ask<Value>(call: Call, ask: (editor: Editor, terms: EditorCall) => Promise<Value>): Promise<Value> {
    requireSomeGrant(call.caller);
    // Judged as it is sent: until the editor has attached, nothing is known of the tool or its groups.
    const permit = (tool: EditorTool): void => {
      const refusal = this.#refusal(tool, call.caller);
      if (refusal) throw new ToolbayError(refusal);
    };
    const editor = await this.#open();
    return await call.askEditor((terms) => ask(editor, { ...terms, permit }));
  }

  #refusal(tool: EditorTool, caller: Caller | undefined): Fault | undefined {
    if (this.#isEnabled(offerOf(tool))) return ungranted(tool, caller);
    return disabledFault(`The editor's tool ${tool.listing.name}`);
  }

  #open(): Promise<Editor> {
    if (this.#isClosed) throw new ToolbayError(HOST_CLOSED);
    if (this.#opening) return this.#opening;
    const { projectRoot, config, events, log } = this.#services;
    const options: EditorOptions = {
      projectRoot,
      config: config.current.editor,
      wasRefused: this.#wasRefused,
      log: (level, message, topic) => log.write(this.id, level, message, topic),
      onStatus: (status) => opening === this.#opening && events.emit("editor", status),
      onTools: (tools) => {
        if (opening !== this.#opening) return;
        this.#tools = tools;
        this.#publish();
      },
    };
    const opening: Promise<Editor> = Promise.resolve(options).then(async (given) => {
      const editor = await this.#create(given);
      if (opening === this.#opening) this.#editor = editor;
      return editor;
    });
    this.#opening = opening;
    return opening;
  }

  async #drop(): Promise<void> {
    const opening = this.#opening;
    this.#opening = undefined;
    this.#editor = undefined;
    this.#tools = [];
    await (await opening)?.close();
  }

  #publish(): void {
    const { config, registry } = this.#services;
    const { expose } = config.current.editor;
    const isExposed = expose && matcher(expose);
    const fits = this.tools().length <= MAX_LISTED_EDITOR_TOOLS;
    const entries = this.#tools.map(
      (tool): Entry => ({
        owner: this,
        offer: offerOf(tool),
        revision: "",
        isUnlisted: !(isExposed ? isExposed(tool.listing.name) || isExposed(tool.editorName) : fits),
        invoke: (invocation, call) => {
          const args = ("args" in invocation ? invocation.args : {}) as Record<string, unknown>;
          call.setTimeout(DEFAULT_TIMEOUT_MS);
          return this.#ask(call, (editor, terms) => editor.callForResult(tool.editorName, args, terms));
        },
      }),
    );
    registry.swap(this, entries);
  }
}

function offerOf({ listing, groups }: EditorTool): Offer {
  return { kind: "tool", listing, groups };
}

function ungranted({ editorName, listing }: EditorTool, caller: Caller | undefined): Fault | undefined {
  if (!caller?.permissions) return undefined;
  const { editor } = caller.permissions;
  if (allows(editor, listing.name) || allows(editor, editorName)) return undefined;
  return denial(
    caller.id,
    "editor",
    listing.name,
    `The plugin "${caller.id}" may not call the editor's ${listing.name}`,
  );
}

function requireSomeGrant(caller: Caller | undefined): void {
  const grant = caller?.permissions?.editor ?? true;
  if (!caller || grant === true || (grant && grant.length > 0)) return;
  throw new ToolbayError(
    denial(caller.id, "editor", true, `The plugin "${caller.id}" may not use the editor`),
  );
}
