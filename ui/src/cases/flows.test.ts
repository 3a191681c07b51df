import { expect, test } from "vitest";
import type { Queue } from "../api/generated";
import { aQueue } from "../app/testing";
import { flowsOf } from "./flows";

const queue = (name: string, links: Partial<Queue> = {}) =>
  aQueue({ name, routes: [], decisions: [], ...links });
const decide = (...targets: (string | null)[]) => ({
  decisions: targets.map((to) => ({ name: `To ${to}`, to, needs_reason: false, routed: false })),
});
const names = (queues: Queue[]) => flowsOf(queues, false).map((flow) => flow.map(({ queue }) => queue.name));

test("linked queues come in the order of the work, although a decision leads back", () => {
  const when = [{ field: "Amount", op: "more" as const, value: { $json: "5000" } }];
  const queues = [
    queue("Alone"),
    queue("Approval", decide("Payment", "Invoices", null)),
    queue("Check", decide("Sign")),
    queue("Invoices", { routes: [{ when, to: "Approval" }], next_queue: "Payment" }),
    queue("Payment"),
    queue("Sign", decide(null, "Check")),
  ];
  expect(names(queues)).toEqual([
    ["Invoices", "Approval", "Payment"],
    ["Check", "Sign"],
  ]);
  expect(names(queues.toReversed())).toEqual(names(queues).toReversed());
  expect(flowsOf(queues, false)[0]?.[0]?.exits.map(({ label }) => label)).toEqual([
    "If Amount is more than 5000",
    "Otherwise",
  ]);
});

test("routed decisions share the routes, which lead on to a second tier", () => {
  const when = [{ field: "Amount", op: "more" as const, value: { $json: "50000" } }];
  const decisions = ["Approve", "Reject", "Approve in part"].map((name) => ({
    ...{ name, to: null, needs_reason: false },
    routed: name !== "Reject",
  }));
  const queues = [
    queue("Payment"),
    queue("Director", decide("Payment")),
    queue("Approval", { decisions, routes: [{ when, to: "Director" }], next_queue: "Payment" }),
  ];
  expect(names(queues)).toEqual([["Approval", "Director", "Payment"]]);
  expect(flowsOf(queues, false)[0]?.[0]?.exits.map(({ label, to }) => [label, to])).toEqual([
    ["Approve", null],
    ["Approve in part", null],
    ["If Amount is more than 50000", "Director"],
    ["Otherwise", "Payment"],
    ["Reject", null],
  ]);
});

test("a limited person is not told that cases end where they may go on unseen", () => {
  const queues = [queue("Invoices", { next_queue: "Approval" }), queue("Approval")];
  expect(flowsOf(queues, false)[0]?.[1]?.exits).toHaveLength(1);
  expect(flowsOf(queues, true)[0]?.[1]?.exits).toEqual([]);
});
