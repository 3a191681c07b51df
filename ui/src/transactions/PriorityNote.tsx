import { useRead } from "../api/hooks";
import { Notice } from "../components/feedback";
import { useQueues } from "../components/queueById";

/** Says why a higher priority may not move items forward. `undated` is whether any of them has no deadline. */
export function PriorityNote({ queue: name, undated }: { queue?: string | null; undated: boolean }) {
  const queue = useQueues()?.find((queue) => queue.name === name);
  const byDeadline = queue?.urgent_first && queue.mode === "fifo" && undated;
  // Items without a deadline sort last.
  const soonest = useRead(
    "item_list",
    byDeadline ? { queue: name, status: ["new"], sort: "deadline", limit: 1 } : null,
    { once: true },
  ).data?.items[0];
  if (queue && !queue.urgent_first)
    return (
      <Notice title="Priority changes nothing in this queue">
        It hands out items by their arrival alone, because "Urgent first" is off in its settings.
      </Notice>
    );
  return (
    soonest?.deadline && (
      <Notice title="Priority does not outrank a deadline">
        In this queue, every item with a deadline goes before any item without one, whatever its priority. To
        move an item without one forward, give it a deadline too.
      </Notice>
    )
  );
}
