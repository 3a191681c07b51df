// A JSON object as the boxes of a form, and back.

import type { Field, FieldKind, Json } from "../api/generated";
import { isJson, type Member, membersOf, objectOf, plain } from "./json";

export interface Entry {
  key: number;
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
}

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

let lastKey = 0;

export function newEntry(): Entry {
  return { key: ++lastKey, name: "", kind: "text", text: "", added: true };
}

function kindOf(raw: string): FieldKind {
  if (raw.startsWith('"') || raw === "null") return "text";
  if (raw === "true" || raw === "false") return "boolean";
  return NUMBER.test(raw) ? "number" : "json";
}

/** The object's own fields in their order, then those that only the schema has. */
export function entriesOf(json: Json | null, fields: Field[]): Entry[] {
  const members = membersOf(json);
  const own = members.map(({ name, raw }): Entry => {
    const field = fields.find((candidate) => candidate.name === name);
    // A schema that says nothing of the type calls it text, and must not turn a number into one.
    const kind = field && field.kind !== "text" ? field.kind : kindOf(raw);
    return {
      key: ++lastKey,
      name,
      kind,
      text: raw === "null" ? "" : kind === "json" ? raw : plain(raw),
      raw,
      field,
    };
  });
  const missing = fields.filter((field) => !members.some(({ name }) => name === field.name));
  const blank = (field: Field): Entry => ({
    key: ++lastKey,
    name: field.name,
    kind: field.kind,
    text: "",
    field,
    absent: !field.required,
  });
  return [...own, ...missing.map(blank)];
}

export function edited(entry: Entry, change: Partial<Entry>): Entry {
  return { ...entry, ...change, raw: undefined, absent: false };
}

/** The entry's JSON text, null to leave it out, or what is wrong with it. */
function rawOf(entry: Entry): string | null | { problem: string } {
  const { kind, field, raw } = entry;
  const text = entry.text.trim();
  if (raw !== undefined || entry.absent) return raw ?? null;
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
      return isJson(text) ? text : { problem: "This is not valid JSON." };
    default:
      return JSON.stringify(entry.text);
  }
}

export type Problems = Map<number, string>;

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
