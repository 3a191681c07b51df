// A condition in words that suit its field's type.

import type { Condition, Field, Op } from "../api/generated";
import { invalid } from "../api/hooks";
import { isJsonNumber, plain } from "../api/json";
import { shownNumber } from "../base/numbers";
import { isNumber } from "./fields";
import { fetchReadings, typedNumber } from "./readings";

/** The engine spells `filled` as "not equal to the empty text". */
export type Test = Op | "filled";

const EQUALITY = { equals: "is", not_equals: "is not" };
const BLANKS = { empty: "is empty", filled: "is not empty" };
const UNREAD = { not_a_number: "is not a number" };
const SIZES = { more: "is more than", at_least: "is at least", less: "is less than", at_most: "is at most" };
const DATES = { less: "is before", at_most: "is on or before", more: "is after", at_least: "is on or after" };
const TEXTS = { contains: "contains", ...EQUALITY };

export const isDate = (field?: Field) => field?.kind === "date" || field?.kind === "date_time";

/** The likeliest comes first. A field that is not `declared` may hold anything, and so may a queue's amount. */
export function testsFor(
  field: Field | undefined,
  declared: boolean,
  isAmount = false,
): Partial<Record<Test, string>> {
  if (isDate(field)) return { ...DATES, ...EQUALITY, ...BLANKS };
  if (field?.kind === "boolean" || field?.options.length)
    return { ...EQUALITY, ...(isAmount && SIZES), ...BLANKS };
  if (isNumber(field) || isAmount)
    return { ...SIZES, ...(declared && isNumber(field) ? EQUALITY : TEXTS), ...BLANKS, ...UNREAD };
  return declared ? { ...TEXTS, ...BLANKS } : { ...TEXTS, ...SIZES, ...BLANKS, ...UNREAD };
}

export const ROUTE_TESTS = { ...TEXTS, ...SIZES, ...BLANKS };

export const wordsFor = (test: Test, field?: Field) =>
  ({ ...TEXTS, ...(isDate(field) ? DATES : SIZES), ...BLANKS, ...UNREAD })[test];

/** Its value in JSON's spelling, if that is a number and not text. */
export const numberOf = ({ value }: Condition) =>
  value && isJsonNumber(value.$json) ? value.$json : undefined;

function spelled(condition: Condition, spell: (number: string) => string): string {
  const number = numberOf(condition);
  return number ? spell(number) : plain(condition.value?.$json ?? "");
}

/** Its value as it is typed. */
export const textOf = (condition: Condition) => spelled(condition, typedNumber);

/** Its value as it is read. */
export const shownOf = (condition: Condition) => spelled(condition, shownNumber);

export const testOf = (condition: Condition): Test =>
  condition.op === "not_equals" && condition.value?.$json === '""' ? "filled" : condition.op;

export const takesValue = (test: Test) => !(test in BLANKS || test in UNREAD);

/** Whether the test compares numbers. Anywhere else 4711.10 is not 4711.1, and goes as it was typed. */
export const isNumeric = (test: Test, field: Field | undefined, declared: boolean) =>
  test in SIZES ? !isDate(field) : test in EQUALITY && declared && isNumber(field);

/** With the value as text. It becomes a number once the engine has read it. */
export function conditionOf(field: string, test: Test, text: string): Condition {
  if (test === "filled") return { field, op: "not_equals", value: { $json: '""' } };
  return { field, op: test, value: takesValue(test) && text !== "" ? { $json: JSON.stringify(text) } : null };
}

export const withNumber = (condition: Condition, number: string): Condition => ({
  ...condition,
  value: { $json: number },
});

/** Under another test. A number stays one if it can, so that nobody is asked about it again. */
export function withTest(condition: Condition, test: Test, numeric: boolean): Condition {
  const [changed, number] = [conditionOf(condition.field, test, textOf(condition)), numberOf(condition)];
  return numeric && number ? withNumber(changed, number) : changed;
}

/** For saving, which may come before its box has had an answer. Throws at `field` if the person must choose. */
export async function checkedCondition(
  condition: Condition,
  numeric: boolean,
  field: string,
): Promise<Condition> {
  const text = textOf(condition);
  if (!numeric || !text || numberOf(condition)) return condition;
  const [number, other] = (await fetchReadings([text])).get(text) ?? [];
  if (other) throw invalid(field, `Choose which number ${text} is.`);
  return number ? withNumber(condition, number) : condition;
}

/** One that still waits for its value narrows nothing. */
export const isComplete = ({ op, value }: Condition) => !takesValue(op) || Boolean(value);
