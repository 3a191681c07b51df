import { expect, test } from "vitest";
import { type Subject, standingOf, whereNow } from "./Standing";

test.each<[Subject, string]>([
  [{ status: "successful", decision: "Reject" }, "Reject"],
  [{ status: "successful", passed_on: true }, "Passed on"],
  [{ status: "successful", stopped: "withdrawn" }, "Done, stopped"],
  [{ status: "successful", erased: true }, "Erased"],
  [{ status: "failed", stopped: "deleted" }, "Failed, stopped"],
  [{ status: "deleted", stopped: "withdrawn" }, "Stopped"],
  [{ status: "deleted", decision: "Approve", passed_on: true }, "Deleted"],
])("%o reads as %s, and is not green", (subject, label) => {
  expect(standingOf(subject).label).toBe(label);
  expect(standingOf(subject).color).not.toBe(standingOf({ status: "successful" }).color);
});

test("a branched case is counted in each place, and a hidden queue is not named", () => {
  const now_at = [
    { queue: "Payment", status: "new", decision: null, stopped: null, cases: 2 } as const,
    { queue: null, status: null, decision: null, stopped: null, cases: 1 },
  ];
  expect(whereNow({ status: "successful", now_at })).toBe("2 New in Payment, 1 in another queue");
});
