import process from "node:process";
import { stripVTControlCharacters, styleText } from "node:util";
import { HOST_SOURCE } from "../host/log.ts";
import { formatDuration, formatTime, renderResult } from "./format.ts";
import type { CallDetail, CodeFrame, Entry } from "./messages.ts";

type Style = "red" | "green" | "yellow" | "blue" | "magenta" | "cyan" | "dim" | "bold";

const STYLES = {
  Added: "green",
  Removed: "magenta",
  Refreshed: "cyan",
  Mended: "green",
  Editor: "blue",
  debug: "dim",
  info: "dim",
  warn: "yellow",
  error: "red",
} as const;
const LABEL_WIDTH = "Refreshed".length;
const MARGIN = " ".repeat("00:00:00 ".length);
/** A reader that has stalled must not make the host grow. */
const MAX_UNREAD_BYTES = 16 * 1024 * 1024;
const HAS_COLOUR = process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";

export function printBanner(rows: [label: string, value: string, note?: string][]): void {
  const lines = rows.map(([label, value, note = ""]) =>
    `  ${paint("bold", label.padEnd(8))} ${paint("cyan", plain(value))}  ${paint("dim", plain(note))}`.trimEnd(),
  );
  console.log(`\n${lines.join("\n")}\n`);
}

export function printEntry({ time, level, event, source, message, durationMs, frame }: Entry): void {
  const [first = "", ...rest] = plain(message).split("\n");
  const origin = source === HOST_SOURCE || event === "Editor" ? "" : plain(source);
  const took = durationMs === undefined ? "" : formatDuration(durationMs);
  const words = event
    ? [first, paint("dim", origin && `(${origin})`), paint("dim", took)]
    : [paint("dim", origin && `[${origin}]`), first];
  printBlock(time, STYLES[event ?? level], event ?? level, words, [...rest, ...frameLines(frame)]);
}

/** One line, and below it the result if this is the call that `--call` asked for. */
export function printCall({
  time,
  durationMs,
  name,
  preview,
  caller,
  isError,
  result,
  frame,
}: CallDetail): void {
  const words = [plain(name), paint("dim", `${plain(preview)} (${caller}) ${formatDuration(durationMs)}`)];
  const body =
    caller === "terminal" ? [...plain(renderResult(result)).split("\n"), ...frameLines(frame)] : [];
  printBlock(time + durationMs, isError ? "red" : "blue", isError ? "Failed" : "Called", words, body);
}

function printBlock(time: number, style: Style, label: string, words: string[], body: string[]): void {
  if (process.stdout.writableLength > MAX_UNREAD_BYTES) return;
  const head = [paint("dim", formatTime(time)), paint(style, label.padEnd(LABEL_WIDTH)), ...words];
  console.log([head.filter(Boolean).join(" "), ...body.map((line) => line && MARGIN + line)].join("\n"));
}

function frameLines(frame: CodeFrame | undefined): string[] {
  if (!frame) return [];
  const width = `${frame.firstLine + frame.lines.length - 1}`.length;
  const gutter = (number: number | ""): string => paint("dim", `${`${number}`.padStart(width)} |`);
  // A tab's width would depend on the gutter.
  const untab = (text: string): string => plain(text).replaceAll("\t", "  ");
  const lines = frame.lines.flatMap((text, index) => {
    const number = frame.firstLine + index;
    if (number !== frame.line) return `  ${gutter(number)} ${untab(text)}`;
    const mark = `  ${gutter("")} ${untab(frame.indent)}${paint("red", "^")}`;
    return [`${paint("red", ">")} ${gutter(number)} ${untab(text)}`, mark];
  });
  return ["", ...lines, ""];
}

function paint(style: Style, text: string): string {
  return HAS_COLOUR && text ? styleText(style, text, { validateStream: false }) : text;
}

/** Text from a plugin or the editor must not drive the terminal. */
function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\t\n]/gu, "");
}
