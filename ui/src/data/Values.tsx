import { ActionIcon, CopyButton, Text, Tooltip } from "@mantine/core";
import { IconCheck, IconCopy } from "@tabler/icons-react";
import { Fragment, type ReactNode } from "react";
import type { FieldChange, Json } from "../api/generated";
import { useRead } from "../api/hooks";
import { membersOf, plain, pretty } from "../api/json";
import { GLOSSARY, yesOrNo } from "../base/words";
import { Changes } from "./controls";

export function Copy({ what, value }: { what: string; value: string }) {
  return (
    <CopyButton value={value}>
      {({ copied, copy }) => (
        <Tooltip label={copied ? "Copied" : "Copy"}>
          <ActionIcon size="sm" aria-label={copied ? `Copied ${what}` : `Copy ${what}`} onClick={copy}>
            {copied ? <IconCheck size={15} /> : <IconCopy size={15} />}
          </ActionIcon>
        </Tooltip>
      )}
    </CopyButton>
  );
}

interface FactsProps {
  rows: [name: string, value: ReactNode, copy?: string][];
  /** The names are Worktray's own words, which the glossary explains. */
  explained?: boolean;
}

/** Names with their values. Rows with nothing to say are left out. */
export function Facts({ rows, explained }: FactsProps) {
  return (
    <dl className="facts" style={{ gridAutoRows: "max-content" }}>
      {rows.map(
        ([name, value, copy], place) =>
          value != null &&
          value !== false && (
            // biome-ignore lint/suspicious/noArrayIndexKey: two fields may have one label.
            <div key={place}>
              <dt data-tip={explained ? GLOSSARY[name as keyof typeof GLOSSARY] : undefined}>{name}</dt>
              <dd>
                <span className="user-text">{value}</span>
                {copy && <Copy what={name} value={copy} />}
              </dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** An object's values under the labels of its schema, in the schema's order and then in their own. */
export function useLabelledValues(json: Json | null, schema: Json | null = null) {
  const fields = useRead("schema_fields", schema && { schema }, { once: true }).data?.fields ?? [];
  const places = new Map(fields.map(({ name }, place) => [name, place]));
  const placeOf = (name: string) => places.get(name) ?? fields.length;
  return membersOf(json)
    .sort((one, other) => placeOf(one.name) - placeOf(other.name))
    .map(({ name, raw }) => ({
      name,
      raw,
      label: fields[placeOf(name)]?.title ?? name,
      text: raw === "null" ? "" : (yesOrNo(raw) ?? plain(raw)),
    }));
}

interface ValuesProps {
  json: Json | null;
  schema?: Json | null;
  empty: string;
  /** The edits of protected fields, each to show beside its field. */
  changes?: FieldChange[];
}

/** A JSON object's fields, each with a copy button. */
export function Values({ json, schema, empty, changes = [] }: ValuesProps) {
  const present = useLabelledValues(json, schema);
  const dropped = new Set(
    changes.map(({ field }) => field).filter((field) => !present.some(({ name }) => name === field)),
  );
  const values = [...present, ...[...dropped].map((name) => ({ name, label: name, raw: "null", text: "" }))];
  if (values.length === 0) return <Text c="dimmed">{empty}</Text>;
  return (
    <Facts
      rows={values.map(({ name, label, raw, text }) => [
        label,
        <Fragment key={name}>
          {/^[{[]/.test(raw) ? pretty(raw) : text}
          <Changes changes={changes.filter(({ field }) => field === name)} />
        </Fragment>,
        text,
      ])}
    />
  );
}
