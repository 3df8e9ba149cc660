import { Buffer } from "node:buffer";
import { ToolbayError } from "../../api/fault.ts";
import { isRecord } from "../../api/schema.ts";
import { type Link, type LinkEvents, type Obstacle, type Reply, Unavailable } from "../adapter.ts";
import { restoreIds, stringifyExact } from "../exact-json.ts";
import { blocked, busy, tooLarge } from "../obstacles.ts";
import { toReply } from "../replies.ts";
import { type HttpReply, PipelineClient } from "./client.ts";
import { commandLister } from "./commands.ts";
import type { Descriptor } from "./descriptor.ts";

const MAX_BODY_BYTES = 2 ** 20;
const NO_TIMEOUT = 2 ** 31 - 1;
/** Unity's time-out comes this much before ours, so that its "did not start" arrives in time. */
const HEAD_START_MS = 100;

/** In full, and with its name: a command that ran and gave up is also a 504, with its own log in this place. */
const NEVER_STARTED = /^'(.*)' did not start within its .* it did not run\.$/;

const SETTLING = busy("Unity is still starting up (settling)");
const QUEUE_FULL = busy("Unity is busy with other commands");

export async function connect(
  projectPath: string,
  descriptor: Descriptor,
  events: LinkEvents,
): Promise<Link> {
  events.signal.throwIfAborted();
  const client = new PipelineClient(projectPath, descriptor, events);
  const listCommands = commandLister(client);
  let hold: Obstacle | undefined;

  function setHold(reason: unknown, dialogs: unknown): Obstacle | undefined {
    hold =
      reason === "blocked_by_dialog" ? dialogOpen(dialogs) : reason === "settling" ? SETTLING : undefined;
    events.onObstacle(hold);
    return hold;
  }

  async function checkStatus(): Promise<Obstacle | undefined> {
    const { body } = await client.get("/api/status");
    return setHold(body?.status, body?.dialog);
  }

  return {
    async listTools() {
      const tools = await listCommands();
      await checkStatus();
      return tools;
    },

    async send(tool, args, sending) {
      const stillHeld = hold && !tool.isConcurrent && (await checkStatus());
      if (stillHeld) throw new Unavailable(stillHeld);

      const remainingMs = sending.deadline - Date.now();
      const timeoutMs = Math.max(remainingMs - HEAD_START_MS, remainingMs / 2, 1);
      const body = stringifyExact({
        command: tool.name,
        parameters: restoreIds(args, tool.inputSchema),
        timeout: Math.min(Math.floor(timeoutMs), NO_TIMEOUT),
      });
      const bytes = Buffer.byteLength(body);
      if (bytes > MAX_BODY_BYTES) throw tooLarge(bytes, MAX_BODY_BYTES);

      const reply = await client.post("/api/exec", body, sending);
      if (reply.status !== 503) return interpret(tool.name, reply);
      throw new Unavailable(setHold(reply.body?.busyReason, reply.body?.dialogs) ?? QUEUE_FULL);
    },

    conceal: (text) => client.conceal(text),
  };
}

function dialogOpen(dialogs: unknown): Obstacle {
  const title = [dialogs].flat().find(isRecord)?.title;
  return blocked(`Unity is blocked by a dialog${title ? `: "${title}"` : ""}`, "Answer the dialog in Unity.");
}

function interpret(name: string, { status, body }: HttpReply): Reply {
  if (status === 429) throw new Unavailable(QUEUE_FULL);
  if (!body) throw new Error(`the reply (HTTP ${status}) was empty or cut off`);
  if (status === 200 && body.success !== false) return toReply(body.result ?? null);

  const error = [body.error, body.errorDetails].filter(Boolean).join(": ");
  if (status === 504 && NEVER_STARTED.exec(`${body.errorDetails}`)?.[1] === name) {
    throw new Unavailable(QUEUE_FULL);
  }
  if (status >= 500 || body.error === "Command Cancelled" || body.error === "Internal Server Error") {
    throw new Error(`Unity answered "${error}"`);
  }
  if (body.error === "Invalid Command Arguments") {
    throw new ToolbayError({ code: "INVALID_ARGUMENTS", message: error });
  }
  return { error: error || `HTTP ${status}`, value: body.result };
}
