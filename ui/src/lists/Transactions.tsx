import { ActionIcon } from "@mantine/core";
import { IconInbox, IconRestore, IconSearch } from "@tabler/icons-react";
import type { Queue } from "../api/generated";
import { useRead } from "../api/hooks";
import { useAddress, useChangeAddress } from "../base/navigation";
import { PAGE_SIZE } from "../components/DataTable";
import { Empty, Notice } from "../components/feedback";
import { SearchInput } from "../components/inputs";
import { ConditionPills } from "./Conditions";
import { Filters } from "./Filters";
import { ItemTable } from "./ItemTable";
import type { ColumnPreset } from "./layout";
import { Toolbar } from "./Toolbar";
import { UnreadNotice } from "./Unread";
import { RESET_LIST_PARAMS, useList } from "./useList";
import { ViewMenu } from "./Views";

export const TRANSACTIONS: ColumnPreset = {
  before: ["status", "reference"],
  after: ["owner", "priority", "deadline", "postpone", "exception", "revision", "progress", "agent", "ended"],
};

export function Transactions({ queue }: { queue: Queue }) {
  const change = useChangeAddress();
  const [viewId] = useAddress<number | null>("view", null);
  const viewRead = useRead("view_list", { queue: queue.name });
  const views = viewRead.data?.views ?? [];
  const view = views.find(({ id }) => id === viewId);
  const list = useList({
    kind: "transactions",
    preset: TRANSACTIONS,
    within: { queue: queue.name },
    newestFirst: queue.mode === "lifo",
    ready: viewId === null || !viewRead.isPending,
    ...{ queue, view },
  });
  const gone = viewId !== null && !view && viewRead.data && !viewRead.isPlaceholderData;
  const changed = view ? list.differs : list.narrowed || list.sort || list.paging.size !== PAGE_SIZE;
  const reset = view ? "Back to the saved view" : "Reset to defaults";
  return (
    <>
      <Toolbar list={list} offerAll={list.narrowed} inView={view !== undefined}>
        <ViewMenu {...{ queue, list, views, view }} />
        <SearchInput
          label="Filter by reference"
          value={list.filter.reference ?? ""}
          onChange={(reference) => list.set({ reference })}
        />
        <Filters queue={queue.name} list={list} />
        {changed && (
          <ActionIcon
            size={32}
            color="indigo"
            aria-label={reset}
            data-tip={reset}
            onClick={() => change({ ...RESET_LIST_PARAMS, view: view?.id })}
          >
            <IconRestore size={16} />
          </ActionIcon>
        )}
      </Toolbar>
      {gone && (
        <Notice>
          This view has been deleted, or is no longer shared, so the list is not narrowed by it. Choose
          another under Views.
        </Notice>
      )}
      <ConditionPills list={list} />
      <UnreadNotice list={list} />
      <ItemTable
        list={list}
        empty={
          list.narrowed ? (
            <Empty
              icon={IconSearch}
              title="No transaction matches"
              about="Change the filter, or reset to defaults."
            />
          ) : (
            <Empty
              icon={IconInbox}
              title="No items yet"
              about={
                queue.takes_adds
                  ? "Upload a spreadsheet, paste rows from one, or add one item by hand."
                  : "Cases come here from the earlier queues."
              }
            />
          )
        }
      />
    </>
  );
}
