import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { formatDuration, formatTime } from "../format.ts";
import type { CallSummary, Entry } from "../messages.ts";
import { matcher, Segments } from "./parts.tsx";

/** How far from the end still counts as being there, in pixels. */
const END_SLACK = 8;

type View = "all" | "events" | "logs" | "trouble" | "calls";
type Item = Entry | CallSummary;

interface Props {
  entries: Entry[];
  calls: CallSummary[];
  onRecall(call: CallSummary): void;
}

const isCall = (item: Item): item is CallSummary => "caller" in item;

const VIEWS: Record<View, [label: string, shows: (item: Item) => boolean]> = {
  all: ["All", () => true],
  events: ["Events", (item) => !isCall(item) && item.event !== undefined],
  logs: ["Logs", (item) => !isCall(item) && item.event === undefined],
  calls: ["Calls", isCall],
  trouble: ["Errors", (item) => (isCall(item) ? item.isError : item.level === "error")],
};

/** Events, logs and calls in one list. It follows the newest, and holds still while it is scrolled up. */
export function Activity({ entries, calls, onRecall }: Props): JSX.Element {
  const [view, setView] = useState<View>("all");
  const [query, setQuery] = useState("");
  const [clearedAt, setClearedAt] = useState(0);
  const [held, setHeld] = useState<Item[]>();
  const [isOpen, setOpen] = useState(true);
  const list = useRef<HTMLDivElement>(null);
  const items = useMemo(
    () => held ?? [...entries, ...calls].sort((a, b) => endOf(a) - endOf(b)),
    [held, entries, calls],
  );
  const shown = useMemo(() => {
    const matches = matcher(query);
    return items.filter(
      (item) => endOf(item) > clearedAt && VIEWS[view][1](item) && matches(cellsOf(item).join(" ")),
    );
  }, [items, view, query, clearedAt]);

  // The box is laid out from its end, so 0 is the newest row and stays so.
  useLayoutEffect(() => {
    if (!held) list.current?.scrollTo(0, 0);
  }, [held]);
  const onScroll = (): void => setHeld((list.current?.scrollTop ?? 0) < -END_SLACK ? items : undefined);

  return (
    <section class="activity" aria-label="Activity">
      <div class="bar">
        <button type="button" class="quiet" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          Activity
        </button>
        <Segments
          label="Kind of activity"
          options={Object.entries(VIEWS).map(([key, [label]]) => [key as View, label])}
          value={view}
          onChange={(next) => {
            setView(next);
            setHeld(undefined);
            setOpen(true);
          }}
        />
        <input
          type="search"
          aria-label="Filter activity"
          placeholder="Filter"
          onInput={({ currentTarget }) => setQuery(currentTarget.value)}
        />
        <button type="button" class="quiet" onClick={() => setClearedAt(endOf(items.at(-1)))}>
          Clear
        </button>
      </div>
      {isOpen && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
        <div class="rows" ref={list} tabIndex={0} onScroll={onScroll}>
          <div>
            {shown.map((item) => (
              <Row key={isCall(item) ? -item.id : item.id} item={item} onRecall={onRecall} />
            ))}
            {shown.length === 0 && <p class="note">Nothing here.</p>}
          </div>
        </div>
      )}
      {held && isOpen && (
        <button type="button" class="resume" onClick={() => setHeld(undefined)}>
          Paused. Follow again ↓
        </button>
      )}
    </section>
  );
}

function endOf(item: Item | undefined): number {
  if (!item) return 0;
  return isCall(item) ? Math.floor(item.time + item.durationMs) + 0.5 : item.time;
}

function cellsOf(item: Item): [label: string, source: string, text: string] {
  if (isCall(item)) return [item.isError ? "Failed" : "Called", item.caller, `${item.name} ${item.preview}`];
  return [item.event ?? item.level, item.source, item.message];
}

function Row({ item, onRecall }: { item: Item } & Pick<Props, "onRecall">): JSX.Element {
  // A row never changes, and there are thousands.
  return useMemo(() => {
    const [label, source, text] = cellsOf(item);
    return (
      <div class="row" data-label={label}>
        <time>{formatTime(endOf(item))}</time>
        <span class="label">{label}</span>
        <span class="source">{source}</span>
        {isCall(item) ? (
          <button type="button" class="text" onClick={() => onRecall(item)}>
            {text}
          </button>
        ) : (
          <span class="text">{text}</span>
        )}
        <span class="took">{item.durationMs !== undefined && formatDuration(item.durationMs)}</span>
      </div>
    );
  }, [item]);
}
