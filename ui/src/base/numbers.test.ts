import { expect, test } from "vitest";
import { notation } from "./numbers";

test("a number is grouped and padded in the desk's notation", () => {
  const shown = (locale: string) =>
    ["262.5", "-1502255.2", "-48000"].map((it) => notation(locale).shown(it, 2));
  expect(shown("en")).toEqual(["262.50", "-1,502,255.20", "-48,000.00"]);
  expect(shown("de")).toEqual(["262,50", "-1.502.255,20", "-48.000,00"]);
  expect(shown("en-IN")[1]).toBe("-15,02,255.20");
  expect(notation("es").shown("4200")).toBe("4.200");
  expect(["en", "de", "de-CH", "fr", "ar-EG"].map((locale) => notation(locale).mark).join("")).toBe(".,.,.");
});

test("no digit is rounded away, and what is not a plain number stays as it is", () => {
  const { shown } = notation("en");
  expect(shown("5000.00000000001", 2)).toBe("5,000.00000000001");
  expect(shown("-0.004", 2)).toBe("-0.004");
  const long = `${"1234567890".repeat(4)}.125`;
  expect(shown(long, 2).replaceAll(",", "")).toBe(long);
  for (const text of ["1e21", "1.5E-7", "00417", "1.234,50", "n/a", ""]) expect(shown(text, 2)).toBe(text);
});
