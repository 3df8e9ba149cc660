import { ToolbayError } from "../api/fault.ts";

const MAX_STATE_LENGTH = 64 * 1024 * 1024;
/** About what a key costs besides its text, so that millions of tiny ones count too. */
const ENTRY_LENGTH = 64;

/** Each plugin's `ctx.state`, as JSON text. It is capped, since a leak here would be the host's. */
export class StateStore {
  readonly #plugins = new Map<string, { values: Map<string, string>; length: number }>();

  get(plugin: string, key: string): string | undefined {
    return this.#plugins.get(plugin)?.values.get(key);
  }

  set(plugin: string, key: string, json: string | undefined): void {
    const store = this.#plugins.get(plugin) ?? { values: new Map<string, string>(), length: 0 };
    const sizeOf = (value: string | undefined): number =>
      value === undefined ? 0 : ENTRY_LENGTH + `${key}`.length + value.length;
    const length = store.length - sizeOf(store.values.get(key)) + sizeOf(json);
    if (length > MAX_STATE_LENGTH) {
      throw new ToolbayError({
        code: "LIMIT_EXCEEDED",
        message: `ctx.state holds at most ${MAX_STATE_LENGTH >> 20} MiB for each plugin`,
        hint: "Delete keys that are no longer needed, or keep large data in a file.",
      });
    }
    if (json === undefined) store.values.delete(key);
    else store.values.set(key, json);
    store.length = length;
    this.#plugins.set(plugin, store);
  }
}
