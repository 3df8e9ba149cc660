// Stands where Unity's relay does: stdio on one side, the simulated editor's port on the other.
import { readFileSync } from "node:fs";
import { connect } from "node:net";

const editor = connect(JSON.parse(readFileSync(process.argv[2], "utf8")).port, "127.0.0.1");
process.stdin.pipe(editor).pipe(process.stdout);
editor
  .on("error", (error) => console.error(error.message))
  .on("close", () => process.stdout.end(process.exit));
