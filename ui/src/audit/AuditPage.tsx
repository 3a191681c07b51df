import { Anchor, Autocomplete, Button, Group, Text, TextInput } from "@mantine/core";
import { IconDownload, IconHistory } from "@tabler/icons-react";
import { call } from "../api/backend";
import type { AuditQuery, Event } from "../api/generated";
import { useRead } from "../api/hooks";
import { useDebouncedAddress, useViewItem } from "../base/navigation";
import type { Column } from "../components/column";
import { DataTable } from "../components/DataTable";
import { Empty, Loaded } from "../components/feedback";
import { Choice, DayRange, SearchInput } from "../components/inputs";
import { useSaveFile } from "../components/SaveFile";
import { exactTime } from "../components/Time";
import { Wrapped } from "../components/Wrapped";
import { Page } from "../layout/Page";
import { ACTIONS, Differences } from "../transactions/events";

const PAGE_EVENTS = 50;
const WHAT = { any: "Any change", ...ACTIONS };

/** The filter, and where each older page starts. */
type Place = AuditQuery & { starts?: number[] };

export function AuditPage() {
  const view = useViewItem();
  const saveFile = useSaveFile();
  const [typed, setTyped, { starts = [], ...filter }] = useDebouncedAddress<Place>("filter", {});
  const setStarts = (starts: number[]) => setTyped({ ...typed, starts });
  const read = useRead("audit_list", { ...filter, limit: PAGE_EVENTS, before_id: starts.at(-1) });
  const lists = [useRead("queue_list", {}), useRead("queue_list", { deleted: true })];
  const queues = [...new Set(lists.flatMap((list) => list.data?.queues.map(({ name }) => name) ?? []))];
  const set = (change: AuditQuery) => setTyped({ ...typed, ...change, starts: undefined });
  const about = ({ item_id, subject }: Event) =>
    item_id ? (
      <Anchor component="button" inherit ta="left" onClick={() => view(item_id)}>
        {subject ?? `Item ${item_id}`}
      </Anchor>
    ) : (
      subject
    );
  const columns: Column<Event>[] = [
    { title: "When", minWidth: 104, cell: (event) => <Wrapped>{exactTime(event.at)}</Wrapped> },
    { title: "Who", minWidth: 70, cell: (event) => <Wrapped>{event.actor}</Wrapped> },
    { title: "What", minWidth: 84, cell: (event) => <Wrapped>{ACTIONS[event.action]}</Wrapped> },
    { title: "Queue", minWidth: 84, cell: (event) => <Wrapped>{event.queue}</Wrapped> },
    { title: "About", minWidth: 110, cell: (event) => <Wrapped>{about(event)}</Wrapped> },
    {
      title: "Before and after",
      share: 35,
      minWidth: 190,
      cell: (event) => (
        <div className="changes">
          <Differences event={event} />
        </div>
      ),
    },
    { title: "Reason", share: 14, minWidth: 90, cell: (event) => event.reason },
  ];
  const exportLog = () =>
    saveFile("Export audit log", "Audit log.xlsx", (file, options) =>
      call("audit_export", { filter, file }, options),
    );

  return (
    <Page
      title="Audit log"
      about="Every change, with who made it and the values before and after."
      actions={
        <Button variant="default" leftSection={<IconDownload size={15} />} onClick={exportLog}>
          Export
        </Button>
      }
    >
      <Group gap="xs" flex="none" align="flex-end">
        <SearchInput
          label="Reference, field or value"
          value={typed.search ?? ""}
          onChange={(search) => set({ search })}
        />
        <TextInput
          label="Who"
          w={150}
          value={typed.actor ?? ""}
          onChange={(event) => set({ actor: event.target.value })}
        />
        <Choice
          label="What"
          labels={WHAT}
          value={typed.action?.[0] ?? "any"}
          onChange={(action) => set({ action: action === "any" ? [] : [action] })}
        />
        <Autocomplete
          label="Queue"
          placeholder="Any"
          data={queues}
          value={typed.queue ?? ""}
          onChange={(queue) => set({ queue })}
        />
        <DayRange label="When" from={typed.from} to={typed.to} onChange={(from, to) => set({ from, to })} />
      </Group>
      <Loaded read={read}>
        {({ events, more }) => (
          <>
            <DataTable
              label="Audit log"
              rows={events}
              columns={columns}
              empty={<Empty icon={IconHistory} title="No changes to show" />}
            />
            <Group gap="xs" flex="none" justify="flex-end">
              <Text c="dimmed">Page {starts.length + 1}</Text>
              <Button
                variant="default"
                disabled={starts.length === 0}
                onClick={() => setStarts(starts.slice(0, -1))}
              >
                Newer
              </Button>
              <Button
                variant="default"
                disabled={!more}
                onClick={() => setStarts([...starts, events.at(-1)?.id ?? 0])}
              >
                Older
              </Button>
            </Group>
          </>
        )}
      </Loaded>
    </Page>
  );
}
