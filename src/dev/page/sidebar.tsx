import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { RESERVED_PREFIX, type ToolListing } from "../../api/listing.ts";
import type { Overview } from "../messages.ts";
import { Dot, matcher } from "./parts.tsx";

interface Group {
  key: string;
  label: string;
  state?: string;
  tools: ToolListing[];
}

/** Tools by where they come from: the plugins, the editor, and toolbay itself. */
export function groupTools({ plugins, editor }: Overview, tools: ToolListing[]): Group[] {
  const byName = new Map(tools.map((tool) => [tool.name, tool]));
  const owned = new Set(plugins.flatMap((plugin) => plugin.tools));
  const isFixed = ({ name }: ToolListing): boolean => name.startsWith(RESERVED_PREFIX);
  const ofEditor = tools.filter((tool) => !owned.has(tool.name) && !isFixed(tool));
  return [
    ...plugins.map(({ id, file, state, tools: names }) => ({
      key: file,
      label: id,
      state,
      tools: names.flatMap((name) => byName.get(name) ?? []),
    })),
    ...(ofEditor.length > 0
      ? [{ key: "editor", label: "Editor", state: editor.state, tools: ofEditor }]
      : []),
    { key: "toolbay", label: "Built in", tools: tools.filter(isFixed) },
  ];
}

interface Props {
  groups: Group[];
  selected: string | undefined;
  onSelect(name: string): void;
}

export function Sidebar({ groups, selected, onSelect }: Props): JSX.Element {
  const [query, setQuery] = useState("");
  const filter = useRef<HTMLInputElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const shown = useMemo(() => {
    const matches = matcher(query);
    return groups.flatMap((group) => {
      const heading = `${group.label} ${group.state ?? ""}`;
      const tools = group.tools.filter(({ name }) => matches(`${heading} ${name}`));
      return tools.length > 0 || matches(heading) ? [{ ...group, tools }] : [];
    });
  }, [groups, query]);
  const names = shown.flatMap(({ tools }) => tools.map(({ name }) => name));
  const index = names.indexOf(selected ?? "");

  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (event.key !== "/" || (event.target as Element).matches('textarea, [type="search"]')) return;
      event.preventDefault();
      filter.current?.select();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  useEffect(() => {
    const link = list.current?.querySelector<HTMLElement>("[aria-current]");
    link?.scrollIntoView({ block: "nearest" });
    if (list.current?.contains(document.activeElement)) link?.focus();
  }, [selected]);

  const onKeyDown = (event: KeyboardEvent): void => {
    const target = { ArrowDown: index + 1, ArrowUp: index - 1, Enter: Math.max(index, 0) }[event.key];
    if (target === undefined || event.ctrlKey || event.metaKey || event.isComposing) return;
    event.preventDefault();
    const name = names[target];
    if (name === undefined) return;
    onSelect(name);
    if (event.key === "Enter") requestAnimationFrame(focusArguments);
  };

  return (
    <nav aria-label="Tools" onKeyDown={onKeyDown}>
      <div class="bar">
        <input
          ref={filter}
          type="search"
          aria-label="Filter tools"
          aria-keyshortcuts="/"
          placeholder="Filter tools   /"
          onInput={({ currentTarget }) => setQuery(currentTarget.value)}
        />
      </div>
      <div class="groups" ref={list}>
        {shown.map(({ key, label, state, tools }) => (
          <section key={key} aria-label={label}>
            <h2>
              <Dot state={state ?? "idle"} />
              <span class="name">{label}</span>
              <span data-state={state}>{state}</span>
            </h2>
            {tools.map(({ name }) => (
              <a
                key={name}
                href={`#${name}`}
                aria-current={name === selected || undefined}
                tabIndex={name === names[Math.max(index, 0)] ? 0 : -1}
              >
                {name}
              </a>
            ))}
          </section>
        ))}
        {shown.length === 0 && <p class="note">Nothing matches.</p>}
      </div>
    </nav>
  );
}

function focusArguments(): void {
  const controls = '#arguments :is(textarea, select, input:checked, .items button), [type="submit"]';
  document.querySelector<HTMLElement>(controls)?.focus();
}
