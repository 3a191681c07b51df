import { expect, test } from "vitest";
import { differences } from "./differences";

const told = (before: string, after: string) =>
  differences({ before: { $json: before }, after: { $json: after } }).map(
    ({ name, before, after }) => `${name}: ${before ?? "-"} > ${after ?? "-"}`,
  );

test("settings are told in the window's words, without those that were never set", () => {
  expect(told("{}", '{"description":"","mode":"fifo","sla_minutes":90,"next_queue":null}')).toEqual([
    "Mode: - > FIFO",
    "SLA: - > 1 h 30 min",
  ]);
  expect(
    told('{"urgent_first":true,"lock_by":"reference"}', '{"urgent_first":false,"lock_by":null}'),
  ).toEqual(["Urgent first: Yes > No", "Lock by: reference > -"]);
  expect(told('{"exception":null}', '{"exception":{"kind":"business","reason":"0","details":null}}')).toEqual(
    ["Exception kind: - > Business", "Exception reason: - > 0"],
  );
});

test("users' values are told as they are written", () => {
  expect(told('{"data":{"Amount":100.50}}', '{"data":{"Amount":0,"mode":"fifo","Paid":false}}')).toEqual([
    "Amount: 100.50 > 0",
    "mode: - > fifo",
    "Paid: - > false",
  ]);
});
