import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ToolListing } from "../../api/listing.ts";
import type { PluginStatus } from "../../host/types.ts";
import { Members } from "./form.tsx";
import { Code, Dot, Segments } from "./parts.tsx";
import { Result } from "./result.tsx";
import { type Arguments, useArguments } from "./use-arguments.ts";
import type { Runs } from "./use-runs.ts";

interface Props {
  name: string;
  /** Undefined while no tool has this name. */
  tool: ToolListing | undefined;
  plugin: PluginStatus | undefined;
  saves: number;
  runs: Runs;
}

export function ToolView({ name, tool, plugin, saves, runs }: Props): JSX.Element {
  const args = useArguments(name, tool?.inputSchema);
  // Off again for each tool, since not every tool is safe to repeat.
  const [repeats, setRepeats] = useState(false);
  const [showsSchema, setShowsSchema] = useState(false);
  const form = useRef<HTMLFormElement>(null);
  const run = runs.of(name);
  const start = (): void => {
    if (args.error) form.current?.querySelector<HTMLElement>('[aria-invalid="true"]')?.focus();
    else if (tool) runs.start(name, args.value);
  };

  useLayoutEffect(() => {
    if (repeats && !args.error) start();
  }, [saves]);
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      form.current?.requestSubmit();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  return (
    <article class="tool">
      <Heading name={name} tool={tool} plugin={plugin} />
      <form
        ref={form}
        class="pane"
        aria-label="Arguments"
        onSubmit={(event) => {
          event.preventDefault();
          start();
        }}
      >
        <div class="bar">
          <h2>Arguments</h2>
          <button type="button" class="quiet" onClick={() => args.setInput({ view: args.input.view })}>
            Reset
          </button>
          <Segments
            label="View of the arguments"
            options={[
              ["form", "Form"],
              ["json", "JSON"],
              ["schema", "Schema"],
            ]}
            value={showsSchema ? "schema" : args.input.view}
            onChange={(view) => {
              setShowsSchema(view === "schema");
              if (view !== "schema") args.setInput({ ...args.input, view });
            }}
          />
        </div>
        <div class="body" id="arguments">
          {tool && (showsSchema ? <Code text={JSON.stringify(tool)} /> : <Editor args={args} />)}
        </div>
        <div class="bar actions">
          <button type="submit" class="primary" disabled={!tool} aria-keyshortcuts="Control+Enter Meta+Enter">
            Run <kbd>{navigator.platform.startsWith("Mac") ? "⌘" : "Ctrl"} ↵</kbd>
          </button>
          <label class="check">
            <input type="checkbox" checked={repeats} onChange={() => setRepeats(!repeats)} />
            Run again on save
          </label>
          {run.isRunning && (
            <button type="button" onClick={() => runs.cancel(name)}>
              Cancel
            </button>
          )}
        </div>
      </form>
      <Result run={run} onReuse={args.reuse} />
    </article>
  );
}

function Heading({ name, tool, plugin }: Pick<Props, "name" | "tool" | "plugin">): JSX.Element {
  const { readOnlyHint, destructiveHint } = tool?.annotations ?? {};
  return (
    <header>
      <div class="title">
        <h1>{name}</h1>
        {tool?.title && <span>{tool.title}</span>}
        {readOnlyHint && <span class="tag">read-only</span>}
        {destructiveHint && !readOnlyHint && <span class="tag warn">destructive</span>}
        {plugin && (
          <span class="origin">
            <Dot state={plugin.state} />{" "}
            {[plugin.state, plugin.file, plugin.runtime, plugin.version].join(" · ")}
          </span>
        )}
      </div>
      <p>
        {tool ? tool.description : "No tool has this name now. What you typed is kept for when it is back."}
      </p>
    </header>
  );
}

function Editor({ args }: { args: Arguments }): JSX.Element {
  const { input, setInput, field, json, error } = args;
  if (input.view === "json") {
    return (
      <>
        <textarea
          class="json"
          aria-label="Arguments as JSON"
          aria-invalid={error !== undefined}
          rows={json.split("\n").length}
          spellcheck={false}
          value={json}
          onInput={({ currentTarget }) => args.setJson(currentTarget.value)}
        />
        {error && <p class="invalid">{error}</p>}
      </>
    );
  }
  if (field.kind !== "object")
    return <p class="note">The schema names no arguments. The JSON view sends any.</p>;
  return (
    <Members
      field={field}
      path=""
      draft={input.draft}
      onChange={(draft) => setInput({ view: "form", draft })}
    />
  );
}
