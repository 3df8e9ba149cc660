/** What toolbay tells clients unasked. */
import type { Kind } from "../api/listing.ts";
import type { CallOptions, Host } from "../host/types.ts";

export type Change =
  { kind: `${"tools" | "prompts" | "resources"}_list_changed` } | { kind: "resource_updated"; uri: string };

export type Notification = { method: string; params?: Record<string, unknown> };

const LISTS = { tool: "tools", prompt: "prompts", resource: "resources", template: "resources" } as const;

/** From the least severe to the most. */
export const LOG_LEVELS = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

/** Returns a function that stops listening. */
export function onChange(host: Host, listener: (change: Change) => void): () => void {
  // Resources and templates share one notification, which a swap that changes both must not send twice.
  const due = new Set<(typeof LISTS)[Kind]>();
  const onList = (kind: Kind): void => {
    due.add(LISTS[kind]);
    queueMicrotask(() => due.delete(LISTS[kind]) && listener({ kind: `${LISTS[kind]}_list_changed` }));
  };
  const onResource = (uri: string): void => listener({ kind: "resource_updated", uri });
  host.events.on("listChanged", onList).on("resourceChanged", onResource);
  return () => host.events.off("listChanged", onList).off("resourceChanged", onResource);
}

export function notificationOf(change: Change): Notification {
  return change.kind === "resource_updated"
    ? { method: "notifications/resources/updated", params: { uri: change.uri } }
    : { method: `notifications/${change.kind.replace("_", "/")}` };
}

/** Passes on a call's progress if the client gave a token, and its log if the client set a level. */
export function reporters(
  send: (notification: Notification) => Promise<void>,
  progressToken: string | number | undefined,
  logLevel: string | undefined,
): Pick<CallOptions, "onProgress" | "onLog"> {
  const notify = (method: string, params: Notification["params"]): void =>
    void send({ method, params }).catch(clientLeft);
  return {
    onProgress:
      progressToken === undefined
        ? undefined
        : (progress) => notify("notifications/progress", { ...progress, progressToken }),
    onLog:
      logLevel === undefined
        ? undefined
        : (entry) => {
            const level = entry.level === "warn" ? "warning" : entry.level;
            if (LOG_LEVELS.indexOf(level) < LOG_LEVELS.indexOf(logLevel)) return;
            notify("notifications/message", { level, logger: entry.source, data: entry.message });
          },
  };
}

/** A notification fails only when there is nobody left to tell. */
export function clientLeft(): void {}
