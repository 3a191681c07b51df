import { expect, test } from "vitest";
import { areRows, headerQuestion } from "./paste";
import { aLayout, aPreview, aQuestion } from "./testing";

test("rows are two cells at least", () => {
  const others = ["", "word", "two words\r\n", "\tword\t\r\n", '"one\n""cell"""\r\n'];
  expect(others.filter(areRows)).toEqual([]);
  const rows = ["a\tb", "Reference\r\nA\r\n", '"a\nb"\t"c"'];
  expect(rows.filter(areRows)).toEqual(rows);
});

test("a first line is the header unasked only if the queue knows one of its names", () => {
  const preview = aPreview(aLayout(["Alder", "Post code"]));
  expect(headerQuestion("", preview, {}, [])?.message).toContain("line 1 (Alder, Post code)");
  expect(headerQuestion("A\t5\r\n", undefined, {}, [])?.message).toContain("line 1 (A, 5)");
  expect([
    headerQuestion("", preview, {}, ["post_code"]),
    headerQuestion("", aPreview(aLayout(["reference"])), {}, []),
    headerQuestion("", preview, { header_row: 1 }, []),
    headerQuestion("", preview, { layout: "Mail" }, []),
    headerQuestion("", { ...preview, questions: [aQuestion("header_row")] }, {}, []),
  ]).toEqual([null, null, null, null, null]);
});
