import { isRecord } from "../../api/schema.ts";
import { VERSION } from "../../api/version.ts";
import {
  endRefused,
  type Link,
  type LinkEvents,
  type RemoteTool,
  type Sending,
  Unavailable,
} from "../adapter.ts";
import { namedTools } from "../catalogue.ts";
import { ANY_ID, allowStringIds, OBJECT_ID, restoreIds } from "../exact-json.ts";
import { blocked, busy, REVOKED, refusedByUnity } from "../obstacles.ts";
import { toReply } from "../replies.ts";
import { type Message, Wire } from "./wire.ts";

const AWAITING_APPROVAL = blocked(
  "Unity is showing a dialog that asks for approval of this connection",
  'Choose Allow in Unity\'s "New MCP Connection" window.',
);
const HUNG_UP = busy(
  "Unity closed the connection unanswered, as it does while another client awaits approval",
);

/** Speaks both dialects of the bridge: 2.1, which asks for approval first, and the later one, which asks after. */
export async function connect(path: string, events: LinkEvents): Promise<Link> {
  const { wire, handshake } = await open(path, events);
  events.onObstacle(undefined);

  async function request(type: string, params: object, sending?: Sending): Promise<Message> {
    const reply = await wire.request(type, params, sending);
    if (reply.status === "success" || !REVOKED.test(`${reply.error}`)) return reply;
    return endRefused(events, refusedByUnity(`${reply.error}`));
  }

  // This needs the main thread, so its answer also shows that the Editor is free to run commands.
  await request("set_client_info", { name: "toolbay", version: VERSION, title: "toolbay" });

  // The later dialect's handshake usually brings the list, which saves the first request for it.
  let isFresh = Array.isArray(handshake.tools);
  let known = { hash: isFresh ? handshake.toolsHash : undefined, tools: toTools(handshake.tools) };

  return {
    async listTools() {
      if (isFresh) {
        isFresh = false;
        return known.tools;
      }
      const { result } = await request("get_available_tools", { hash: known.hash ?? undefined });
      if (isRecord(result) && Array.isArray(result.tools)) {
        known = { hash: result.hash, tools: toTools(result.tools) };
      }
      return known.tools;
    },

    async send(tool, args, sending) {
      const reply = await request(tool.name, restoreIds(args, tool.inputSchema) as object, sending);
      if (reply.status !== "success") return { value: undefined, error: `${reply.error}` };
      if (!isRecord(reply.result) || !tool.outputSchema) return toReply(reply.result ?? null);
      // Unity adds it as a copy of the members beside it.
      const { structuredContent, ...result } = reply.result;
      return toReply(result);
    },
  };
}

/** Says nothing until the handshake: Unity would discard it. */
function open(path: string, events: LinkEvents): Promise<{ wire: Wire; handshake: Message }> {
  return new Promise((resolve, reject) => {
    const wire: Wire = new Wire(path, {
      signal: events.signal,
      onNotice(notice) {
        if (notice.type === "handshake") resolve({ wire, handshake: notice });
        if (notice.type === "approval_pending") events.onObstacle(AWAITING_APPROVAL);
        if (notice.type === "approval_denied") events.onObstacle(refusedByUnity(`${notice.reason}`));
      },
      onClose() {
        events.onLost();
        reject(wire.wasAccepted ? new Unavailable(HUNG_UP) : new Error(`Nothing listens at ${path}`));
      },
    });
  });
}

function toTools(list: unknown): RemoteTool[] {
  return namedTools(list).map((tool) => ({
    ...tool,
    isUnchecked: true,
    inputSchema: allowStringIds(tool.inputSchema, OBJECT_ID),
    outputSchema: allowStringIds(tool.outputSchema, ANY_ID),
  }));
}
