import { Group, SegmentedControl } from "@mantine/core";
import {
  IconActivity,
  IconClock,
  IconEye,
  IconRefresh,
  IconRepeatOff,
  IconUserExclamation,
} from "@tabler/icons-react";
import type { Activity, ResultStatus } from "../api/generated";
import { useRead } from "../api/hooks";
import { useAddress, useViewItem } from "../base/navigation";
import { useCan } from "../base/session";
import { humanised, itemName } from "../base/words";
import { Tag } from "../components/badges";
import type { Column } from "../components/column";
import { DataTable, PAGE_SIZE, Pager, RowButton, useSelection } from "../components/DataTable";
import { Empty, Loaded } from "../components/feedback";
import { Time } from "../components/Time";
import { Wrapped } from "../components/Wrapped";
import { Page } from "../layout/Page";
import { BulkButtons } from "../transactions/BulkButtons";
import { trouble } from "../transactions/columns";
import { RunOnceButton } from "./RunOnce";

type Row = Activity & { id: number };

const RESULTS: Record<ResultStatus, Parameters<typeof Tag>[0]> = {
  pending: { color: "gray", icon: IconClock, children: "Pending" },
  failed_will_retry: { color: "violet", icon: IconRefresh, children: "Failed: will be tried again" },
  failed_needs_person: { color: "orange", icon: IconUserExclamation, children: "Failed: needs a person" },
  max_attempts_reached: { color: "red", icon: IconRepeatOff, children: "Max Attempts Reached" },
};

const COLUMNS: Column<Row>[] = [
  {
    title: "Activity Type",
    share: 14,
    minWidth: 90,
    tip: "The process",
    cell: (row) => <Wrapped>{row.process}</Wrapped>,
  },
  {
    title: "Activity Description",
    tip: "The program or URL that it runs",
    share: 20,
    cell: (row) => row.runs,
  },
  { title: "Trigger Type", tip: "How the item was added", cell: ({ item }) => humanised(item.source.kind) },
  {
    title: "Trigger Description",
    tip: "Who or what added it",
    share: 14,
    cell: ({ item }) => item.source.description,
  },
  { title: "Reference", share: 14, minWidth: 124, cell: ({ item }) => <Wrapped>{item.reference}</Wrapped> },
  { title: "Result Status", cell: (row) => <Tag {...RESULTS[row.result]} /> },
  {
    title: "Next try",
    cell: ({ item }) =>
      item.status === "in_progress" ? "running" : item.status === "new" && <Time at={item.postpone} />,
  },
  { title: "Reason", share: 20, cell: (row) => row.wait_reason ?? trouble(row.item) },
];

export function ActivityPage() {
  const viewItem = useViewItem();
  const can = useCan();
  const [show, setShow] = useAddress("show", "all");
  const [paging, setPaging] = useAddress("paging", { page: 1, size: PAGE_SIZE });
  const selection = useSelection<Row>([show, paging], (row) => row.item);
  const read = useRead("activity_list", {
    needs_attention: show === "person",
    limit: paging.size,
    offset: (paging.page - 1) * paging.size,
  });
  const view = (row: Row) => viewItem(row.id);
  return (
    <Page
      title="Activity"
      about="What processes have yet to finish. Successful work leaves this list."
      actions={<RunOnceButton />}
    >
      <Group gap="xs" flex="none">
        <SegmentedControl
          aria-label="Show"
          data={[
            { value: "all", label: "All" },
            { value: "person", label: "Waiting for a person" },
          ]}
          value={show}
          onChange={setShow}
        />
        <BulkButtons items={selection.rows.map((row) => row.item)} onDone={selection.clear} verb="Remove" />
      </Group>
      <Loaded read={read}>
        {({ activities, total }) => (
          <>
            <DataTable
              label="Activity"
              rows={activities.map((activity) => ({ ...activity, id: activity.item.id }))}
              columns={COLUMNS}
              nameOf={(row) => itemName(row.item)}
              selection={can("item_resubmit") ? selection : undefined}
              onOpen={view}
              actions={(row) => (
                <RowButton
                  of={itemName(row.item)}
                  label="View attempts"
                  icon={IconEye}
                  run={() => view(row)}
                />
              )}
              empty={
                <Empty
                  icon={IconActivity}
                  title="No work is waiting"
                  about="Items of queues with a trigger, and one-off runs, show here until they succeed."
                />
              }
            />
            <Pager total={total} paging={paging} onChange={setPaging} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
