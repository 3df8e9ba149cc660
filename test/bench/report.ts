/** Turns cells into tables: aligned for a terminal, or Markdown. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg, machine, release, totalmem, type } from "node:os";
import process from "node:process";
import { VERSION } from "../../src/api/version.ts";
import { DENO, REPO } from "../support/toolbay.ts";

export function describeMachine(peerVersions) {
  const sdk = JSON.parse(readFileSync(`${REPO}node_modules/@modelcontextprotocol/sdk/package.json`, "utf8"));
  const deno = execFileSync(DENO, ["--version"], { encoding: "utf8" }).split(" ")[1];
  const versions = [
    `toolbay ${VERSION}`,
    `Node ${process.versions.node}`,
    `Deno ${deno}`,
    `SDK ${sdk.version}`,
  ];
  const hardware = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `${hardware}, ${type()} ${release()} ${machine()}, load ${loadavg()[0].toFixed(1)} at the start.
${[...versions, ...peerVersions].join(", ")}.`;
}

export function describeSection({ title, subjects, targets }, cells, isMarkdown) {
  const ratios = targets.flatMap((target) => ratioRow(target, cells));
  const tables = [
    figureRows(
      subjects.filter((subject) => cells.some((cell) => cell.subject === subject)),
      cells,
    ),
    ...(ratios.length > 0 ? [[["Figure", "Of", "Divided by", "Ratio", "Target", "Outcome"], ...ratios]] : []),
  ];
  return [isMarkdown ? `## ${title}` : title, ...tables.map((rows) => table(rows, isMarkdown))].join("\n\n");
}

export function describeMethods(cells, isMarkdown) {
  const measures = [...new Set(cells.map(({ measure }) => measure))];
  const lines = measures.map(
    ({ figures, method }) => `- ${Object.keys(figures)[0].split(",")[0]}: ${method}`,
  );
  const preface =
    "Figures are medians unless named otherwise. Subjects take turns, and every answer is checked. " +
    "The library runs in the benchmark's own process, and each figure of the CLI is a whole run of the command.";
  return `${isMarkdown ? "## " : ""}Method\n\n${preface}\n\n${lines.join("\n")}`;
}

function find(cells, { subject, workload, measure }) {
  return cells.find(
    (cell) => cell.subject === subject && cell.workload === workload && cell.measure === measure,
  );
}

function figureOf({ measure, samples }, figure) {
  return Object.values(measure.figures)[figure](samples.flat());
}

function nameOf({ measure, figure }) {
  return Object.keys(measure.figures)[figure];
}

function figureRows(subjects, cells) {
  const leaders = cells.filter(
    (cell) =>
      cell === cells.find(({ workload, measure }) => workload === cell.workload && measure === cell.measure),
  );
  const rows = leaders.flatMap(({ workload, measure }) => {
    const row = subjects.map((subject) => find(cells, { subject, workload, measure }));
    const counts = row.flatMap((cell) => (cell ? [cell.samples.length] : []));
    const range = [...new Set([Math.min(...counts), Math.max(...counts)])].join(" to ");
    return Object.keys(measure.figures).map((name, figure) => {
      const values = row.map((cell) =>
        !cell ? "-" : cell.error ? "failed" : format(figureOf(cell, figure)),
      );
      return [name, workload.label, ...values, range];
    });
  });
  return [["Figure", "With", ...subjects.map(({ name }) => name), "Samples"], ...rows];
}

/** None if either figure was not taken. */
function ratioRow({ own, base, ...bound }, cells) {
  const [top, bottom] = [find(cells, own), find(cells, base)];
  if (!top || !bottom || top.error || bottom.error) return [];
  const ratio = figureOf(top, own.figure) / figureOf(bottom, base.figure);
  const words = (place) => [place.subject.name, place.workload.label, nameOf(place)];
  const [subject, workload, name] = words(own);
  const difference = words(base).filter((word) => !words(own).includes(word));
  return [[name, `${subject}, ${workload}`, difference.join(": "), format(ratio), ...verdict(ratio, bound)]];
}

/** The target and the outcome. `as` names what the figure is held as, where that is not what its name says. */
function verdict(ratio, { atMost, atLeast, below, as }) {
  const judge = (bound, isMet) =>
    [bound, isMet ? "met" : "MISSED"].map((words) => (as ? `${words} as ${as}` : words));
  if (atMost) return judge(`at most ${atMost}`, ratio <= atMost);
  if (atLeast) return judge(`at least ${atLeast}`, ratio >= atLeast);
  if (below) return judge(`below ${below}`, ratio < below);
  return ["none", "comparison"];
}

function format(value) {
  return value.toLocaleString(
    "en",
    value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );
}

/** A column that holds numbers is aligned to the right. */
function table([head, ...body], isMarkdown) {
  const columns = head.map((title, index) => ({
    width: Math.max(3, title.length, ...body.map((row) => row[index].length)),
    isNumeric: body.some((row) => /^[\d.,]+$/.test(row[index])),
  }));
  const rule = columns.map(({ width, isNumeric }) =>
    (isMarkdown && isNumeric ? ":" : "").padStart(width, "-"),
  );
  const line = (row) => {
    const padded = columns.map(({ width, isNumeric }, index) =>
      row[index][isNumeric ? "padStart" : "padEnd"](width),
    );
    return isMarkdown ? `| ${padded.join(" | ")} |` : padded.join("  ").trimEnd();
  };
  return [head, rule, ...body].map(line).join("\n");
}
