import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { formatFault, ToolbayError, toFault } from "../../api/fault.ts";
import {
  CONFIG_FILE,
  displayPath,
  findProjectRoot,
  LOCAL_CONFIG_FILE,
  resolvePath,
  withDisplayPath,
} from "../../config/paths.ts";
import { ownPluginDirs } from "../../config/plugin-settings.ts";
import { readConfig } from "../../config/read.ts";
import { lineEndOf } from "../../config/user-file.ts";
import { CLIENT_NAMES, CLIENTS, type Client, type ClientName } from "../clients/catalog.ts";
import { readEntry, writeEntry } from "../clients/client-file.ts";
import { isPersonal, launchFor, packageFromProject } from "../clients/launch.ts";
import { EXIT, print, printError } from "../output.ts";
import { writing } from "./project-files.ts";
import { firstConfig, PLUGIN_TEMPLATES } from "./templates.ts";

/** Each step does only what is missing, and one that fails does not stop the others. */
export async function init(options: { project?: string; client: string[] }): Promise<number> {
  const mayAsk = options.client.length === 0 && process.stdin.isTTY && process.stdout.isTTY;
  const clients = [...new Set(mayAsk ? await askForClients() : options.client)].map(clientNamed);
  if (options.project !== undefined) {
    const dir = resolvePath(".", options.project);
    writing(".", dir, () => mkdirSync(dir, { recursive: true }));
  }
  const root = findProjectRoot(options.project);
  print(`Project: ${root}`);
  const connections = clients.map((client) => () => connect(root, client));
  let code: number = EXIT.ok;
  for (const step of [addConfig, addFirstPlugin, ignoreLocalConfig, ...connections]) {
    try {
      step(root);
    } catch (error) {
      printError(formatFault(withDisplayPath(root, toFault(error, "USAGE"))));
      printError("That file was left as it is.");
      code = EXIT.failed;
    }
  }
  if (clients.length === 0) print(`To connect a client: toolbay init --client ${CLIENT_NAMES.join("|")}`);
  return code;
}

async function askForClients(): Promise<string[]> {
  const prompt = `Which clients do you use? (${CLIENT_NAMES.join(", ")}; Enter for none) `;
  const terminal = createInterface({ input: process.stdin, output: process.stdout, prompt });
  terminal.prompt();
  // Unlike a question, the lines simply end at Ctrl+C or Ctrl+D.
  const { done, value } = await terminal[Symbol.asyncIterator]().next();
  terminal.close();
  if (done) throw new ToolbayError({ code: "CANCELLED", message: "Nothing was changed" });
  return value.toLowerCase().match(/[^\s,]+/g) ?? [];
}

function clientNamed(name: string): Client {
  if (Object.hasOwn(CLIENTS, name)) return CLIENTS[name as ClientName];
  const hint = `The clients are ${CLIENT_NAMES.join(", ")}.`;
  throw new ToolbayError({ code: "USAGE", message: `Unknown client "${name}"`, hint });
}

function addConfig(root: string): void {
  if (existsSync(join(root, CONFIG_FILE))) return;
  const installed = packageFromProject(root);
  const schemaPath = installed && posix.join("..", installed, "config/toolbay.schema.json");
  create(root, join(root, CONFIG_FILE), firstConfig(schemaPath));
}

function addFirstPlugin(root: string): void {
  const [dir] = ownPluginDirs(root, readConfig(root));
  if (!dir || (existsSync(dir) && readdirSync(dir).some((name) => !name.startsWith(".")))) return;
  create(root, join(dir, "hello.ts"), PLUGIN_TEMPLATES.typed("hello"));
}

function ignoreLocalConfig(root: string): void {
  const path = join(root, ".gitignore");
  const text = existsSync(path) ? readFileSync(path, "utf8") : "";
  if (text.split("\n").some((line) => line.trim().replace(/^\//, "") === LOCAL_CONFIG_FILE)) return;
  const eol = lineEndOf(text);
  appendFileSync(path, `${text === "" || text.endsWith("\n") ? "" : eol}${LOCAL_CONFIG_FILE}${eol}`);
  print(`Added ${LOCAL_CONFIG_FILE} to .gitignore`);
}

function connect(root: string, client: Client): void {
  const launch = launchFor(client, root);
  const { command, args } = readEntry(root, client) ?? {};
  if (!writeEntry(root, client, launch)) {
    print(`${client.title} is already set up in ${client.file}`);
    return;
  }
  print(`Set up ${client.title} in ${client.file}. ${client.nextStep}`);
  if (command) print(`  It replaces the command ${JSON.stringify([command, args ?? []].flat())}`);
  if (isPersonal(launch)) print("  The entry names a path on this machine, so each user runs init.");
}

function create(root: string, path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { flag: "wx" });
  print(`Created ${displayPath(root, path)}`);
}
