// Linked queues, put in the order in which cases go through them.

import type { Condition, Queue } from "../api/generated";
import { takesValue, testOf, textOf, wordsFor } from "../data/operators";

/** One exit from a queue. */
export interface Exit {
  /** A `routed` decision leads only to the exits below it, which are `nested`. */
  kind: "decision" | "routed" | "route" | "next";
  nested?: boolean;
  label: string;
  /** A queue's name. Null ends the case. */
  to: string | null;
}

export interface FlowNode {
  queue: Queue;
  exits: Exit[];
}

function inWords(condition: Condition): string {
  const test = testOf(condition);
  return [condition.field, wordsFor(test), takesValue(test) && textOf(condition)].filter(Boolean).join(" ");
}

function routesOf({ decisions, routes, next_queue }: Queue, limited: boolean): Exit[] {
  const exits = routes.map(
    ({ when, to }): Exit => ({ kind: "route", label: `If ${when.map(inWords).join(" and ")}`, to }),
  );
  // To somebody who may not see the next queue, there seems to be none.
  if (next_queue === null && limited) return exits;
  const label = routes.length > 0 ? "Otherwise" : decisions.length > 0 ? "Always" : "When done";
  return [...exits, { kind: "next", label, to: next_queue }];
}

/** The routed decisions share the routes, so they come together, where the first of them stands. */
function exitsOf(queue: Queue, limited: boolean): Exit[] {
  const { decisions } = queue;
  if (decisions.length === 0) return routesOf(queue, limited);
  const routed = decisions.filter(({ routed }) => routed);
  return decisions.flatMap((decision): Exit[] => {
    if (!decision.routed) return [{ kind: "decision", label: decision.name, to: decision.to }];
    if (decision !== routed[0]) return [];
    return [
      ...routed.map(({ name }): Exit => ({ kind: "routed", label: name, to: null })),
      ...routesOf(queue, limited).map((exit) => ({ ...exit, nested: true })),
    ];
  });
}

/** Each group of linked queues. Only an exit that sends cases back leads to an earlier node. */
export function flowsOf(queues: Queue[], limited: boolean): FlowNode[][] {
  const nodes = queues.map((queue) => ({ queue, exits: exitsOf(queue, limited) }));
  const targets = (node: FlowNode) =>
    node.exits.flatMap(({ to }) => nodes.filter(({ queue }) => queue.name === to));
  const sources = (node: FlowNode) => nodes.filter((other) => targets(other).includes(node));

  // A flow starts at a queue with no inbound exit, or failing that at one reached only by secondary decisions.
  const inboundRank = ({ queue }: FlowNode) =>
    Math.max(
      0,
      ...nodes.flatMap(({ exits }) =>
        exits.map(({ kind, to }, place) => (to !== queue.name ? 0 : kind !== "decision" ? 3 : place ? 1 : 2)),
      ),
    );
  const ordered: FlowNode[] = [];
  const visited = new Set<FlowNode>();
  const visit = (node: FlowNode) => {
    if (visited.has(node)) return;
    visited.add(node);
    targets(node).toReversed().forEach(visit);
    ordered.unshift(node);
  };
  nodes.toSorted((one, other) => inboundRank(one) - inboundRank(other)).forEach(visit);

  const flows: FlowNode[][] = [];
  for (const node of nodes) {
    if (flows.some((flow) => flow.includes(node))) continue;
    const linked = new Set([node]);
    for (const each of linked) for (const other of [...targets(each), ...sources(each)]) linked.add(other);
    if (linked.size > 1 || node.queue.behind.length > 0 || node.exits.some(({ kind }) => kind !== "next"))
      flows.push(ordered.filter((each) => linked.has(each)));
  }
  return flows;
}
