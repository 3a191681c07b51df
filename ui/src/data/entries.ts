// A JSON object as the boxes of a form, and back.

import type { Field, FieldKind, Json } from "../api/generated";
import { isJson, type Member, membersOf, objectOf, plain } from "../api/json";

export interface Entry {
  key: string;
  name: string;
  kind: FieldKind;
  text: string;
  /** The value as it came, which is sent back untouched unless its box is edited. */
  raw?: string;
  field?: Field;
  /** Added in this form, so its name and type can still be chosen. */
  added?: boolean;
  /** Was not in the object, and stays out unless its box is edited. */
  absent?: boolean;
  /** Only the schema asked for it, so it follows the schema. */
  asked?: boolean;
}

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

let lastKey = 0;

export function newEntry(): Entry {
  // A draft brings back the keys of an earlier session.
  return { key: `added ${Date.now()} ${++lastKey}`, name: "", kind: "text", text: "", added: true };
}

function kindOf(raw: string): FieldKind {
  if (raw.startsWith('"') || raw === "null") return "text";
  if (raw === "true" || raw === "false") return "boolean";
  return NUMBER.test(raw) ? "number" : "json";
}

/** The object's own fields in their order, then those that only the schema has. */
export function entriesOf(json: Json | null, fields: Field[]): Entry[] {
  const own = membersOf(json).map(({ name, raw }, index): Entry => {
    const field = fields.find((candidate) => candidate.name === name);
    // A schema that says nothing of the type calls it text, and must not turn a number into one.
    const kind = field && field.kind !== "text" ? field.kind : kindOf(raw);
    return {
      key: `own ${index}`,
      name,
      kind,
      text: raw === "null" ? "" : kind === "json" ? raw : plain(raw),
      raw,
    };
  });
  return fitted(own, fields);
}

/** The entries under a schema, which may have changed since they were typed. Nothing typed is dropped. */
export function fitted(entries: Entry[], fields: Field[]): Entry[] {
  const kept = entries.flatMap((entry) => {
    const field = entry.added ? undefined : fields.find(({ name }) => name === entry.name);
    if (!entry.asked) return { ...entry, field };
    return field || entry.text !== "" ? { ...entry, field, kind: field?.kind ?? entry.kind } : [];
  });
  const missing = fields.filter((field) => !kept.some(({ name }) => name === field.name));
  const blank = (field: Field): Entry => ({
    key: `asked ${field.name}`,
    name: field.name,
    kind: field.kind,
    text: "",
    field,
    absent: true,
    asked: true,
  });
  return [...kept, ...missing.map(blank)];
}

/** Whether its box must be filled. A required field that allows null need not be. */
export const isRequired = (field?: Field) => Boolean(field?.required) && field?.blank?.$json !== "null";

/** An empty text is a value to JSON Schema, but not to somebody who sees a star. */
export const leftEmpty = ({ field, text, raw }: Entry) =>
  isRequired(field) && raw !== "null" && text.trim() === "";

export function edited(entry: Entry, change: Partial<Entry>): Entry {
  return { ...entry, ...change, raw: undefined, absent: false };
}

/** The entry's JSON text, null to leave it out, or what is wrong with it. */
function rawOf(entry: Entry): string | null | { problem: string } {
  const { kind, field, raw } = entry;
  const text = entry.text.trim();
  if (raw !== undefined) return raw;
  if (leftEmpty(entry) || (entry.absent && !field?.required)) return null;
  if (entry.text === "" && field) return field.blank?.$json ?? null;
  const option = field?.options.find((candidate) => plain(candidate.$json) === entry.text);
  if (option) return option.$json;
  switch (kind) {
    case "integer":
    case "number":
      return NUMBER.test(text)
        ? text
        : { problem: "Write a number such as 1250.50, with no spaces or commas." };
    case "boolean":
      return text === "true" || text === "false" ? text : { problem: "Choose Yes or No." };
    case "json":
      return isJson(text) ? text : { problem: 'Write this as JSON, such as [1, 2] or {"Name": "Ann"}.' };
    default:
      return JSON.stringify(entry.text);
  }
}

export type Problems = Map<string, string>;

/** The object, and by key the entries that keep it from being one. */
export function jsonOf(entries: Entry[]): { json: Json; problems: Problems } {
  const members: Member[] = [];
  const problems: Problems = new Map();
  for (const entry of entries) {
    const name = entry.added ? entry.name.trim() : entry.name;
    const raw = entry.added && name === "" && entry.text === "" ? null : rawOf(entry);
    if (raw === null) continue;
    if (entry.added && name === "") problems.set(entry.key, "Give this field a name.");
    else if (members.some((member) => member.name === name))
      problems.set(entry.key, "Another field has this name.");
    else if (typeof raw === "string") members.push({ name, raw });
    else problems.set(entry.key, raw.problem);
  }
  return { json: objectOf(members), problems };
}
