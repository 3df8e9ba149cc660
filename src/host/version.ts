import { type Fault, formatLocation, type SourceLocation, toFault } from "../api/fault.ts";
import { displayPath, withDisplayPath } from "../config/paths.ts";
import type { PluginSettings } from "../config/plugin-settings.ts";
import type { Bundle } from "../loader/bundle.ts";
import { originalLocation, withInlineMap } from "../loader/source-map.ts";
import {
  BUNDLE_FRAME,
  type BundlePosition,
  type Load,
  type ProcessFault,
} from "../plugin-process/messages.ts";
import { explainDenial, explainImport } from "../runner/deno-faults.ts";
import type { Launch } from "../runner/launch.ts";
import { findEarlyError } from "./early-errors.ts";

interface VersionParts {
  projectRoot: string;
  id: string;
  entry: string;
  bundle: Bundle;
  settings: PluginSettings;
  launch: Launch;
  /** Equal hashes behave alike. */
  hash: string;
  isInspected: boolean;
}

/** One build of a plugin with its settings: all that a process needs, and the way back to the source. */
export class Version {
  /** Replaced when a save moves lines about and changes nothing else. */
  parts: VersionParts;

  constructor(parts: VersionParts) {
    this.parts = parts;
  }

  toLoad(): Load {
    const { projectRoot, bundle, settings, isInspected } = this.parts;
    const code = isInspected ? withInlineMap(projectRoot, bundle) : bundle.code;
    return { code, options: settings.options, projectRoot };
  }

  locate(position: BundlePosition | undefined): SourceLocation {
    const { projectRoot, bundle, entry } = this.parts;
    return (
      (position && originalLocation(projectRoot, bundle, position)) ?? {
        file: displayPath(projectRoot, entry),
      }
    );
  }

  mapText(text: string): string {
    return text.replace(BUNDLE_FRAME, (_frame, line, column) =>
      formatLocation(this.locate([+line, +column])),
    );
  }

  /** A fault from this version's process, in the author's terms. `site` stands in if its stack has no place. */
  explain(thrown: unknown, site?: BundlePosition): Fault {
    const { projectRoot, id, bundle, settings } = this.parts;
    const { position, ...fault }: ProcessFault = toFault(thrown, "LOAD_FAILED");
    fault.message = this.mapText(fault.message);
    // The caller's mistake has no place in the author's files.
    if (position || fault.code !== "INVALID_ARGUMENTS")
      fault.location ??= this.locate(position ?? site ?? findEarlyError(bundle.code, fault.message));
    const told = explainImport(bundle, position, fault);
    const privateDirs = settings.restriction?.privateDirs;
    return withDisplayPath(
      projectRoot,
      privateDirs ? explainDenial(projectRoot, id, privateDirs, told) : told,
    );
  }
}
