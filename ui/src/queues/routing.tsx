// The routing in a queue's form. Targets are held by id, since a name can change while the form is open.

import { Button, NativeSelect } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import type { Decision, Field, Queue, QueueSettings, Route } from "../api/generated";
import { invalid } from "../api/hooks";
import { fetchQueueName, optionsOf } from "../components/queueById";
import { fieldNamed } from "../data/fields";
import { checkedCondition, isNumeric, type Test, testOf } from "../data/operators";

/** A queue's id, the engine's words for a queue that this person may not see, or one of these three. */
type Target = string;
const ENDS = "ends";
/** Only for a decision. */
export const ROUTED = "routed";
/** A new route or decision must be told where it leads: ending the case is no safe default. */
export const UNCHOSEN = "";

export type WithTarget<T> = Omit<T, "to" | "routed"> & { to: Target };

export interface Routing {
  next: number | null;
  routes: WithTarget<Route>[];
  decisions: WithTarget<Decision>[];
  /** The fields with a type, as they were when the routes were changed. */
  typed?: Field[];
}

export const comparesNumbers = (typed: Field[], name: string, test: Test) =>
  isNumeric(test, fieldNamed(typed, name), true);

export function routingOf({ next_queue, routes, decisions }: QueueSettings, queues: Queue[]): Routing {
  const idOf = (name: string | null) => queues.find((queue) => queue.name === name)?.id;
  const withTargetId = <T extends Route | Decision>(rule: T) => ({
    ...rule,
    to: String(idOf(rule.to) ?? rule.to ?? ENDS),
  });
  return {
    next: idOf(next_queue) ?? null,
    routes: routes.map(withTargetId),
    decisions: decisions.map((it) => (it.routed ? { ...it, to: ROUTED } : withTargetId(it))),
  };
}

/** The settings for those that were changed, with the names that their queues have now. */
export async function asSettings({
  next,
  routes,
  decisions,
  typed = [],
}: Partial<Routing>): Promise<Partial<QueueSettings>> {
  const named = <T extends { to: Target }>(field: string, rules: T[]) =>
    Promise.all(
      rules.map(async ({ to, ...rule }) => {
        if (to === UNCHOSEN) throw invalid(field, "Choose where each of these sends the case.");
        return { ...rule, to: to === ENDS ? null : Number(to) ? await fetchQueueName(Number(to)) : to };
      }),
    );
  const read = async (route: Route) => ({
    ...route,
    when: await Promise.all(
      route.when.map((it) => checkedCondition(it, comparesNumbers(typed, it.field, testOf(it)), "routes")),
    ),
  });
  const decided = decisions?.map((it) => ({
    ...it,
    routed: it.to === ROUTED,
    to: it.to === ROUTED ? ENDS : it.to,
  }));
  return {
    ...(next !== undefined && { next_queue: next === null ? null : await fetchQueueName(next) }),
    ...(routes && { routes: await Promise.all((await named("routes", routes)).map(read)) }),
    ...(decided && { decisions: await named("decisions", decided) }),
  };
}

interface DestinationProps {
  label: string;
  queues: Queue[];
  value: Target;
  mayRoute?: boolean;
  onChange: (to: Target) => void;
}

export function Destination({ label, queues, value, mayRoute, onChange }: DestinationProps) {
  const known = [
    ...optionsOf(queues).map(({ value, label }) => ({ value, label: `Goes to ${label}` })),
    ...(mayRoute ? [{ value: ROUTED, label: "By the routes" }] : []),
    { value: ENDS, label: "Ends the case" },
  ];
  const unknown = value === UNCHOSEN ? "Choose where it goes…" : Number(value) ? "(deleted)" : value;
  return (
    <NativeSelect
      flex={1}
      miw={0}
      aria-label={label}
      data={known.some((option) => option.value === value) ? known : [{ value, label: unknown }, ...known]}
      value={value}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}

export const AddButton = ({ label, onClick }: { label: string; onClick: () => void }) => (
  <Button
    variant="subtle"
    size="compact-sm"
    flex="none"
    leftSection={<IconPlus size={14} />}
    onClick={onClick}
  >
    {label}
  </Button>
);
