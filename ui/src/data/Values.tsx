import { ActionIcon, CopyButton, Text, Tooltip } from "@mantine/core";
import { IconCheck, IconCopy } from "@tabler/icons-react";
import { Fragment, type ReactNode } from "react";
import type { FieldChange, Json } from "../api/generated";
import { useRead } from "../api/hooks";
import { isJsonNumber, membersOf, plain, pretty } from "../api/json";
import { GLOSSARY, yesOrNo } from "../base/words";
import { Amount } from "../components/Amount";
import { Changes } from "./controls";
import { inheritedOf } from "./entries";
import { decimalsOf, sameName, useShownFields } from "./fields";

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

/**
 * An object's values under the labels of its schema, in the schema's order and then in their own.
 * `queue` knows the amounts, and the fields that a case brings from earlier queues.
 */
export function useLabelledValues(json: Json | null, schema: Json | null = null, queue?: string) {
  const list = useShownFields(queue);
  const own = useRead("schema_fields", schema && { schema }, { once: true }).data?.fields;
  const fields = own ?? inheritedOf(list);
  const places = new Map(fields.map(({ name }, place) => [name, place]));
  const placeOf = (name: string) => places.get(name) ?? fields.length;
  return membersOf(json)
    .sort((one, other) => placeOf(one.name) - placeOf(other.name))
    .map(({ name, raw }) => ({
      name,
      raw,
      label: fields[placeOf(name)]?.title ?? name,
      text: raw === "null" ? "" : (yesOrNo(raw) ?? plain(raw)),
      decimals: decimalsOf(list, name),
    }));
}

/** Text in an amount's place is marked, since "12.500" looks like one of the numbers beside it. */
export function Value({ raw, text, decimals }: { raw: string; text: string; decimals?: number }) {
  if (isJsonNumber(raw)) return <Amount stored={raw} decimals={decimals} />;
  if (decimals === undefined || !raw.startsWith('"')) return text;
  return (
    <span className="unread" data-tip="This is stored as text, and is shown as it came.">
      {text}
    </span>
  );
}

interface ValuesProps {
  json: Json | null;
  schema?: Json | null;
  queue?: string;
  empty: string;
  /** The changes of guarded values, each to show beside its field. */
  changes?: FieldChange[];
}

/** A JSON object's fields, each with a copy button. */
export function Values({ json, schema, queue, empty, changes = [] }: ValuesProps) {
  const present = useLabelledValues(json, schema, queue);
  const dropped = new Set(
    changes.map(({ field }) => field).filter((field) => !present.some(({ name }) => sameName(name, field))),
  );
  const blank = { raw: "null", text: "", decimals: undefined };
  const values = [...present, ...[...dropped].map((name) => ({ name, label: name, ...blank }))];
  if (values.length === 0) return <Text c="dimmed">{empty}</Text>;
  return (
    <Facts
      rows={values.map(({ name, label, raw, text, decimals }) => [
        label,
        <Fragment key={name}>
          <Value {...{ raw, decimals }} text={/^[{[]/.test(raw) ? pretty(raw) : text} />
          <Changes changes={changes.filter(({ field }) => sameName(field, name))} decimals={decimals} />
        </Fragment>,
        text,
      ])}
    />
  );
}
