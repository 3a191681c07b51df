import { Checkbox, Text } from "@mantine/core";
import type { Queue } from "../api/generated";
import { Notice } from "../components/feedback";
import { listed } from "../data/controls";
import type { FormSectionProps } from "./formSection";
import { type Routing, routingOf } from "./routing";

/** For a queue that lies behind a control: what keeps cases from coming round it, and what does not. */
export function Behind({ queue, settings, set, errorAt }: FormSectionProps & { queue: Queue }) {
  if (queue.behind.length === 0) return null;
  const controls = listed(queue.behind);
  return (
    <>
      <Text className="user-text">
        This queue lies behind <b>{controls}</b>. Its cases should have been decided there, or sent round by a
        route.
      </Text>
      <Checkbox
        label="Allow direct adds"
        description={`Whoever may add, upload or clone items can then put any case straight in here, whatever its amount, and nobody sees it in ${controls}.`}
        checked={settings.direct_adds}
        error={errorAt("direct_adds")}
        onChange={(event) => set({ direct_adds: event.target.checked })}
      />
      {queue.ways_round.length > 0 && (
        <Notice title={`There is a way round ${controls}`}>
          Cases from {listed(queue.ways_round)} come here without that check. To close the way, change where
          they go.
        </Notice>
      )}
    </>
  );
}

const leadsTo = ({ next, routes, decisions }: Routing, { id }: Queue) =>
  next === id || [...routes, ...decisions].some(({ to }) => to === String(id));

interface LinkProps {
  queue?: Queue;
  queues: Queue[];
  routing: Routing;
}

/** Only the engine knows a way round, so a link that is not saved yet gets a caution instead. */
export function LinksRound({ queue, queues, routing }: LinkProps) {
  const linked = queues.filter((other) => leadsTo(routing, other));
  const inFlow = [queue?.name, ...(queue?.behind ?? []), ...linked.map(({ name }) => name)];
  return linked.map((to) => {
    if (queue && to.ways_round.includes(queue.name))
      return (
        <Notice key={to.id} title={`This queue is a way round ${listed(to.behind)}`}>
          Its cases reach {to.name} without that check.
        </Notice>
      );
    const skipped = to.behind.filter((control) => !inFlow.includes(control));
    const isSaved = queue && leadsTo(routingOf(queue, queues), to);
    return (
      skipped.length > 0 &&
      !isSaved && (
        <Notice key={to.id} title={`This link may open a way round ${listed(skipped)}`}>
          {to.name} lies behind that check, and would take this queue's cases without it.
        </Notice>
      )
    );
  });
}
