/** Whether each client's entry could start toolbay on this project. The commands are looked up, never run. */
import { existsSync, realpathSync } from "node:fs";
import { basename, resolve } from "node:path";
import process from "node:process";
import { toFault } from "../../api/fault.ts";
import { isFile } from "../../config/inputs.ts";
import { resolvePath, withDisplayPath } from "../../config/paths.ts";
import { CLIENT_NAMES, CLIENTS, type ClientName } from "../clients/catalog.ts";
import { launchOf, readEntry, usesHttp } from "../clients/client-file.ts";
import { type Launch, onClientPath } from "../clients/launch.ts";
import { type Finding, failure } from "./findings.ts";

export function examineClients(root: string): Finding[] {
  const findings = CLIENT_NAMES.flatMap((name) => {
    try {
      return examineClient(root, name) ?? [];
    } catch (error) {
      return failure(withDisplayPath(root, toFault(error, "CONFIG_INVALID")));
    }
  });
  if (findings.length > 0) return findings;
  const fix = `Run toolbay init --client ${CLIENT_NAMES.join("|")}.`;
  return [{ status: "warn", message: "No client's file in this project names toolbay", fix }];
}

function examineClient(root: string, name: ClientName): Finding | undefined {
  const client = CLIENTS[name];
  const entry = readEntry(root, client);
  if (!entry) return undefined;
  const subject = `${client.title}'s entry in ${client.file}`;
  if (usesHttp(entry)) {
    return {
      status: "skip",
      message: `${subject} uses HTTP, so it needs toolbay serve --http to be running`,
    };
  }
  if (entry.enabled === false || entry.disabled === true) {
    return { status: "warn", message: `${subject} is switched off`, fix: "Switch it on in that file." };
  }
  const launch = launchOf(entry, root, client);
  const flaw = launch ? flawOf(launch, root) : "has no command";
  if (flaw)
    return { status: "fail", message: `${subject} ${flaw}`, fix: `Run toolbay init --client ${name}.` };
  return { status: "ok", message: `${subject} names this project and a command that exists` };
}

function flawOf({ command, args }: Launch, root: string): string | undefined {
  // Only the client knows what its other variables stand for.
  const isKnown = (word: string): boolean => !word.includes("${");
  if (isKnown(command) && !isProgram(command, root)) return `starts ${command}, which was not found`;
  const script = args.find((word) => /\.m?[jt]s$/.test(word) && isKnown(word));
  if (script && !existsSync(resolve(root, script))) return `runs ${script}, which does not exist`;
  if (!args.includes("serve")) return 'lacks the word "serve"';
  const project = args.includes("--project") ? args[args.indexOf("--project") + 1] : undefined;
  if (project === undefined || !isKnown(project)) return undefined;
  const served = resolvePath(root, project);
  return existsSync(served) && realpathSync.native(served) === root
    ? undefined
    : `serves another folder, ${project}`;
}

function isProgram(command: string, root: string): boolean {
  const extensions = ["", ...(process.env.PATHEXT?.split(";") ?? [])];
  if (basename(command) === command) return onClientPath(command, extensions).length > 0;
  return extensions.some((extension) => isFile(resolve(root, command + extension)));
}
