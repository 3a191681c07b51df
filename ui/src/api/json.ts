// Users' JSON stays text here. `JSON.parse` would round long numbers and reorder numeric keys.

import { applyEdits, format, type ParseError, parseTree } from "jsonc-parser";
import type { Failure, Json } from "./generated";

export interface Member {
  name: string;
  /** The value's JSON text. */
  raw: string;
}

export function membersOf(json: Json | null | undefined): Member[] {
  const text = json?.$json ?? "{}";
  const tree = parseTree(text);
  return (tree?.type === "object" ? (tree.children ?? []) : []).flatMap(({ children }) => {
    const [name, value] = children ?? [];
    return name && value
      ? [{ name: name.value, raw: text.slice(value.offset, value.offset + value.length) }]
      : [];
  });
}

export function objectOf(members: Member[]): Json {
  return { $json: `{${members.map(({ name, raw }) => `${JSON.stringify(name)}:${raw}`).join(",")}}` };
}

/** As a person reads it: a string without its quotes, anything else as it is written. */
export function plain(raw: string): string {
  return raw.startsWith('"') ? JSON.parse(raw) : raw;
}

export const isJsonNumber = (raw: string) => /^[-\d]/.test(raw);

export function isJson(text: string): boolean {
  const errors: ParseError[] = [];
  return parseTree(text, errors, { disallowComments: true }) !== undefined && errors.length === 0;
}

export function pretty(text: string): string {
  return applyEdits(text, format(text, undefined, { insertSpaces: true, tabSize: 2 }));
}

/** One line for a table cell. */
export function summary(json: Json | null): string {
  const members = membersOf(json).slice(0, 12);
  return members.map(({ name, raw }) => `${name}: ${plain(raw).slice(0, 120)}`).join(" · ");
}

/** Like `JSON.stringify`, but each `Json` goes in as the text that it holds. */
export function encodeRequest(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(encodeRequest).join(",")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if ("$json" in value && typeof value.$json === "string" && isJson(value.$json)) return value.$json;
  const given = Object.entries(value).filter(([, member]) => member !== undefined);
  // A number box holds NaN while its text cannot be used, and JSON would send null in its place.
  const [field] = given.find(([, member]) => Number.isNaN(member)) ?? [];
  if (field)
    throw {
      code: "invalid",
      field,
      message: "Correct the marked number. Nothing has been saved.",
    } satisfies Failure;
  return objectOf(given.map(([name, member]) => ({ name, raw: encodeRequest(member) }))).$json;
}
