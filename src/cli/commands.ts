/** Every command's name, options and help. Each imports its code when it runs, so none pays for another's. */
import process from "node:process";
import { Command, InvalidArgumentError, Option } from "commander";
import { VERSION } from "../api/version.ts";
import { CLIENT_NAMES } from "./clients/catalog.ts";
import { EXIT } from "./output.ts";
import { STYLES } from "./scaffold/templates.ts";

export const program = new Command("toolbay")
  .description("Hot-reloading MCP tools from a folder of TypeScript files.")
  .version(VERSION)
  .option("--project <dir>", "the project; by default the nearest folder upward with a config, else this one")
  .configureHelp({ showGlobalOptions: true })
  .addHelpText(
    "after",
    "\nExit codes: 0 success, 1 a tool, plugin or config failed, 2 wrong usage or unknown tool.",
  )
  .exitOverride();

const ADA = `greet '{"name":"Ada"}'`;

command("init", "Make a first plugin and the config, and connect MCP clients.", "--client claude")
  .option("--client <name>", `${CLIENT_NAMES.join(", ")}; may be repeated`, collect)
  .action(async (options) =>
    exitWith(await (await import("./scaffold/init.ts")).init({ client: [], ...options })),
  );

command("new <name>", "Write a working plugin and its test.", "count_lines --style class")
  .addOption(new Option("--style <style>", "how it declares its tool").choices(STYLES).default("typed"))
  .action(async (name, options) => exitWith((await import("./scaffold/new.ts")).newPlugin(name, options)));

command(
  "types",
  "Set up completion, and generate types for the connected editor's tools.",
  "--project .",
).action(async (options) => exitWith(await (await import("./scaffold/types.ts")).types(options)));

command("serve", "Serve the tools to an MCP client on stdio, or to many over HTTP.", "--http 7300")
  .option("--http <port>", "serve Streamable HTTP at /mcp; 0 takes any free port", parsePort)
  .option("--bind <address>", "listen there, and not on 127.0.0.1")
  .option("--no-auth", "want no bearer token; for loopback only")
  .action(async (options) => (await import("./serve.ts")).serve(options));

command("dev [json]", "Watch the plugins, with a live page and MCP over HTTP.", `--call ${ADA}`)
  .option("--call <tool>", "call this tool with [json], now and after each save")
  .option("--http <port>", "the port; by default 8665, or a free one if that is taken", parsePort)
  .option("--inspect <plugin>", "open this plugin's process to a debugger")
  .option("--inspect-port <port>", "the debugger's port; 0 takes a free one", parsePort, 9229)
  .action(async (json, options) => (await import("./dev.ts")).devCommand(json, options));

command("list", "List the tools that a client would see.", "--json")
  .option("--json", "print them with their schemas")
  .action(async (options) => exitWith(await (await import("./list.ts")).list(options)));

command("call <tool> [json]", "Call a tool. Give - to read its arguments from stdin.", ADA)
  .option("--json", "print the whole MCP result")
  .option("--record <file>", "add the editor's replies to a recording, for tests")
  .action(async (tool, json, options) =>
    exitWith(await (await import("./call.ts")).call(tool, json, options)),
  );

command("test [files...]", "Run the plugins' tests, with no install or build.", "plugins/greet.test.ts")
  .option("--filter <pattern>", "only the tests whose names match this regular expression")
  .action(async (files, options) => {
    const { runTests } = await import("../testing/run-tests.ts");
    exitWith((await runTests(files, options)) ? EXIT.ok : EXIT.failed);
  });

for (const verb of ["enable", "disable"]) {
  const enabled = verb === "enable";
  command(
    `${verb} <name>`,
    `Switch a plugin, tool or group ${enabled ? "on" : "off"} in the config.`,
    "greet",
  )
    .option("--tool", "the name is a tool's, or a glob")
    .addOption(new Option("--group", "the name is a group's, or a glob").conflicts("tool"))
    .option("--local", "write to config/toolbay.local.json")
    .action(async (name, options) => exitWith((await import("./toggle.ts")).toggle(name, enabled, options)));
}

const CLIENT_HELP = "warn of what these would drop or cut; by default, those that are set up";

command("check", "Load every enabled plugin, and fail if one is broken.", "--client vscode")
  .addOption(new Option("--client <names...>", CLIENT_HELP).choices(CLIENT_NAMES))
  .option("--json", "print the findings as JSON")
  .action(async (options) => exitWith(await (await import("./diagnose/check.ts")).check(options)));

command("doctor", "Find the broken link between a client, toolbay and the editor.", "--json")
  .option("--json", "print the findings as JSON")
  .action(async (options) => exitWith(await (await import("./diagnose/doctor.ts")).doctor(options)));

command("reconnect", "Have running hosts try the editor again after it refused them.", "--project .").action(
  async (options) => exitWith((await import("./reconnect.ts")).reconnect(options)),
);

function command(usage: string, description: string, exampleArguments: string): Command {
  const added = program.command(usage).description(description);
  return added
    .addHelpText("after", `\nExample:\n  toolbay ${added.name()} ${exampleArguments}`)
    .hook("preAction", () => void added.setOptionValue("project", program.opts().project));
}

function exitWith(code: number): void {
  process.exitCode = code;
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError("A port is a number from 0 to 65535.");
}
