import { Text } from "@mantine/core";
import { IconInbox } from "@tabler/icons-react";
import { useState } from "react";
import type { Item, Queue } from "../api/generated";
import { useRead } from "../api/hooks";
import { DataTable, PAGE_SIZE, Pager } from "../components/DataTable";
import { Empty, Loaded } from "../components/Page";
import { exactTime } from "../components/Time";
import { COLUMNS, waitsFor } from "./columns";
import { useItemRow } from "./ItemTable";

function heldBack(item: Item, queue: Queue): string | null {
  if (item.postpone && Date.parse(item.postpone) > Date.now())
    return `Postponed until ${exactTime(item.postpone)}`;
  if (item.blocked) return waitsFor(item);
  return queue.paused ? "The queue is paused" : null;
}

export function NextUp({ queue }: { queue: Queue }) {
  const row = useItemRow();
  const [paging, setPaging] = useState({ page: 1, size: PAGE_SIZE });
  const offset = (paging.page - 1) * paging.size;
  const { reference, priority, deadline, created, data } = COLUMNS;
  return (
    <Loaded read={useRead("next_up", { queue: queue.name, limit: paging.size, offset })}>
      {({ items, total }) => (
        <>
          {queue.mode === "random" && (
            <Text c="dimmed">
              In Random mode, each claim takes either the first or the last ready item
              {queue.urgent_first && " of the highest priority"}.
            </Text>
          )}
          <DataTable
            label="Next up"
            rows={items}
            columns={[
              { title: "Place", numeric: true, cell: (item) => offset + items.indexOf(item) + 1 },
              ...[reference, priority, deadline, created],
              { title: "Held back", share: 36, cell: (item) => heldBack(item, queue) },
              { ...data, share: 36 },
            ]}
            empty={<Empty icon={IconInbox} title="Nothing is waiting" />}
            {...row}
          />
          <Pager total={total} paging={paging} onChange={setPaging} />
        </>
      )}
    </Loaded>
  );
}
