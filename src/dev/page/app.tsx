import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { RESERVED_PREFIX } from "../../api/listing.ts";
import { count } from "../format.ts";
import type { Overview, Problem } from "../messages.ts";
import { Activity } from "./activity.tsx";
import { Dot, Frame } from "./parts.tsx";
import { type Live, useLive } from "./server.ts";
import { groupTools, Sidebar } from "./sidebar.tsx";
import { ToolView } from "./tool-view.tsx";
import { useRuns } from "./use-runs.ts";

const LINK_NOTICES: Partial<Record<Live["link"], string>> = {
  lost: "toolbay dev is not answering. This page shows what it last knew.",
  refused: "This page has no valid token. Open the link that toolbay dev printed.",
};

export function App(): JSX.Element {
  const { link, overview, tools, entries, calls, saves } = useLive();
  const runs = useRuns();
  const groups = useMemo(() => (overview ? groupTools(overview, tools) : []), [overview, tools]);
  const first = groups.flatMap((group) => group.tools).find(({ name }) => !name.startsWith(RESERVED_PREFIX));
  const [selected, select] = useSelection(first?.name);
  const notice = LINK_NOTICES[link];
  // Not for each batch of log lines: there may be a thousand rows.
  const sidebar = useMemo(
    () => <Sidebar groups={groups} selected={selected} onSelect={select} />,
    [groups, selected, select],
  );
  const problems = useMemo(() => <Problems problems={overview?.problems ?? []} />, [overview]);

  return (
    <>
      <header class="top">
        <strong>toolbay</strong>
        {overview && <Summary overview={overview} />}
      </header>
      {sidebar}
      <main>
        {notice && (
          <p class="notice" role="alert">
            {notice}
          </p>
        )}
        {problems}
        {overview && selected === undefined && (
          <p class="empty">
            No tools yet. Run <code>toolbay new hello</code>, or save a file in a plugin folder.
          </p>
        )}
        {overview && selected !== undefined && (
          <ToolView
            key={selected}
            name={selected}
            tool={tools.find(({ name }) => name === selected)}
            plugin={overview.plugins.find((plugin) => plugin.tools.includes(selected))}
            saves={saves}
            runs={runs}
          />
        )}
      </main>
      <Activity
        entries={entries}
        calls={calls}
        onRecall={(call) => {
          select(call.name);
          runs.recall(call);
        }}
      />
    </>
  );
}

/** The chosen tool, which is also the address's fragment. Once `fallback` is shown, it stays. */
function useSelection(fallback: string | undefined): [string | undefined, (name: string) => void] {
  const [chosen, choose] = useState(fromAddress);
  const selected = chosen ?? fallback;
  useEffect(() => addEventListener("hashchange", () => choose(fromAddress())), []);
  useEffect(() => {
    if (selected === undefined) return;
    choose(selected);
    history.replaceState(null, "", `#${selected}`);
  }, [selected]);
  return [selected, choose];
}

function fromAddress(): string | undefined {
  return location.hash.slice(1) || undefined;
}

function Summary({ overview }: { overview: Overview }): JSX.Element {
  const { projectRoot, plugins, editor, problems } = overview;
  const project = projectRoot.split(/[\\/]/).at(-1);
  const errors = problems.filter(({ level }) => level === "error").length;
  useEffect(() => {
    document.title = `${errors > 0 ? `(${errors}) ` : ""}${project} · toolbay`;
  }, [errors, project]);
  return (
    <>
      <span title={projectRoot}>{project}</span>
      <span class="note counts">
        {count(plugins.length, "plugin")} · {count(plugins.flatMap(({ tools }) => tools).length, "tool")}
      </span>
      {errors > 0 && <span class="tag error">{count(errors, "error")}</span>}
      <span class="editor" title={editor.detail ?? editor.projectPath}>
        <Dot state={editor.state} /> Editor {editor.state}
        {!/offline|connecting/.test(editor.state) && (
          <span class="note"> {editor.detail ?? editor.kind}</span>
        )}
      </span>
    </>
  );
}

/** The newest is first and open: it is the one that the last save caused. */
function Problems({ problems }: { problems: Problem[] }): JSX.Element {
  const order = useRef<string[]>([]);
  const byKey = new Map(problems.map((problem) => [`${problem.title}\n${problem.text}`, problem]));
  const kept = order.current.filter((key) => byKey.has(key));
  order.current = [...[...byKey.keys()].filter((key) => !kept.includes(key)), ...kept];
  return (
    <section class="problems" aria-label="Problems" aria-live="polite">
      {order.current.map((key, index) => {
        const { level, title, text, frame } = byKey.get(key) as Problem;
        return (
          <details key={key} class={level} open={index === 0 && level === "error"}>
            <summary>
              <strong>{title}</strong> <span class="note">{text}</span>
            </summary>
            <pre>{text}</pre>
            {frame && <Frame frame={frame} />}
          </details>
        );
      })}
    </section>
  );
}
