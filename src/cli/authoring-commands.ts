import process from "node:process";
import { type Command, Option } from "commander";
import { CLIENT_NAMES } from "./clients/catalog.ts";

export const STYLES = ["typed", "schema", "class", "runtime"] as const;

export function declareAuthoring(
  command: (usage: string, description: string, example: string) => Command,
): void {
  const exitWith = (code: number): void => {
    process.exitCode = code;
  };

  const { parent } = command(
    "new <name>",
    "Write a working plugin and its test.",
    "new count_lines --style class",
  )
    .addOption(new Option("--style <style>", "how it declares its tool").choices(STYLES).default("typed"))
    .action(async (name, options) => exitWith((await import("./new.ts")).newPlugin(name, options)));

  parent?.commands
    .find((each) => each.name() === "call")
    ?.option("--record <file>", "add the editor's replies to a recording, for tests");

  command(
    "test [files...]",
    "Run the plugins' tests, with no install or build.",
    "test plugins/greet.test.ts",
  )
    .option("--filter <pattern>", "only the tests whose names match this regular expression")
    .action(async (files, options) =>
      exitWith(await (await import("./run-tests.ts")).runTests(files, options)),
    );

  command("types", "Set up completion, and generate types for the connected editor's tools.", "types").action(
    async (options) => exitWith(await (await import("./types.ts")).types(options)),
  );

  command("check", "Load every enabled plugin, and fail if one is broken.", "check --client vscode")
    .addOption(
      new Option(
        "--client <names...>",
        "warn of what these would drop or cut; by default, those that are set up",
      ).choices(CLIENT_NAMES),
    )
    .option("--json", "print the findings as JSON")
    .action(async (options) => exitWith(await (await import("./check.ts")).check(options)));

  command("doctor", "Find the broken link between a client, toolbay and the editor.", "doctor")
    .option("--json", "print the findings as JSON")
    .action(async (options) => exitWith(await (await import("./doctor.ts")).doctor(options)));
}
