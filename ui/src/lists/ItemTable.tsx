import { IconCircleCheck, IconEye, IconFilterExclamation } from "@tabler/icons-react";
import { memo, type ReactNode, useMemo } from "react";
import { useViewItem } from "../base/navigation";
import { useCan } from "../base/session";
import { itemName } from "../base/words";
import type { Column } from "../components/column";
import { DataTable, MoreMenu, Pager, RowButton } from "../components/DataTable";
import { Empty, Loaded } from "../components/feedback";
import { useItemCommands } from "../transactions/commands";
import { tableColumn } from "./cells";
import { moved, resized } from "./layout";
import type { ListRow } from "./rows";
import { Totals } from "./Totals";
import type { List } from "./useList";

/** The eye and the menu at the end of a transaction's row. */
const ItemActions = memo(({ row, verb }: { row: ListRow; verb?: string }) => {
  const view = useViewItem();
  const commands = useItemCommands({ verb })(row);
  return (
    <>
      <RowButton of={itemName(row)} label="View" icon={IconEye} run={() => view(row.id)} />
      <MoreMenu of={itemName(row)} commands={commands} />
    </>
  );
});

const ALL_READ = <Empty icon={IconCircleCheck} title="Nothing is left out now" />;

interface Props {
  list: List;
  empty: ReactNode;
  verb?: string;
  /** Makes it Next up, whose order is the queue's own. It adds its columns to the chosen ones. */
  inLine?: (chosen: Column<ListRow>[]) => Column<ListRow>[];
}

export function ItemTable({ list, empty, verb, inLine }: Props) {
  const view = useViewItem();
  const mayTick = useCan()("item_resubmit") && !inLine;
  const layout = JSON.stringify([list.columns, list.fields, list.fieldList?.decimals]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: cells are drawn again only when `layout` changes.
  const chosen = useMemo(
    () => list.columns.map((column) => tableColumn(column, list.fields, list.fieldList)),
    [layout],
  );
  const arrange = {
    move: (key: string, target: string) => list.setColumns(moved(list.columns, key, target)),
    resize: (key: string, width?: number) => list.setColumns(resized(list.columns, key, width)),
  };
  if (list.read.error?.field?.startsWith("where"))
    return (
      <Empty
        icon={IconFilterExclamation}
        title="A condition cannot be used"
        about={list.read.error.message}
      />
    );
  return (
    <Loaded read={list.read}>
      {({ rows, total }) => (
        <>
          <DataTable
            label={inLine ? "Next up" : "Transactions"}
            columns={inLine?.(chosen) ?? chosen}
            selection={mayTick ? list.selection : undefined}
            sort={list.sort}
            onSort={inLine ? undefined : list.setSort}
            nameOf={itemName}
            dimmed={(row) => row.status === "deleted"}
            onOpen={(row) => view(row.id)}
            actions={(row) => <ItemActions row={row} verb={verb} />}
            empty={list.unread ? ALL_READ : empty}
            {...{ rows, arrange }}
          />
          {list.queue && total > 0 && !list.unread && <Totals list={list} />}
          <Pager total={total} paging={list.paging} onChange={list.setPaging} />
        </>
      )}
    </Loaded>
  );
}
