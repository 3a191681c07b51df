// Where a queue's cases go, as its form holds that: by id, since a name can change while it is open.

import { Button, NativeSelect } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import type { Decision, Queue, QueueSettings, Route } from "../api/generated";
import { invalid } from "../api/hooks";
import { nameNow, optionsOf } from "../components/queueById";

/** A queue's id, the engine's words for a queue that this person may not see, or one of these two. */
type To = string;
const ENDS = "ends";
/** A new route or decision must be told where it leads: ending the case is no safe default. */
export const UNCHOSEN = "";

export type Way<T> = Omit<T, "to"> & { to: To };

export interface Ways {
  next: number | null;
  routes: Way<Route>[];
  decisions: Way<Decision>[];
}

export function waysOf({ next_queue, routes, decisions }: QueueSettings, queues: Queue[]): Ways {
  const idOf = (name: string | null) => queues.find((queue) => queue.name === name)?.id;
  const held = <T extends Route | Decision>(way: T) => ({
    ...way,
    to: String(idOf(way.to) ?? way.to ?? ENDS),
  });
  return { next: idOf(next_queue) ?? null, routes: routes.map(held), decisions: decisions.map(held) };
}

/** The settings for those that were changed, with the names that their queues have now. */
export async function asSettings({
  next,
  routes,
  decisions,
}: Partial<Ways>): Promise<Partial<QueueSettings>> {
  const named = <T extends { to: To }>(field: string, ways: T[]) =>
    Promise.all(
      ways.map(async ({ to, ...way }) => {
        if (to === UNCHOSEN) throw invalid(field, "Choose where each of these sends the case.");
        return { ...way, to: to === ENDS ? null : Number(to) ? await nameNow(Number(to)) : to };
      }),
    );
  return {
    ...(next !== undefined && { next_queue: next === null ? null : await nameNow(next) }),
    ...(routes && { routes: await named("routes", routes) }),
    ...(decisions && { decisions: await named("decisions", decisions) }),
  };
}

interface DestinationProps {
  label: string;
  queues: Queue[];
  value: To;
  onChange: (to: To) => void;
}

export function Destination({ label, queues, value, onChange }: DestinationProps) {
  const known = [
    ...optionsOf(queues).map(({ value, label }) => ({ value, label: `Goes to ${label}` })),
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
