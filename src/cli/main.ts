#!/usr/bin/env node
import module from "node:module";
import process from "node:process";
import { CommanderError } from "commander";
import { formatFault, ToolbayError } from "../api/fault.ts";
import { program } from "./commands.ts";
import { EXIT, printError } from "./output.ts";

// From Node 22 on, this spares each later start the compiling of the command's code.
(module as { enableCompileCache?: () => void }).enableCompileCache?.();

// A reader such as `head` may leave early.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  } else if (error instanceof ToolbayError) {
    printError(formatFault(error.fault));
    process.exitCode = error.code === "USAGE" ? EXIT.usage : EXIT.failed;
  } else {
    throw error;
  }
}
