import * as v from "valibot";
import { type Fault, toFault } from "../api/fault.ts";
import { coalesce } from "./coalesce.ts";
import { Inputs, SAVE_GRACE_MS } from "./inputs.ts";
import { withDisplayPath } from "./paths.ts";
import { readConfig } from "./read.ts";
import { type Config, configSchema } from "./schema.ts";

/** The project's config as it stands on disk, or the last valid one. */
export class LiveConfig {
  /** Until a valid config has been read, nothing is enabled. */
  current: Config = v.parse(configSchema, { enableByDefault: false, editor: { kind: "none" } });
  /** Why `current` is not what the files say. */
  fault: Fault | undefined;
  onChange: () => void = () => {};

  /** Resolves once every save that finished before this call has taken effect. */
  readonly refresh: () => Promise<void> = coalesce(() => (this.#isStale() ? this.#reload() : undefined));

  readonly #projectRoot: string;
  readonly #overrides: object | undefined;
  #inputs: Inputs | undefined;

  constructor(projectRoot: string, overrides?: object) {
    this.#projectRoot = projectRoot;
    this.#overrides = overrides;
  }

  #isStale(): boolean {
    return this.#inputs?.changed() ?? true;
  }

  async #reload(): Promise<void> {
    const inputs = new Inputs();
    let config = this.current;
    let fault: Fault | undefined;
    try {
      config = readConfig(this.#projectRoot, inputs, this.#overrides);
    } catch (error) {
      fault = withDisplayPath(this.#projectRoot, toFault(error, "CONFIG_INVALID"));
    }
    const lostFile = this.#inputs?.found().some((path) => !inputs.found().includes(path));
    if ((fault || lostFile) && (await inputs.changesWithin(SAVE_GRACE_MS))) return this.#reload();
    this.#inputs = inputs;
    this.current = config;
    this.fault = fault;
    this.onChange();
  }
}
