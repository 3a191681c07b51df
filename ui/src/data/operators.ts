// A condition in words that suit its field's type.

import type { Condition, Field, Op } from "../api/generated";
import { plain } from "../api/json";
import { isNumber } from "./fields";

/** The engine spells `filled` as "not equal to the empty text". */
export type Test = Op | "filled";

const EQUALITY = { equals: "is", not_equals: "is not" };
const BLANKS = { empty: "is empty", filled: "is not empty" };
const SIZES = { more: "is more than", at_least: "is at least", less: "is less than", at_most: "is at most" };
const DATES = { less: "is before", at_most: "is on or before", more: "is after", at_least: "is on or after" };
const TEXTS = { contains: "contains", ...EQUALITY };

export const isDate = (field?: Field) => field?.kind === "date" || field?.kind === "date_time";

/** The likeliest comes first. A field that is not `declared` may hold anything. */
export function testsFor(field: Field | undefined, declared: boolean): Partial<Record<Test, string>> {
  if (isDate(field)) return { ...DATES, ...EQUALITY, ...BLANKS };
  if (field?.kind === "boolean" || field?.options.length) return { ...EQUALITY, ...BLANKS };
  if (isNumber(field)) return { ...SIZES, ...(declared ? EQUALITY : TEXTS), ...BLANKS };
  return { ...TEXTS, ...(!declared && SIZES), ...BLANKS };
}

export const wordsFor = (test: Test, field?: Field) =>
  ({ ...TEXTS, ...(isDate(field) ? DATES : SIZES), ...BLANKS })[test];

export const textOf = ({ value }: Condition) => (value ? plain(value.$json) : "");

export const testOf = (condition: Condition): Test =>
  condition.op === "not_equals" && condition.value?.$json === '""' ? "filled" : condition.op;

export const takesValue = (test: Test) => !(test in BLANKS);

/** What was typed goes as text, so that a number keeps its digits. */
export function conditionOf(field: string, test: Test, text: string): Condition {
  if (test === "filled") return { field, op: "not_equals", value: { $json: '""' } };
  return { field, op: test, value: test === "empty" || text === "" ? null : { $json: JSON.stringify(text) } };
}

/** One that still waits for its value narrows nothing. */
export const isComplete = ({ op, value }: Condition) => op === "empty" || Boolean(value);
