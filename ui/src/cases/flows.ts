// Linked queues, put in the order in which cases go through them.

import type { Condition, Queue } from "../api/generated";
import { takesValue, testOf, textOf, wordsFor } from "../data/operators";

/** One way out of a queue. */
export interface Way {
  kind: "decision" | "route" | "next";
  label: string;
  /** A queue's name. Null ends the case. */
  to: string | null;
}

export interface Stop {
  queue: Queue;
  ways: Way[];
}

function inWords(condition: Condition): string {
  const test = testOf(condition);
  return [condition.field, wordsFor(test), takesValue(test) && textOf(condition)].filter(Boolean).join(" ");
}

function waysOf({ decisions, routes, next_queue }: Queue, limited: boolean): Way[] {
  if (decisions.length > 0) return decisions.map(({ name, to }) => ({ kind: "decision", label: name, to }));
  const ways = routes.map(
    ({ when, to }): Way => ({ kind: "route", label: `If ${when.map(inWords).join(" and ")}`, to }),
  );
  // To somebody who may not see the next queue, there seems to be none.
  if (next_queue === null && limited) return ways;
  return [...ways, { kind: "next", label: routes.length > 0 ? "Otherwise" : "When done", to: next_queue }];
}

/** Each group of linked queues. Only a way that sends cases back leads to an earlier stop. */
export function flowsOf(queues: Queue[], limited: boolean): Stop[][] {
  const stops = queues.map((queue) => ({ queue, ways: waysOf(queue, limited) }));
  const targets = (stop: Stop) =>
    stop.ways.flatMap(({ to }) => stops.filter(({ queue }) => queue.name === to));
  const sources = (stop: Stop) => stops.filter((other) => targets(other).includes(stop));

  // A flow begins where nothing leads, or else where only a decision does that is not the first of its queue.
  const pull = ({ queue }: Stop) =>
    Math.max(
      0,
      ...stops.flatMap(({ ways }) =>
        ways.map(({ kind, to }, place) => (to !== queue.name ? 0 : kind !== "decision" ? 3 : place ? 1 : 2)),
      ),
    );
  const ordered: Stop[] = [];
  const visited = new Set<Stop>();
  const visit = (stop: Stop) => {
    if (visited.has(stop)) return;
    visited.add(stop);
    targets(stop).toReversed().forEach(visit);
    ordered.unshift(stop);
  };
  stops.toSorted((one, other) => pull(one) - pull(other)).forEach(visit);

  const flows: Stop[][] = [];
  for (const stop of stops) {
    if (flows.some((flow) => flow.includes(stop))) continue;
    const linked = new Set([stop]);
    for (const each of linked) for (const other of [...targets(each), ...sources(each)]) linked.add(other);
    if (linked.size > 1 || stop.ways.some(({ kind }) => kind !== "next"))
      flows.push(ordered.filter((each) => linked.has(each)));
  }
  return flows;
}
