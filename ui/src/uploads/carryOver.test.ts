import { expect, test } from "vitest";
import type { UploadOptions } from "../api/generated";
import { carryOver } from "./carryOver";
import { respell } from "./respell";
import { aLayout } from "./testing";

test.each([
  ["MÃ¼ller", "windows-1252", "UTF-8", "Müller"],
  ["Müller", "UTF-8", "windows-1252", "MÃ¼ller"],
  ["Ñ÷¸ò", "windows-1252", "windows-1251", "Счёт"],
  ["金額", "Shift_JIS", "windows-1251", "‹аЉz"],
  ["Müller", "windows-1252", "UTF-8", null],
  ["金", "windows-1252", "windows-1251", null],
])("%s in %s, read as %s", (text, from, to, expected) => {
  expect(respell(text, from, to)).toBe(expected);
});

const western = aLayout(["Ñ÷¸ò", "Èìÿ", "Due"], { encoding: "windows-1252" });
const cyrillic = aLayout(["Счёт", "Имя", "Due"], { encoding: "windows-1251" });
const correction = { line: 7, column: "Èìÿ", was: "Èâàí", value: "Ivan" };

test("answers follow their columns, and a reference's parts keep their order", () => {
  const given: UploadOptions = {
    roles: { Èìÿ: "reference", "Ñ÷¸ò": "reference" },
    renames: { "Ñ÷¸ò": "Account", Èìÿ: "Èìÿ" },
    date_order: { Due: "day_first" },
    decimal_mark: { "*": "comma" },
    add_lines: [9],
    corrections: [correction],
  };
  const { options, lost } = carryOver(given, western, cyrillic);
  expect(Object.keys(options.roles ?? {})).toEqual(["Имя", "Счёт"]);
  expect(options).toMatchObject({
    date_order: given.date_order,
    decimal_mark: given.decimal_mark,
    add_lines: [9],
  });
  expect(options.renames).toEqual({ Счёт: "Account", Имя: "Имя" });
  expect([options.corrections, lost]).toEqual([[{ ...correction, column: "Имя", was: "Иван" }], []]);
});

test.each([{ width: 4 }, { separator: "bar" }, { sheet: "Other" }, { encoding: "UTF-16LE" }] as const)(
  "with %o the cells may be others, so a correction is given back",
  (change) => {
    const corrections = [{ ...correction, was: "" }];
    const { options, lost } = carryOver({ corrections, add_lines: [9] }, western, { ...cyrillic, ...change });
    expect([options.corrections, options.add_lines, lost]).toEqual([[], [], corrections]);
  },
);

test("that the file lacks a column holds for one layout, and only until the column turns up", () => {
  const roles = { Town: "leave_out", Имя: "leave_out", Due: "leave_out" } as const;
  const rolesIn = (to: typeof western) => carryOver({ roles }, western, to).options.roles;
  expect(rolesIn(cyrillic)).toEqual({ Town: "leave_out", Due: "leave_out" });
  expect(rolesIn({ ...western, saved_as: "Other" })).toEqual({ Due: "leave_out" });
});
