/** The file in which `toolbay call --record` keeps an editor's replies, and its replay. */
import { AssertionError } from "node:assert";
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import * as v from "valibot";
import { messageOf, ToolbayError } from "../api/fault.ts";
import { isRecord } from "../api/schema.ts";
import { Inputs } from "../config/inputs.ts";
import { replaceFile } from "../config/state-dir.ts";
import { describeNearest, describeRequest, type EditorRequest, keyOfRequest } from "./editor-request.ts";
import type { StandIn } from "./stand-in.ts";

/** The failures that are the editor's answer. Any other tells of the connection, and is not worth keeping. */
const ANSWERED = ["EDITOR_CALL_FAILED", "COMPILATION_FAILED", "NOT_FOUND", "INVALID_ARGUMENTS"] as const;

const object = v.custom<Record<string, unknown>>(isRecord, "Expected an object");

export const recordedFault = v.object({
  code: v.picklist(ANSWERED),
  message: v.string(),
  hint: v.optional(v.string()),
});

const reply = { value: v.optional(v.unknown()), error: v.optional(recordedFault) };

// Loose, so that a note which someone has added survives the next recording.
const recordingSchema = v.looseObject({
  toolbayRecording: v.literal(1),
  kind: v.optional(v.picklist(["unity-socket", "unity-pipeline", "mcp"])),
  calls: v.array(
    v.union([
      v.looseObject({ tool: v.string(), args: object, ...reply }),
      // A line each, so that a change to the code reads as one in a diff.
      v.looseObject({ csharp: v.array(v.string()), ...reply }),
    ]),
  ),
  tools: v.array(
    v.object({
      editorName: v.string(),
      groups: v.array(v.string()),
      listing: v.looseObject({ name: v.string(), inputSchema: object }),
    }),
  ),
});

export type Recording = v.InferOutput<typeof recordingSchema>;
export type RecordedCall = Recording["calls"][number];

/** Undefined if there is no such file. Throws for a file that is anything but a recording. */
export function readRecording(file: string): Recording | undefined {
  const text = new Inputs().readText(file);
  try {
    return text === undefined ? undefined : v.parse(recordingSchema, JSON.parse(text));
  } catch (error) {
    const path = v.isValiError(error) && v.getDotPath(error.issues[0]);
    throw new ToolbayError({
      code: "USAGE",
      message: `This is not a recording: ${path ? `"${path}": ` : ""}${messageOf(error)}`,
      hint: "Name a file that toolbay call --record wrote, or record to a new one.",
      location: { file },
    });
  }
}

export function writeRecording(file: string, recording: Recording): void {
  mkdirSync(dirname(file), { recursive: true });
  replaceFile(file, `${JSON.stringify(recording, undefined, 2)}\n`);
}

export function requestOf(call: RecordedCall): EditorRequest {
  const { tool, args, csharp } = call;
  return Array.isArray(csharp) ? { csharp: csharp.join("\n") } : ({ tool, args } as EditorRequest);
}

/** Replies to one request come in the order of recording, and the last repeats. */
export function fromRecording(file: string): StandIn {
  const recordIt = `Record it with: toolbay call TOOL [JSON] --record ${JSON.stringify(file)}`;
  const recording = readRecording(file);
  if (!recording) {
    const message = "There is no such recording";
    throw new ToolbayError({ code: "NOT_FOUND", message, hint: recordIt, location: { file } });
  }
  const { kind, calls, tools } = recording;
  const queues = new Map<string, RecordedCall[]>();
  for (const call of calls) {
    const key = keyOfRequest(requestOf(call));
    queues.set(key, [...(queues.get(key) ?? []), call]);
  }
  return {
    status: { state: "ready", kind },
    tools,
    answer(request) {
      const queue = queues.get(keyOfRequest(request)) ?? [];
      const call = queue.length > 1 ? queue.shift() : queue[0];
      if (call?.error) throw new ToolbayError(call.error);
      if (call) return call.value;
      const nearest = describeNearest(request, calls.map(requestOf)) ?? "The recording has no calls.";
      const message = `There is no recording of ${describeRequest(request)}\n${nearest}\n${recordIt}`;
      throw new AssertionError({ message });
    },
  };
}
