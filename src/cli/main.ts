import process from "node:process";
import { CommanderError } from "commander";
import { formatFault, ToolbayError } from "../api/fault.ts";
import { program } from "./commands.ts";
import { EXIT, printError } from "./output.ts";

// A reader such as `head` may leave early.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  } else if (error instanceof ToolbayError) {
    printError(formatFault(error.fault));
    process.exitCode = error.code === "USAGE" ? EXIT.usage : EXIT.failed;
  } else {
    throw error;
  }
});
