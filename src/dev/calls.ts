import { EventEmitter } from "node:events";
import { textOf } from "../api/content.ts";
import { isRecord } from "../api/schema.ts";
import type { CallOptions, CallRecord, Host } from "../host/types.ts";
import { frameOf } from "./code-frame.ts";
import { type CallDetail, type CallSummary, KEPT_CALLS } from "./messages.ts";

const KEPT_CHARACTERS = 32 * 1024 * 1024;
const PREVIEW_LENGTH = 200;

/** The recent calls of every front end. */
export class Calls extends EventEmitter<{ call: [CallDetail] }> {
  readonly #host: Host;
  readonly #kept: { call: CallDetail; size: number }[] = [];
  /** The host's record holds the very arguments that it was given, and so tells our calls from a client's. */
  readonly #own = new WeakMap<object, { caller: CallSummary["caller"]; resolve(call: CallDetail): void }>();
  #keptSize = 0;
  #lastId = 0;

  constructor(host: Host) {
    super();
    this.#host = host;
    host.events.on("call", (record) => this.#add(record));
  }

  make(caller: CallSummary["caller"], name: string, args: object, options: CallOptions): Promise<CallDetail> {
    return new Promise((resolve) => {
      const copy = { ...args };
      this.#own.set(copy, { caller, resolve });
      void this.#host.callTool(name, copy, options);
    });
  }

  find(id: number): CallDetail | undefined {
    return this.#kept.find(({ call }) => call.id === id)?.call;
  }

  /** Those after the call with this id, oldest first. */
  since(id: number): CallSummary[] {
    return this.#kept.flatMap(({ call: { args, result, frame, ...summary } }) =>
      summary.id > id ? [summary] : [],
    );
  }

  #add(record: CallRecord): void {
    const { args, result } = record;
    const own = isRecord(args) ? this.#own.get(args) : undefined;
    const json = JSON.stringify(args ?? {});
    const isError = result.isError === true;
    const call: CallDetail = {
      ...record,
      id: ++this.#lastId,
      caller: own?.caller ?? "client",
      isError,
      preview: json.length > PREVIEW_LENGTH ? `${json.slice(0, PREVIEW_LENGTH)}…` : json,
      frame: isError ? frameOf(this.#host.projectRoot, textOf(result)) : undefined,
    };
    const size = json.length + JSON.stringify(result).length;
    this.#kept.push({ call, size });
    this.#keptSize += size;
    while (this.#kept.length > KEPT_CALLS || this.#keptSize > KEPT_CHARACTERS)
      this.#keptSize -= this.#kept.shift()?.size ?? 0;
    this.emit("call", call);
    own?.resolve(call);
  }
}
