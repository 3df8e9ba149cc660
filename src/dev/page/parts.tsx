/** Small pieces that several panes use. */
import type { JSX } from "preact";
import { useId, useMemo, useState } from "preact/hooks";
import { formatLocation } from "../../api/fault.ts";
import { indentJson } from "../format.ts";
import type { CodeFrame } from "../messages.ts";

/** Past this length, text is cut until the rest is asked for, and JSON has no colours. */
const MAX_SHOWN_LENGTH = 50_000;
const JSON_TOKEN = /("(?:[^"\\]|\\.)*":?|-?\d[\d.e+-]*|true|false|null)/;

interface SegmentsProps<Value> {
  label: string;
  options: [value: Value, text: string][];
  value: Value;
  onChange(value: Value): void;
}

/** Radio buttons in a row, so that the arrow keys work. */
export function Segments<Value extends string>({
  label,
  options,
  value,
  onChange,
}: SegmentsProps<Value>): JSX.Element {
  const name = useId();
  return (
    <div class="segments" role="radiogroup" aria-label={label}>
      {options.map(([option, text]) => (
        <label key={option}>
          <input
            type="radio"
            name={name}
            value={option}
            checked={option === value}
            onChange={() => onChange(option)}
          />
          {text}
        </label>
      ))}
    </div>
  );
}

export function Frame({ frame }: { frame: CodeFrame }): JSX.Element {
  return (
    <figure class="frame">
      <figcaption>{formatLocation(frame)}</figcaption>
      {frame.lines.map((text, index) => {
        const number = frame.firstLine + index;
        const isCulprit = number === frame.line;
        return (
          <div key={number} class={isCulprit ? "culprit" : undefined}>
            <span class="gutter">{number}</span>
            <code>
              {isCulprit ? text.slice(0, frame.indent.length) : text}
              {isCulprit && <mark>{text.slice(frame.indent.length) || " "}</mark>}
            </code>
          </div>
        );
      })}
    </figure>
  );
}

/** Text as it came, except that JSON is indented and coloured. */
export function Code({ text }: { text: string }): JSX.Element {
  const [isWhole, setWhole] = useState(false);
  return useMemo(() => {
    const json = indentJson(text);
    const shown = json ?? text;
    if (shown.length <= MAX_SHOWN_LENGTH)
      return <pre>{json ? json.split(JSON_TOKEN).map(colour) : text}</pre>;
    if (isWhole) return <pre>{shown}</pre>;
    return (
      <pre>
        {shown.slice(0, MAX_SHOWN_LENGTH)}…{"\n"}
        <button type="button" onClick={() => setWhole(true)}>
          Show all {shown.length.toLocaleString("en")} characters
        </button>
      </pre>
    );
  }, [text, isWhole]);
}

function colour(piece: string, index: number): JSX.Element | string {
  if (index % 2 === 0) return piece;
  const kind = piece.endsWith(":") ? "key" : piece.startsWith('"') ? "string" : "literal";
  return <span class={`json-${kind}`}>{piece}</span>;
}

export function Dot({ state }: { state: string }): JSX.Element {
  return <span class="dot" data-state={state} />;
}

/** A test of whether a text has every word that was typed in a filter. */
export function matcher(query: string): (text: string) => boolean {
  const words = query.toLowerCase().split(/\s+/);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}
