import { useRef, useState } from "preact/hooks";
import type { Progress } from "../../api/context.ts";
import { messageOf } from "../../api/fault.ts";
import type { LogEntry } from "../../host/types.ts";
import type { CallDetail, CallSummary } from "../messages.ts";
import { fetchCall, makeCall } from "./server.ts";

const KEPT_LOGS = 200;

/** What a tool's result pane shows. While it runs again, `call` is still the one before. */
export interface Run {
  isRunning?: boolean;
  progress?: Progress;
  logs?: LogEntry[];
  call?: CallDetail;
  /** Why there is no result. */
  trouble?: string;
}

export interface Runs {
  of(name: string): Run;
  start(name: string, args: unknown): void;
  cancel(name: string): void;
  /** Shows an earlier call, whoever made it. */
  recall(call: CallSummary): void;
}

export function useRuns(): Runs {
  const [runs, setRuns] = useState(new Map<string, Run>());
  const controllers = useRef(new Map<string, AbortController>()).current;
  const change = (name: string, next: (run: Run) => Run): void =>
    setRuns((old) => new Map(old).set(name, next(old.get(name) ?? {})));

  function start(name: string, args: unknown): void {
    controllers.get(name)?.abort();
    const controller = new AbortController();
    controllers.set(name, controller);
    change(name, ({ call }) => ({ call, isRunning: true }));
    makeCall({ name, args }, controller.signal, (news) =>
      change(name, (run) => {
        if ("log" in news) return { ...run, logs: [...(run.logs ?? []), news.log].slice(-KEPT_LOGS) };
        return "call" in news ? { logs: run.logs, call: news.call } : { ...run, ...news };
      }),
    ).catch((error: unknown) => {
      if (controllers.get(name) !== controller) return;
      const trouble = controller.signal.aborted ? "Cancelled." : `No answer: ${messageOf(error)}`;
      change(name, ({ logs }) => ({ logs, trouble }));
    });
  }

  function recall({ name, id }: CallSummary): void {
    const show = (found: Run): void => change(name, ({ isRunning }) => ({ isRunning, ...found }));
    fetchCall(id).then(
      (call) => show({ call }),
      (error: unknown) => show({ trouble: messageOf(error) }),
    );
  }

  return {
    of: (name) => runs.get(name) ?? {},
    start,
    recall,
    cancel: (name) => controllers.get(name)?.abort(),
  };
}
