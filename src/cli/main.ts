#!/usr/bin/env node
import process from "node:process";
import { Command, CommanderError } from "commander";
import { formatFault, ToolbayError } from "../api/fault.ts";
import { VERSION } from "../api/version.ts";
import { declareAuthoring } from "./authoring-commands.ts";
import { CLIENT_NAMES } from "./clients/catalog.ts";
import { declareDev, parsePort } from "./dev-command.ts";
import { EXIT, printError } from "./output.ts";

const program = new Command("toolbay")
  .description("Hot-reloading MCP tools from a folder of TypeScript files.")
  .version(VERSION)
  .option("--project <dir>", "the project; by default the nearest folder upward with a config, else this one")
  .configureHelp({ showGlobalOptions: true })
  .addHelpText(
    "after",
    "\nExit codes: 0 success, 1 a tool, plugin or config failed, 2 wrong usage or unknown tool.",
  )
  .exitOverride();

/** Each action imports its own code, so that a command loads only what it uses. */
function command(usage: string, description: string, example: string): Command {
  return program
    .command(usage)
    .description(description)
    .addHelpText("after", `\nExample:\n  toolbay ${example}`)
    .hook("preAction", (self) => void self.setOptionValue("project", program.opts().project));
}

function exitWith(code: number): void {
  process.exitCode = code;
}

command("init", "Make a first plugin and the config, and connect MCP clients.", "init --client claude")
  .option(
    "--client <name>",
    `${CLIENT_NAMES.join(", ")}; may be repeated`,
    (name: string, names: string[] = []) => [...names, name],
  )
  .action(async (options) => (await import("./init.ts")).init({ client: [], ...options }));

command("serve", "Serve the tools to an MCP client on stdio, or to many over HTTP.", "serve --http 7300")
  .option("--http <port>", "serve Streamable HTTP at /mcp; 0 takes any free port", parsePort)
  .option("--bind <address>", "listen there, and not on 127.0.0.1")
  .option("--no-auth", "want no bearer token; for loopback only")
  .action(async (options) => (await import("./serve.ts")).serve(options));

command("list", "List the tools that a client would see.", "list --json")
  .option("--json", "print them with their schemas")
  .action(async (options) => exitWith(await (await import("./list.ts")).list(options)));

command(
  "call <tool> [json]",
  "Call a tool. Give - to read its arguments from stdin.",
  `call greet '{"name":"Ada"}'`,
)
  .option("--json", "print the whole MCP result")
  .action(async (tool, json, options) =>
    exitWith(await (await import("./call.ts")).call(tool, json, options)),
  );

for (const [verb, enabled] of [
  ["enable", true],
  ["disable", false],
] as const) {
  command(
    `${verb} <name>`,
    `Switch a plugin, tool or group ${enabled ? "on" : "off"} in the config.`,
    `${verb} greet`,
  )
    .option("--tool", "the name is a tool's, or a glob")
    .option("--group", "the name is a group's, or a glob")
    .option("--local", "write to config/toolbay.local.json")
    .action(async (name, options) => exitWith((await import("./toggle.ts")).toggle(name, enabled, options)));
}

command("reconnect", "Have running hosts try the editor again after it refused them.", "reconnect").action(
  async (options) => exitWith((await import("./reconnect.ts")).reconnect(options)),
);

declareDev(command);
declareAuthoring(command);

// A reader such as `head` may leave early.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) exitWith(error.exitCode === 0 ? EXIT.ok : EXIT.usage);
  else if (error instanceof ToolbayError) {
    printError(formatFault(error.fault));
    exitWith(error.code === "USAGE" ? EXIT.usage : EXIT.failed);
  } else throw error;
}
