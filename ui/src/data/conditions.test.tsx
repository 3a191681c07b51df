import { screen, waitFor } from "@testing-library/react";
import { useState } from "react";
import { expect, test, vi } from "vitest";
import type { Condition, Field } from "../api/generated";
import { show } from "../app/testing";
import { ConditionInput } from "./ConditionInput";
import { conditionOf, isComplete, isNumeric, testsFor, withNumber, withTest } from "./operators";
import { readingInWords } from "./readings";

vi.mock("../base/numbers", async (original) => ({ ...(await original()), DECIMAL_MARK: "," }));

const a = (kind: Field["kind"]) => ({ kind, options: [] }) as unknown as Field;
const MORE = conditionOf("Amount", "more", "");

function Box({ first, report }: { first: Condition; report: (json?: string) => void }) {
  const [condition, setCondition] = useState(first);
  report(condition.value?.$json);
  return <ConditionInput label="Value" numeric condition={condition} onChange={setCondition} />;
}

async function typing(first: Condition, read: (text: string) => Promise<string[]> | string[]) {
  const report = vi.fn();
  const { user } = await show(<Box {...{ first, report }} />, {
    number_read: async ({ texts }) => ({ readings: await Promise.all(texts.map(read)) }),
  });
  return {
    user,
    box: screen.getByLabelText<HTMLInputElement>("Value"),
    value: () => report.mock.lastCall?.[0],
  };
}

test("typed text stays in the box, and a late answer about earlier text is dropped", async () => {
  let answer = (_: string[]) => {};
  const late = new Promise<string[]>((resolve) => {
    answer = resolve;
  });
  const { user, box, value } = await typing(MORE, (text) => (text === "1.250,75" ? ["1250.75"] : late));
  await user.type(box, "1.250,7");
  expect(value()).toBe('"1.250,7"');
  await user.type(box, "5");
  await waitFor(() => expect(value()).toBe("1250.75"));
  answer(["1"]);
  await user.tab();
  expect([box.value, value()]).toEqual(["1.250,75", "1250.75"]);
});

test("a saved number is shown with the desk's mark, and only typed text is asked about", async () => {
  const { user, box, value } = await typing(withNumber(MORE, "1.125"), (text) =>
    text === "5.000" ? ["5.000", "5000"] : [],
  );
  expect([box.value, value()]).toEqual(["1,125", "1.125"]);
  await user.clear(box);
  await user.type(box, "5.000");
  const thousands = await screen.findByRole("radio", { name: "5000 (5 thousand)" });
  expect(value()).toBe('"5.000"');
  await user.click(thousands);
  expect([box.value, value()]).toEqual(["5.000", "5000"]);
});

test("readings are told apart without a mark", () => {
  expect(["1125", "1.125", "52.000", "-1250", "-1.250"].map(readingInWords)).toEqual([
    "1125 (1 thousand 125)",
    "1,125 (between 1 and 2)",
    "52 (just 52)",
    "-1250 (-1 thousand 250)",
    "-1,25 (between -2 and -1)",
  ]);
});

test("thresholds and a number field's equality compare numbers, and nothing else does", () => {
  expect([isNumeric("more", a("text"), true), isNumeric("equals", a("number"), true)]).toEqual([true, true]);
  expect(isNumeric("equals", a("number"), false)).toBe(false);
  expect(isNumeric("contains", a("number"), true)).toBe(false);
  expect(isNumeric("more", a("date"), true)).toBe(false);
  expect(withTest(withNumber(MORE, "1.125"), "less", true).value).toEqual({ $json: "1.125" });
  expect(withTest(withNumber(MORE, "1.125"), "contains", false).value).toEqual({ $json: '"1,125"' });
});

test("the amount has thresholds whatever its type, and 'is not a number' needs no value", () => {
  expect(Object.keys(testsFor(a("text"), true))).not.toContain("more");
  expect(Object.keys(testsFor(a("text"), true, true))[0]).toBe("more");
  expect(testsFor(undefined, false)).toHaveProperty("not_a_number");
  expect(isComplete(conditionOf("Amount", "not_a_number", "5"))).toBe(true);
});
