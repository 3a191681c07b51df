// A JSON object as the boxes of a form, and back.

import type { Field, FieldKind, FieldList, Json } from "../api/generated";
import { isJson, isJsonNumber, type Member, membersOf, objectOf, plain } from "../api/json";
import { DECIMAL_MARK } from "../base/numbers";
import { fieldNamed, isNumber } from "./fields";

import { type Readings, shortest, typedNumber } from "./readings";

export interface Entry {
  key: string;
  name: string;
  kind: FieldKind;
  text: string;
  /** The value as it came, which is sent back untouched unless its box is edited. */
  raw?: string;
  /** The reading that was chosen for a text that has two. */
  number?: string;
  field?: Field;
  /** An earlier queue's label. */
  title?: string | null;
  /** Has its kind from `knownFields`, which refuse nothing: what does not suit that stays text. */
  orText?: boolean;
  /** Added in this form, so its name and type can still be chosen. */
  added?: boolean;
  /** Its type was chosen, and no longer follows its name. */
  hasType?: boolean;
  /** Was not in the object, and stays out unless its box is edited. */
  absent?: boolean;
  /** Only the schema asked for it, so it follows the schema. */
  asked?: boolean;
}

let lastKey = 0;

export function newEntry(): Entry {
  // A draft brings back the keys of an earlier session.
  return { key: `added ${Date.now()} ${++lastKey}`, name: "", kind: "text", text: "", added: true };
}

function kindOf(raw: string): FieldKind {
  if (isJsonNumber(raw)) return "number";
  if ("tf".includes(raw.charAt(0))) return "boolean";
  return "[{".includes(raw.charAt(0)) ? "json" : "text";
}

/** The object's own fields in their order, then those that only the schema has. */
export function entriesOf(json: Json | null, fields: Field[]): Entry[] {
  const own = membersOf(json).map(({ name, raw }, index): Entry => {
    const field = fields.find((candidate) => candidate.name === name);
    // A schema that says nothing of the type calls it text, and must not turn a number into one.
    const kind = field && field.kind !== "text" ? field.kind : kindOf(raw);
    const text = raw === "null" ? "" : kind === "json" ? raw : plain(raw);
    const isTyped = isNumber({ kind }) && isJsonNumber(raw) && !field?.options.length;
    return { key: `own ${index}`, name, kind, text: isTyped ? typedNumber(raw) : text, raw };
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

/** The fields that a queue with none of its own has from earlier queues. */
export const inheritedOf = (list?: FieldList) => (list?.inherited ? list.fields.slice(0, list.declared) : []);

/** What a queue reads its cases by: its own or inherited fields, then as numbers its amount and what a threshold tests. */
export function knownFields(list?: FieldList): Field[] {
  const bare = { title: null, description: null, required: false, options: [], blank: null };
  return [
    ...(list?.fields.slice(0, list.declared) ?? []),
    ...(list?.compared ?? [])
      .filter(({ kind }) => kind === "number")
      .map(({ name, kind }) => ({ ...bare, name, kind })),
  ];
}

/** The type that an added entry takes with a new name. */
export const kindByName = ({ hasType, kind }: Entry, name: string, known: Field[]): FieldKind =>
  hasType ? kind : isNumber(fieldNamed(known, name.trim())) ? "number" : "text";

/** With the labels of `known`, and with their kinds for what is stored as text. */
export function inheriting(entries: Entry[], known: Field[]): Entry[] {
  return entries.map((entry) => {
    const field = entry.added || entry.field ? undefined : fieldNamed(known, entry.name);
    if (!field) return entry;
    const retyped = entry.kind === "text" && field.kind !== "json";
    return { ...entry, title: field.title, ...(retyped && { kind: field.kind, orText: true }) };
  });
}

/** Whether its box must be filled. An upload goes by the same rule. */
export const isRequired = (field?: Field) => Boolean(field?.required) && field?.blank === null;

export const leftEmpty = ({ field, text }: Entry) => isRequired(field) && text.trim() === "";

export const isUntouched = ({ raw, absent }: Entry) => raw !== undefined || Boolean(absent);

export function edited(entry: Entry, change: Partial<Entry>): Entry {
  const number = "text" in change ? undefined : entry.number;
  return { ...entry, number, ...change, raw: undefined, absent: false };
}

/** The text that was typed for a number, which only the engine can read. */
export const numberText = (entry: Entry) =>
  (isNumber(entry) && !isUntouched(entry) && !entry.field?.options.length && entry.text.trim()) || null;

/** The entry's JSON text, null to leave it out, or what is wrong with it. */
function rawOf(entry: Entry, readings: Readings): string | null | { problem: string } {
  const { kind, field, raw } = entry;
  const text = entry.text.trim();
  if (raw !== undefined) return raw;
  if (leftEmpty(entry) || (entry.absent && !field?.required)) return null;
  if (field && (kind === "text" ? entry.text : text) === "") return field.blank?.$json ?? null;
  const option = field?.options.find((candidate) => plain(candidate.$json) === entry.text);
  if (option) return option.$json;
  const unsuited = (problem: string) => (entry.orText ? JSON.stringify(entry.text) : { problem });
  switch (kind) {
    case "integer":
    case "number": {
      const [number, other] = entry.number ? [shortest(entry.number)] : (readings.get(text) ?? []);
      if (other) return { problem: "This can be read in two ways. Choose one." };
      return number ?? unsuited(`Write a number, such as 1250${DECIMAL_MARK}50.`);
    }
    case "boolean":
      return text === "true" || text === "false" ? text : unsuited("Choose Yes or No.");
    case "json":
      return isJson(text) ? text : { problem: 'Write this as JSON, such as [1, 2] or {"Name": "Ann"}.' };
    default:
      return JSON.stringify(entry.text);
  }
}

export type Problems = Map<string, string>;

/** The object, and by key the entries that keep it from being one. `readings` are those of each `numberText`. */
export function jsonOf(entries: Entry[], readings: Readings): { json: Json; problems: Problems } {
  const members: Member[] = [];
  const problems: Problems = new Map();
  for (const entry of entries) {
    const name = entry.added ? entry.name.trim() : entry.name;
    const raw = entry.added && name === "" && entry.text === "" ? null : rawOf(entry, readings);
    if (raw === null) continue;
    if (entry.added && name === "") problems.set(entry.key, "Give this field a name.");
    else if (members.some((member) => member.name === name))
      problems.set(entry.key, "Another field has this name.");
    else if (typeof raw === "string") members.push({ name, raw });
    else problems.set(entry.key, raw.problem);
  }
  return { json: objectOf(members), problems };
}
