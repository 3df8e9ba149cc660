import type { JSX } from "preact";
import { useId } from "preact/hooks";
import { isRecord, memberOf } from "../../api/schema.ts";
import { blankOf, describe, type Field, fits, read, typed, typedText } from "./fields.ts";
import { Segments } from "./parts.tsx";

/** More options than this, in characters, go into a menu. */
const MAX_SEGMENTS_LENGTH = 24;

interface Props<Kind = Field["kind"]> {
  field: Field & { kind: Kind };
  /** Its place in the arguments, such as `items.0.name`. */
  path: string;
  draft: unknown;
  onChange(draft: unknown): void;
}

export function Members({ field, path, draft, onChange }: Props<"object">): JSX.Element {
  const members = isRecord(draft) ? draft : {};
  const set = (name: string, value: unknown): void => {
    const kept = Object.entries({ ...members, [name]: value }).filter(([, part]) => part !== undefined);
    onChange(kept.length > 0 ? Object.fromEntries(kept) : undefined);
  };
  const strays = Object.keys(members).filter((name) => !field.fields.some(([known]) => known === name));
  return (
    <div class="members">
      {field.fields.map(([name, part]) => (
        <Member
          key={name}
          name={name}
          field={part}
          path={path ? `${path}.${name}` : name}
          draft={memberOf(draft, name)}
          onChange={(value) => set(name, value)}
        />
      ))}
      {strays.length > 0 && <p class="note">Not in the schema, so kept but not sent: {strays.join(", ")}</p>}
    </div>
  );
}

function Member({ name, ...props }: Props & { name: string }): JSX.Element {
  const { field, path, draft, onChange } = props;
  const { description, title } = field.schema;
  const about = description ?? title;
  const note = typeof about === "string" && <p class="note">{about}</p>;
  const id = useId();
  return (
    <div class={`member of-${field.kind}`}>
      <div class="member-head">
        <label for={id}>
          {name}
          {field.isRequired && <abbr title="required">*</abbr>}
        </label>
        <span class="type">{describe(field)}</span>
        {field.isNullable && field.kind !== "choice" && (
          <button
            type="button"
            class="quiet"
            aria-label={`${path} is null`}
            aria-pressed={draft === null}
            onClick={() => onChange(draft === null ? undefined : null)}
          >
            null
          </button>
        )}
      </div>
      {field.kind === "object" && note}
      <Control {...props} id={id} />
      {field.kind !== "object" && note}
    </div>
  );
}

function Control({ field, ...props }: Props & { id?: string }): JSX.Element {
  if (!fits(field, props.draft)) return <Text {...props} field={field} isJson />;
  if (field.kind === "choice") return <Choice {...props} field={field} />;
  if (field.kind === "array") return <Items {...props} field={field} />;
  if (field.kind === "object") return <Members {...props} field={field} />;
  return <Text {...props} field={field} isJson={field.kind === "json"} />;
}

function Text({
  field,
  path,
  draft,
  onChange,
  id,
  isJson,
}: Props & { id?: string; isJson: boolean }): JSX.Element {
  const show = (value: unknown): string =>
    typeof value === "string" && !isJson ? value : JSON.stringify(value);
  const text = typedText(draft) ?? (draft === undefined || draft === null ? "" : show(read(field, draft)));
  const errors: string[] = [];
  const value = read(field, draft, errors);
  // What an empty box stands for.
  const blank = value === undefined ? field.schema.default : value;
  const onKeyDown = (event: KeyboardEvent & { currentTarget: HTMLTextAreaElement }): void => {
    const isPlain = !(event.shiftKey || event.ctrlKey || event.metaKey || event.isComposing);
    if (event.key !== "Enter" || !isPlain || text.includes("\n")) return;
    event.preventDefault();
    event.currentTarget.form?.requestSubmit();
  };
  return (
    <div>
      <textarea
        id={id}
        aria-label={path}
        aria-invalid={errors.length > 0}
        rows={text.split("\n").length}
        spellcheck={false}
        placeholder={blank === undefined ? undefined : show(blank) || '""'}
        value={text}
        onInput={({ currentTarget }) => onChange(typed(currentTarget.value))}
        onKeyDown={onKeyDown}
      />
      {errors.length > 0 && <p class="invalid">{errors[0]}</p>}
    </div>
  );
}

function Choice({ field, path, draft, onChange, id }: Props<"choice"> & { id?: string }): JSX.Element {
  const label = (value: unknown): string =>
    typeof value === "string" && value ? value : JSON.stringify(value);
  const value = read(field, draft);
  const chosen = JSON.stringify(value) ?? "";
  const options = new Map(field.options.map((option) => [JSON.stringify(option), label(option)]));
  if (chosen && !options.has(chosen)) options.set(chosen, `${label(value)} (not in the schema)`);
  const unset = "default" in field.schema ? `default: ${label(field.schema.default)}` : "unset";
  const all: [string, string][] = [["", unset], ...options];
  const choose = (json: string): void => onChange(json ? JSON.parse(json) : undefined);
  if ([...options.values()].join("  ").length <= MAX_SEGMENTS_LENGTH)
    return <Segments label={path} options={all} value={chosen} onChange={choose} />;
  return (
    <select
      id={id}
      aria-label={path}
      value={chosen}
      onChange={({ currentTarget }) => choose(currentTarget.value)}
    >
      {all.map(([json, text]) => (
        <option key={json} value={json}>
          {text}
        </option>
      ))}
    </select>
  );
}

function Items({ field, path, draft, onChange }: Props<"array">): JSX.Element {
  const items: unknown[] = Array.isArray(draft) ? draft : [];
  const { item, schema } = field;
  const blank = blankOf(item);
  return (
    <div class={`items ${item.kind}-items`}>
      {items.map((one, index) => (
        <div class="item" key={index}>
          <Control
            field={item}
            path={`${path}.${index}`}
            draft={one}
            onChange={(value) => onChange(items.with(index, value === undefined ? blank : value))}
          />
          <button
            type="button"
            class="quiet"
            aria-label={`Remove ${path}.${index}`}
            onClick={() => onChange(items.length > 1 ? items.toSpliced(index, 1) : undefined)}
          >
            ×
          </button>
        </div>
      ))}
      <div>
        <button type="button" aria-label={`Add to ${path}`} onClick={() => onChange([...items, blank])}>
          + Add
        </button>
        {draft === undefined && "default" in schema && (
          <span class="note"> default: {JSON.stringify(schema.default)}</span>
        )}
      </div>
    </div>
  );
}
