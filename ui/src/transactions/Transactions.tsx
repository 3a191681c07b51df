import { Button, Checkbox, Group, Pill, Stack } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconDownload, IconEye, IconInbox, IconSearch } from "@tabler/icons-react";
import { useState } from "react";
import type { Item, ItemQuery, Queue, SortBy } from "../api/generated";
import { useRead } from "../api/hooks";
import {
  DataTable,
  MoreMenu,
  PAGE_SIZE,
  Pager,
  RowButton,
  type Sort,
  useSelection,
} from "../components/DataTable";
import { useOpen } from "../components/dialogs";
import { AnyOf, FilterButton, ResetButton } from "../components/Filter";
import { SearchInput } from "../components/inputs";
import { Empty, Loaded } from "../components/Page";
import { EXCEPTION, PRIORITY, STATUS } from "../components/words";
import { BulkButtons } from "./BulkButtons";
import { COLUMNS, itemName } from "./columns";
import { useItemCommands } from "./commands";
import { ExportDialog } from "./ExportDialog";
import { TransactionDialog } from "./TransactionDialog";

interface Props {
  queue: Queue;
  filter: ItemQuery;
  onFilter: (filter: ItemQuery) => void;
}

const isSet = (value: unknown) => (Array.isArray(value) ? value.length > 0 : Boolean(value));

export function Transactions({ queue, filter, onFilter }: Props) {
  const open = useOpen();
  const commandsFor = useItemCommands();
  const [sort, setSort] = useState<Sort | null>(null);
  const [reference] = useDebouncedValue(filter.reference, 200);
  const query: ItemQuery = {
    ...filter,
    reference,
    queue: queue.name,
    sort: sort?.by as SortBy | undefined,
    descending: sort ? sort.descending : queue.mode === "lifo",
  };
  // Another filter or order starts again from its first page.
  const scope = JSON.stringify(query);
  const [place, setPlace] = useState({ scope, page: 1, size: PAGE_SIZE });
  const paging = { page: place.scope === scope ? place.page : 1, size: place.size };
  const selection = useSelection<Item>([scope, paging]);
  const read = useRead("item_list", {
    ...query,
    limit: paging.size,
    offset: (paging.page - 1) * paging.size,
  });

  const set = (change: ItemQuery) => onFilter({ ...filter, ...change });
  const narrowed = Object.values(filter).some(isSet);
  const view = (item: Item) => open(<TransactionDialog id={item.id} />);
  const ticked = { items: selection.rows, onDone: selection.clear };
  const reset = () => {
    onFilter({});
    setPlace({ scope, page: 1, size: PAGE_SIZE });
  };

  return (
    <>
      <Group gap="xs" flex="none">
        <SearchInput
          label="Filter by reference"
          value={filter.reference ?? ""}
          onChange={(reference) => set({ reference })}
        />
        <FilterButton
          active={
            [filter.status, filter.priority, filter.exception, filter.needs_attention].filter(isSet).length
          }
        >
          <Group align="flex-start" gap="xl">
            <AnyOf
              label="Status"
              labels={STATUS}
              value={filter.status}
              onChange={(status) => set({ status })}
            />
            <AnyOf
              label="Priority"
              labels={PRIORITY}
              value={filter.priority}
              onChange={(priority) => set({ priority })}
            />
            <Stack>
              <AnyOf
                label="Exception"
                labels={EXCEPTION}
                value={filter.exception}
                onChange={(exception) => set({ exception })}
              />
              <Checkbox
                label="Needs attention"
                checked={Boolean(filter.needs_attention)}
                onChange={(event) => set({ needs_attention: event.target.checked })}
              />
            </Stack>
          </Group>
        </FilterButton>
        <BulkButtons {...ticked} />
        {filter.upload && <Pill size="md">Upload {filter.upload}</Pill>}
        {(narrowed || paging.size !== PAGE_SIZE) && <ResetButton onClick={reset} />}
        <Button
          ml="auto"
          variant="default"
          leftSection={<IconDownload size={15} />}
          disabled={!read.data?.total}
          onClick={() => open(<ExportDialog filter={query} total={read.data?.total ?? 0} />)}
        >
          Export
        </Button>
      </Group>
      <Loaded read={read}>
        {({ items, total }) => (
          <>
            <DataTable
              label="Transactions"
              rows={items}
              columns={Object.values(COLUMNS)}
              nameOf={itemName}
              selection={selection}
              sort={sort}
              onSort={setSort}
              onOpen={view}
              dimmed={(item) => item.status === "deleted"}
              actions={(item) => (
                <>
                  <RowButton of={itemName(item)} label="View" icon={IconEye} run={() => view(item)} />
                  <MoreMenu of={itemName(item)} commands={commandsFor(item, queue)} />
                </>
              )}
              empty={
                narrowed ? (
                  <Empty
                    icon={IconSearch}
                    title="No transaction matches"
                    about="Change the filter, or reset to defaults."
                  />
                ) : (
                  <Empty
                    icon={IconInbox}
                    title="No items yet"
                    about="Use Upload Items to bring in a spreadsheet, or add one item by hand."
                  />
                )
              }
            />
            <Pager total={total} paging={paging} onChange={(paging) => setPlace({ scope, ...paging })} />
          </>
        )}
      </Loaded>
    </>
  );
}
