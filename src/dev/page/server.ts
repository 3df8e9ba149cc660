/** The page's only ties to the outside. */
import { useEffect, useState } from "preact/hooks";
import type { ToolListing } from "../../api/listing.ts";
import {
  type CallDetail,
  type CallNews,
  type CallSummary,
  type Entry,
  KEPT_CALLS,
  type Overview,
  recentEntries,
  type Update,
} from "../messages.ts";

export interface Live {
  /** "refused" is for good: the server has another key than ours. */
  link: "connecting" | "open" | "lost" | "refused";
  overview?: Overview;
  tools: ToolListing[];
  entries: Entry[];
  calls: CallSummary[];
  saves: number;
}

const token = takeToken();

/** Moves the token from the address bar to this tab's storage, which no other port or tab can read. */
function takeToken(): string {
  const given = new URLSearchParams(location.search).get("token");
  if (given) sessionStorage.setItem("token", given);
  history.replaceState(null, "", `/${location.hash}`);
  return sessionStorage.getItem("token") ?? "";
}

export function useLive(): Live {
  const [live, setLive] = useState<Live>({ link: "connecting", tools: [], entries: [], calls: [], saves: 0 });
  useEffect(() => {
    const source = new EventSource(`/events?${new URLSearchParams({ token })}`);
    source.onmessage = ({ data }) => setLive((old) => merge(old, JSON.parse(data)));
    source.onerror = () =>
      setLive((old) => ({ ...old, link: source.readyState === EventSource.CLOSED ? "refused" : "lost" }));
    return () => source.close();
  }, []);
  return live;
}

/** What has not changed keeps its identity, so that its part of the page is not drawn again. */
function merge(live: Live, update: Update): Live {
  const { entries, calls } = live.link === "open" ? live : { entries: [], calls: [] };
  return {
    link: "open",
    overview: update.overview ?? live.overview,
    tools: update.tools ?? live.tools,
    entries: update.entries.length > 0 ? recentEntries([...entries, ...update.entries]) : entries,
    calls: update.calls.length > 0 ? [...calls, ...update.calls].slice(-KEPT_CALLS) : calls,
    saves: update.saves,
  };
}

export async function fetchCall(id: number): Promise<CallDetail> {
  return await (await request(`/call?id=${id}`)).json();
}

export async function makeCall(
  call: { name: string; args: unknown },
  signal: AbortSignal,
  onNews: (news: CallNews) => void,
): Promise<void> {
  const { body } = await request("/call", { method: "POST", body: JSON.stringify(call), signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let partial = "";
  for (let chunk = await reader?.read(); chunk?.value !== undefined; chunk = await reader?.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    for (const line of lines) onNews(JSON.parse(line));
  }
}

async function request(path: string, init?: RequestInit): Promise<Response> {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const response = await fetch(path, { ...init, headers });
  if (!response.ok) throw new Error((await response.json()).error.message);
  return response;
}
