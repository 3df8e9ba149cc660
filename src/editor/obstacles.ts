import { ToolbayError } from "../api/fault.ts";
import type { Obstacle } from "./adapter.ts";

/** Whether waiting is pointless, so that a call fails at once. */
export function isFinal({ state }: Obstacle): boolean {
  return state === "offline" || state === "refused" || state === "unsupported";
}

export function offline(message: string, hint: string): Obstacle {
  return { state: "offline", fault: { code: "EDITOR_OFFLINE", message, hint } };
}

export function unsupported(message: string, hint: string): Obstacle {
  return { state: "unsupported", fault: { code: "EDITOR_UNSUPPORTED", message, hint } };
}

export function blocked(message: string, hint: string): Obstacle {
  return { state: "blocked", fault: { code: "EDITOR_BLOCKED", message, hint } };
}

export function busy(message: string): Obstacle {
  const hint = "Look at the editor for a long import, a compile or an open dialog, then call again.";
  return { state: "busy", fault: { code: "EDITOR_NOT_RESPONDING", message, hint } };
}

export function refused(reason: string, remedy: string): Obstacle {
  const hint = `${remedy} Then run \`toolbay reconnect\`, or restart the host.`;
  const message = `The editor refused the connection: ${reason}`;
  return { state: "refused", fault: { code: "EDITOR_REFUSED", message, hint } };
}

/** Unity's bridge answers so for a user's refusal and for a full plan alike. */
export const REVOKED = /^Connection revoked\./;

export function refusedByUnity(reason: string): Obstacle {
  return refused(
    reason,
    "In Unity, open Project Settings > AI > Unity MCP Server and choose Allow. If that page shows a " +
      "connection limit, close other clients or update com.unity.ai.assistant to 2.16 or later.",
  );
}

export const NOT_RESPONDING = busy("The editor is not responding, or is still at work on an earlier command");

export const CONNECTING: Obstacle = {
  ...busy("The editor is not responding to a new connection yet"),
  state: "connecting",
};

export const RELOADING: Obstacle = {
  state: "reloading",
  fault: {
    code: "EDITOR_RELOADING",
    message: "The editor is reloading",
    hint: "Call again when it is back. If it stays away, fix any compile errors and check that its bridge is on.",
  },
};

export function outcomeUnknown(name: string, cause: string): ToolbayError {
  return new ToolbayError({
    code: "OUTCOME_UNKNOWN",
    message: `"${name}" was sent to the editor, but ${cause}. It may have run, and was not sent again.`,
    hint: "Check its effect in the editor before you repeat it.",
  });
}

export function tooLarge(bytes: number, limit: number): ToolbayError {
  return new ToolbayError({
    code: "LIMIT_EXCEEDED",
    message: `The request is ${bytes} bytes, and the editor takes at most ${limit / 2 ** 20} MiB`,
    hint: "Write the data to a file in the project, and send its path.",
  });
}
