import { expect, test } from "vitest";
import { readSpan, readWhole } from "./counts";

test.each(["1.5", "1,5", "1.000", "1 000", "-3", "1e3", "0x10", "12a", "", "1000001"])(
  "%j is no whole number, and none is put in its place",
  (text) => expect(readWhole(text)).toEqual({ value: Number.NaN, problem: expect.any(String) }),
);

test("a whole number is refused outside its range, not moved into it", () => {
  expect(readWhole(" 65535 ", 1, 65_535)).toEqual({ value: 65_535 });
  for (const text of ["0", "65536"])
    expect(readWhole(text, 1, 65_535).problem).toBe("Write a whole number from 1 to 65535.");
});

test.each([
  ["1.5", 90],
  ["1,5", 90],
  ["1.1", 66],
  [".25", 15],
  ["2.", 120],
  ["0.500", 30],
  ["1.01", "This must come to a whole number of minutes."],
  ["1,500", "1,500 can be read in two ways. Write 1500 or 1.5."],
  ["1.125", "1.125 can be read in two ways. Write 1125 or 1.1250."],
  ["1:30", "Write a number, such as 2 or 1.5."],
  ["99999999999", "This is too long a time."],
])("%s hours", (text, expected) =>
  expect(readSpan(text, 60, "minutes")).toEqual(
    typeof expected === "number" ? { value: expected } : { value: Number.NaN, problem: expected },
  ),
);
