import type {
  DateOrder,
  DecimalMark,
  ExceptionKind,
  FieldKind,
  Item,
  Mode,
  Priority,
  Revision,
  Role,
  Separator,
  Status,
} from "../api/generated";
import { shownNumber } from "./numbers";

export const STATUS: Record<Status, string> = {
  new: "New",
  in_progress: "In Progress",
  successful: "Successful",
  failed: "Failed",
  abandoned: "Abandoned",
  retried: "Retried",
  deleted: "Deleted",
};

export const PRIORITY: Record<Priority, string> = { high: "High", normal: "Normal", low: "Low" };

export const REVISION: Record<Revision, string> = {
  none: "None",
  in_review: "In Review",
  verified: "Verified",
  retried: "Retried",
};

export const EXCEPTION: Record<ExceptionKind, string> = { application: "Application", business: "Business" };

export const MODE: Record<Mode, string> = { fifo: "FIFO", lifo: "LIFO", random: "Random" };

/** From least to most. */
export const ROLE: Record<Role, string> = {
  viewer: "Viewer",
  worker: "Worker",
  editor: "Editor",
  manager: "Manager",
  admin: "Administrator",
};

export const FIELD_KIND: Record<FieldKind, string> = {
  text: "Text",
  integer: "Whole number",
  number: "Number",
  boolean: "Yes or no",
  date: "Date",
  date_time: "Date and time",
  link: "Link",
  json: "List or object",
};

export function choices<T extends string>(labels: Record<T, string>): { value: T; label: string }[] {
  return (Object.keys(labels) as T[]).map((value) => ({ value, label: labels[value] }));
}

/** In the notation of the amounts beside it, where "1,200" might be a fraction. */
export const number = (value: number) => shownNumber(String(Number(value.toFixed(3))));

/** "1 item", "2 items". */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${number(count)} ${count === 1 ? one : many}`;
}

export function duration(seconds: number): string {
  if (seconds < 1) return `${seconds.toFixed(2)} s`;
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  const pair = (large: number, unit: string, small: number, smallUnit: string) =>
    `${Math.floor(large)} ${unit}${Math.floor(small) > 0 ? ` ${Math.floor(small)} ${smallUnit}` : ""}`;
  if (whole < 60) return `${whole} s`;
  if (whole < 3_600) return pair(whole / 60, "min", whole % 60, "s");
  if (whole < 86_400) return pair(whole / 3_600, "h", (whole / 60) % 60, "min");
  return pair(whole / 86_400, "d", (whole / 3_600) % 24, "h");
}

/** A setting's or field's name as words: `max_retries` is "Max retries". */
export function humanised(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

export const fileName = (path: string) => path.split(/[\\/]/).pop() ?? path;

/** The labels that Orchestrator's users know, for everybody else. */
export const GLOSSARY = {
  Lease: "How long a robot or a person may stay silent on an item before it counts as Abandoned.",
  Schema: "The list of fields that data must fit, each with its type.",
  Revision: "How far the review of a failed item has got.",
  Verify: "Says that you have looked at it and that nothing more is to be done. It then leaves Review.",
  FIFO: "First in, first out: the oldest item goes first.",
  LIFO: "Last in, first out: the newest item goes first.",
  Postpone: "The item is not handed out before this time.",
  Agent: "The robot or the person who worked on the item.",
  Exception: "Why a try failed. App is a technical fault, and Biz something wrong with the case itself.",
  Reference: "Your own name for the case, such as an invoice number.",
  SLA: "The time within which items are to be finished.",
  "Specific data": "All of the case's own values.",
};

/** What was typed one to a line. */
export const linesOf = (text: string) => [...new Set(text.split("\n").flatMap((line) => line.trim() || []))];

/** The word for JSON's `true` or `false`. */
export const yesOrNo = (json: string) => (json === "true" ? "Yes" : json === "false" ? "No" : undefined);

export const SEPARATORS: Record<Separator, string> = {
  comma: "Comma",
  semicolon: "Semicolon",
  tab: "Tab",
  bar: "Bar",
};

export const DATE_ORDERS: Record<DateOrder, string> = {
  day_first: "Day first (25/03)",
  month_first: "Month first (03/25)",
  year_first: "Year first (27/03/25)",
};

export const DECIMAL_MARKS: Record<DecimalMark, string> = {
  point: "Point (1,234.50)",
  comma: "Comma (1.234,50)",
};

export const itemName = (item: Pick<Item, "id" | "reference">) => item.reference ?? `item ${item.id}`;
