import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { ContentBlock } from "../../api/content.ts";
import { formatDuration, formatProgress, formatTime } from "../format.ts";
import type { CallDetail } from "../messages.ts";
import { Code, Frame, Segments } from "./parts.tsx";
import type { Run } from "./use-runs.ts";

export function Result({ run, onReuse }: { run: Run; onReuse(args: unknown): void }): JSX.Element {
  const { isRunning, progress, call, trouble, logs = [] } = run;
  const [view, setView] = useState("content");
  return (
    <section class="pane result" aria-label="Result" aria-busy={isRunning}>
      <div class="bar">
        <h2>Result</h2>
        <output>
          {isRunning
            ? `Running ${progress ? formatProgress(progress) : ""}`
            : call && <Verdict call={call} />}
        </output>
        <Segments
          label="View of the result"
          options={[
            ["content", "Content"],
            ["raw", "Raw"],
          ]}
          value={view}
          onChange={setView}
        />
      </div>
      <div class="body">
        {progress?.total !== undefined && <progress value={progress.progress} max={progress.total} />}
        {trouble && <p class="note">{trouble}</p>}
        {!(call || trouble || isRunning) && (
          <p class="note">Run the tool, or choose one of the recent calls.</p>
        )}
        {call && (
          <div class="answer">
            {view === "raw" ? (
              <Code text={JSON.stringify(call.result)} />
            ) : (
              call.result.content.map((block, index) => <Block key={index} block={block} />)
            )}
            {call.result.content.length === 0 && view !== "raw" && <p class="note">No content.</p>}
            {call.frame && <Frame frame={call.frame} />}
            <details>
              <summary>
                Sent <code>{call.preview}</code>
              </summary>
              <Code text={JSON.stringify(call.args ?? {})} />
              <button type="button" onClick={() => onReuse(call.args)}>
                Use these arguments
              </button>
            </details>
          </div>
        )}
        {logs.length > 0 && (
          <details open>
            <summary>Logged by this call</summary>
            {logs.map(({ level, message }, index) => (
              <pre key={index} class={level}>
                {message}
              </pre>
            ))}
          </details>
        )}
      </div>
    </section>
  );
}

function Verdict({ call }: { call: CallDetail }): JSX.Element {
  const facts = [formatDuration(call.durationMs), formatTime(call.time)];
  if (call.caller !== "page") facts.push(`from the ${call.caller}`);
  return (
    <>
      <span key={call.id} class={`tag fresh ${call.isError ? "error" : "ok"}`}>
        {call.isError ? "Error" : "OK"}
      </span>{" "}
      {facts.join(" · ")}
    </>
  );
}

function Block({ block }: { block: ContentBlock }): JSX.Element {
  if (block.type === "text") return <Code text={block.text} />;
  // Not a link: a tool does not get to say where a click leads.
  if (block.type === "resource_link")
    return <Code text={[block.uri, block.description ?? []].flat().join("\n")} />;
  if (block.type !== "resource") return <Media mimeType={block.mimeType} data={block.data} />;
  const { resource } = block;
  return (
    <div>
      <p class="note">{resource.uri}</p>
      {"text" in resource ? (
        <Code text={resource.text} />
      ) : (
        <Media mimeType={resource.mimeType} data={resource.blob} />
      )}
    </div>
  );
}

function Media({ mimeType = "binary data", data }: { mimeType?: string; data: string }): JSX.Element {
  const [size, setSize] = useState<string[]>([]);
  const url = `data:${mimeType};base64,${data}`;
  return (
    <figure>
      {mimeType.startsWith("image/") && (
        <img
          src={url}
          alt="What the tool returned"
          onLoad={({ currentTarget: image }) => setSize([`${image.naturalWidth} × ${image.naturalHeight}`])}
        />
      )}
      {/* biome-ignore lint/a11y/useMediaCaption: a tool's sound comes without one */}
      {mimeType.startsWith("audio/") && <audio src={url} controls />}
      <figcaption class="note">
        {[mimeType, ...size, `${((data.length * 0.75) / 1000).toFixed(1)} kB`].join(" · ")}
      </figcaption>
    </figure>
  );
}
