import { Text } from "@mantine/core";
import { IconInbox } from "@tabler/icons-react";
import type { Queue } from "../api/generated";
import type { Column } from "../components/column";
import { Empty } from "../components/feedback";
import { heldBack } from "../transactions/columns";
import { ColumnPicker } from "./ColumnPicker";
import { ItemTable } from "./ItemTable";
import type { ColumnPreset } from "./layout";
import type { ListRow } from "./rows";
import { useList } from "./useList";

const COLUMN_PRESET: ColumnPreset = { before: ["reference"], after: ["priority", "deadline", "created"] };

const PLACE: Column<ListRow> = { title: "Place", numeric: true, cell: (row) => row.place };

const OWNER: Column<ListRow> = {
  title: "Goes to",
  cell: (row) => (row.owner ? `Only ${row.owner}` : "Anybody"),
};

export function NextUp({ queue }: { queue: Queue }) {
  const list = useList({
    kind: "next",
    preset: COLUMN_PRESET,
    queue,
    within: { queue: queue.name, status: ["new"] },
  });
  const held = list.read.data?.rows.some((row) => heldBack(row, queue))
    ? [{ title: "Held back", cell: (row: ListRow) => heldBack(row, queue) }]
    : [];
  const anyOwned = list.read.data?.rows.some((row) => row.owner);
  return (
    <>
      <div className="toolbar">
        <Text c="dimmed" flex={1}>
          {queue.mode === "random"
            ? `In Random mode, either the first or the last ready item${queue.urgent_first ? " of the highest priority" : ""} goes out next.`
            : "The waiting items, in the order in which they will go out."}
          {anyOwned && " An assigned item goes only to its owner, who gets it before the others."}
        </Text>
        <ColumnPicker list={list} />
      </div>
      <ItemTable
        list={list}
        inLine={(chosen) => [PLACE, ...(anyOwned ? [OWNER] : []), ...chosen, ...held]}
        empty={<Empty icon={IconInbox} title="Nothing is waiting" />}
      />
    </>
  );
}
