/** `npm run bench -- --help`. Tables go to stdout, and progress and failures to stderr. */
import { mkdtempSync, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import process from "node:process";
import { Command, InvalidArgumentError } from "commander";
import { installPeers } from "./peers.ts";
import { killLaunched } from "./processes.ts";
import { describeMachine, describeMethods, describeSection } from "./report.ts";
import { plan, runTrial } from "./sampler.ts";
import { DEFAULT_SECTIONS, FEATURE_SECTIONS, peerSection } from "./sections.ts";

const MOST_SAMPLES = 1000;

const program = new Command("npm run bench --")
  .description(
    "Measures toolbay beside a plain SDK server. It fails on a wrong answer, not on a missed target or a peer's failure.",
  )
  .option("--peers", "measure beside mcp-use and Python FastMCP instead; needs micromamba")
  .option("--peers-dir <dir>", "install the peers here and keep them, or use those that are here")
  .option("--features", "measure each feature through each interface instead")
  .option("--only <rows...>", "a section, workload or measure, or several joined as in stdio/500/save")
  .option("--subject <names...>", "only the columns with these names")
  .option("--samples <count>", "take this many samples of each figure, however long they take", parseCount)
  .option("--markdown", "print Markdown")
  .addHelpText("after", "\nProjects are made under TMPDIR, so its disk is the one that is measured.")
  .parse();
const options = program.opts();

function parseCount(text) {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MOST_SAMPLES) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from 1 to ${MOST_SAMPLES}.`);
}

function isWanted(section, { subject, workload, measure }) {
  const ids = [section.id, workload.id, measure.id];
  const isRow = options.only?.some((row) => row.split("/").every((id) => ids.includes(id))) ?? true;
  return isRow && (options.subject?.includes(subject.name) ?? true);
}

function choicesIn(section) {
  const cells = plan(section, () => true).flat();
  const list = (pick) => [...new Set(cells.map(pick))].join(" ");
  return `${section.id}
  workloads: ${list(({ workload }) => workload.id)}
  measures: ${list(({ measure }) => measure.id)}
  subjects: ${list(({ subject }) => `"${subject.name}"`)}`;
}

// However the run ends, its processes go, and then every temporary folder.
const scratch = mkdtempSync(join(tmpdir(), "toolbay-bench-"));
process.env.TMPDIR = scratch;
process.on("exit", () => {
  killLaunched();
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
});
for (const signal of ["SIGINT", "SIGTERM"])
  process.on(signal, () => process.exit(128 + constants.signals[signal]));

const folder = (options.peers || options.peersDir) && resolve(options.peersDir ?? join(scratch, "peers"));
const extras = [...(folder ? [peerSection(folder)] : []), ...(options.features ? FEATURE_SECTIONS : [])];
const sections = extras.length > 0 ? extras : DEFAULT_SECTIONS;
const plans = sections
  .map((section) => ({ section, trials: plan(section, (cell) => isWanted(section, cell)) }))
  .filter(({ trials }) => trials.flat().length > 0);
if (plans.length === 0)
  program.error(`Nothing matches. This run has:\n${sections.map(choicesIn).join("\n")}`);

try {
  console.log(describeMachine(folder ? installPeers(folder) : []));
} catch (error) {
  program.error(error.message);
}

for (const { section, trials } of plans) {
  console.error(`\nMeasuring ${section.id}`);
  for (const cells of trials) await runTrial(cells, { samples: options.samples, budgetMs: section.budgetMs });
  console.log(`\n${describeSection(section, trials.flat(), options.markdown)}`);
  for (const { subject, workload, measure, error } of trials.flat().filter(({ error }) => error)) {
    console.error(`\n${subject.name} failed at ${section.id}/${workload.id}/${measure.id}: ${error.message}`);
    if (!subject.isPeer) process.exitCode = 1;
  }
}
console.log(
  `\n${describeMethods(
    plans.flatMap(({ trials }) => trials.flat()),
    options.markdown,
  )}`,
);
console.error(`\nTook ${Math.round(process.uptime())} s`);
