import { Anchor, Button, Group, SegmentedControl, Stack, Text } from "@mantine/core";
import { useMediaQuery } from "@mantine/hooks";
import {
  IconArrowBackUp,
  IconChartLine,
  IconEraser,
  IconEye,
  IconGauge,
  IconPlus,
  IconSearch,
  IconStack2,
  IconTrash,
} from "@tabler/icons-react";
import type { ReactNode } from "react";
import { call } from "../api/backend";
import type { Queue } from "../api/generated";
import { useAction, useRead } from "../api/hooks";
import { useAddress, useDebouncedAddress, useNavigate } from "../base/navigation";
import { useCan, useSession } from "../base/session";
import { GLOSSARY, MODE } from "../base/words";
import { FlowPicture } from "../cases/FlowPicture";
import { flowsOf } from "../cases/flows";
import { QueueTags } from "../components/badges";
import type { Column, Sort } from "../components/column";
import { DataTable, MoreMenu, PAGE_SIZE, Pager, RowButton, useSelection } from "../components/DataTable";
import { useOpen } from "../components/dialogs";
import { FilterButton, ResetButton } from "../components/Filter";
import { Empty, Loaded, Problem } from "../components/feedback";
import { Choice, SearchInput } from "../components/inputs";
import { useQueues } from "../components/queueById";
import { BacklogByAge, useBacklogs } from "../insight/Backlog";
import { Page } from "../layout/Page";
import { TriggerText } from "../processes/TriggerForm";
import { DeleteQueues, EraseQueue, RestoreQueue, useQueueCommands } from "./commands";
import { FIGURES, FigureCell, FigureMoney, SlaTag } from "./figures";
import { QueueForm } from "./QueueForm";

const STATES = {
  current: "All current",
  running: "Running",
  paused: "Paused",
  attention: "Needing attention",
  deleted: "Deleted",
};
const MODE_MEANS = {
  fifo: GLOSSARY.FIFO,
  lifo: GLOSSARY.LIFO,
  random: "The oldest or the newest item goes first, by chance.",
};
const MODES = { all: "All", ...MODE };

const TRIGGERED = { all: "All", yes: "Yes", no: "No" };

interface Filters {
  state: keyof typeof STATES;
  mode: keyof typeof MODES;
  trigger: keyof typeof TRIGGERED;
}

const NO_FILTERS: Filters = { state: "current", mode: "all", trigger: "all" };

function passes(queue: Queue, { state, mode, trigger }: Filters): boolean {
  const byState = {
    current: true,
    deleted: true,
    running: !queue.paused,
    paused: queue.paused,
    attention: queue.needs_attention > 0,
  };
  return (
    byState[state] &&
    (mode === "all" || queue.mode === mode) &&
    (trigger === "all" || (trigger === "yes") === (queue.trigger !== null))
  );
}

function sorted(queues: Queue[], sort: Sort | null): Queue[] {
  const by = (sort?.by ?? "name") as keyof Queue;
  return queues.toSorted((one, other) => {
    const [a, b] = [one[by], other[by]];
    const order =
      typeof a === "string" && typeof b === "string"
        ? a.localeCompare(b, undefined, { numeric: true })
        : Number(a) - Number(b);
    return sort?.descending ? -order : order;
  });
}

const LOOKS = [
  { value: "list", label: "List" },
  { value: "flow", label: "Flow" },
];

export function QueuesPage({ notices }: { notices: ReactNode }) {
  const open = useOpen();
  const can = useCan();
  const [look, setLook] = useAddress<string>("look", "list");
  const flows = flowsOf(useQueues() ?? [], useSession().limited);
  return (
    <Page
      title="Queues"
      actions={
        <>
          {flows.length > 0 && (
            <SegmentedControl size="xs" aria-label="Show as" data={LOOKS} value={look} onChange={setLook} />
          )}
          {can("queue_create") && (
            <Button leftSection={<IconPlus size={15} />} onClick={() => open(<QueueForm />)}>
              Create queue
            </Button>
          )}
        </>
      }
    >
      {notices}
      {look === "flow" && flows.length > 0 ? (
        <div className="scrolling flows">
          {flows.map((flow) => (
            <FlowPicture key={flow[0]?.queue.id} flow={flow} />
          ))}
        </div>
      ) : (
        <QueueList />
      )}
    </Page>
  );
}

function QueueList() {
  const open = useOpen();
  const navigate = useNavigate();
  const can = useCan();
  const commandsFor = useQueueCommands();
  const [typed, setSearch, search] = useDebouncedAddress("search", "");
  const [filters, setFilters] = useAddress("filter", NO_FILTERS);
  const [sort, setSort] = useAddress<Sort | null>("sort", null);
  const [paging, setPaging] = useAddress("paging", { page: 1, size: PAGE_SIZE });
  const selection = useSelection<Queue>([search, filters, paging]);
  const deleted = filters.state === "deleted";
  const read = useRead("queue_list", { search, deleted });
  const backlogs = useBacklogs({ only_with_amount: true });
  // What needs attention must stay visible. The rest is on the queue's own page.
  const wide = !useMediaQuery("(max-width: 1100px)", false, { getInitialValueInEffect: false });
  const any = (has: (queue: Queue) => unknown) => read.data?.queues.some(has) ?? false;
  const activeFilters = Object.entries(filters).filter(
    ([name, value]) => NO_FILTERS[name as keyof Filters] !== value,
  ).length;
  const narrowed = search !== "" || activeFilters > 0;

  const view = (queue: Queue) => queue.deleted ?? navigate({ page: "queue", id: queue.id });
  const reset = () => navigate({ page: "queues" });
  const offered: (Column<Queue> | false)[] = [
    {
      title: "Name",
      sort: "name",
      share: 26,
      minWidth: 150,
      cell: (queue) =>
        queue.deleted ? (
          queue.name
        ) : (
          <Group gap={6} wrap="nowrap">
            <Anchor
              component="button"
              className="cell-link"
              data-tip={queue.name}
              onClick={() => view(queue)}
            >
              {queue.name}
            </Anchor>
            <QueueTags queue={queue} />
          </Group>
        ),
    },
    wide &&
      any((queue) => queue.description) && {
        title: "Description",
        sort: "description",
        share: 20,
        cell: (queue) => queue.description,
      },
    wide && {
      title: "Mode",
      sort: "mode",
      tip: "The order in which items go out.",
      cell: ({ mode }) => <span data-tip={MODE_MEANS[mode]}>{MODE[mode]}</span>,
    },
    any((queue) => queue.trigger ?? queue.sla_process) && {
      title: "Process",
      share: 10,
      cell: ({ trigger, sla_process }) => (trigger ? <TriggerText trigger={trigger} /> : sla_process),
    },
    any((queue) => queue.sla_state) && {
      title: "SLA",
      tip: GLOSSARY.SLA,
      cell: (queue) => <SlaTag queue={queue} />,
    },
    ...FIGURES.filter(({ key }) => wide || key !== "average_seconds").map(
      (figure): Column<Queue> => ({
        title: figure.title,
        tip: figure.tip,
        sort: figure.key,
        numeric: true,
        cell: (queue) => (
          <>
            <FigureCell
              queue={queue}
              figure={figure}
              onPick={(filter) => navigate({ page: "queue", id: queue.id, filter })}
            />
            <FigureMoney figure={figure} backlog={backlogs.find(({ queue_id }) => queue_id === queue.id)} />
          </>
        ),
      }),
    ),
  ];
  const columns = offered.filter((column) => column !== false);
  const actions = (queue: Queue) => {
    if (queue.deleted)
      return (
        <>
          <RowButton
            of={queue.name}
            label="Restore"
            needs="queue_restore"
            icon={IconArrowBackUp}
            run={() => open(<RestoreQueue queue={queue} />)}
          />
          <RowButton
            of={queue.name}
            label="Erase"
            needs="queue_erase"
            icon={IconEraser}
            run={() => open(<EraseQueue queue={queue} />)}
          />
        </>
      );
    const chart = {
      label: "View Chart",
      icon: IconChartLine,
      run: () => navigate({ page: "queue", id: queue.id, tab: "chart" }),
    };
    const monitor = {
      label: "Monitor",
      icon: IconGauge,
      run: () => navigate({ page: "queue", id: queue.id, tab: "monitor" }),
    };
    const { edit, fields, upload, trigger, pause, remove } = commandsFor(queue, selection.clear);
    return (
      <>
        <RowButton of={queue.name} label="View" icon={IconEye} run={() => view(queue)} />
        <MoreMenu
          of={queue.name}
          commands={[
            chart,
            monitor,
            ...(queue.standard ? [edit, pause] : [edit, fields, upload, trigger, pause, remove]),
          ]}
        />
      </>
    );
  };

  return (
    <>
      <Group gap="xs">
        <SearchInput label="Search name or description" value={typed} onChange={setSearch} />
        <FilterButton active={activeFilters}>
          <Stack gap="xs" w={200}>
            <Choice
              label="Show"
              labels={STATES}
              value={filters.state}
              onChange={(state) => setFilters({ ...filters, state })}
            />
            <Choice
              label="Mode"
              labels={MODES}
              value={filters.mode}
              onChange={(mode) => setFilters({ ...filters, mode })}
            />
            <Choice
              label="Has Trigger"
              labels={TRIGGERED}
              value={filters.trigger}
              onChange={(trigger) => setFilters({ ...filters, trigger })}
            />
          </Stack>
        </FilterButton>
        {selection.rows.length > 0 && (
          <Button
            color="red"
            variant="light"
            leftSection={<IconTrash size={15} />}
            onClick={() => open(<DeleteQueues queues={selection.rows} onDone={selection.clear} />)}
          >
            Delete ({selection.rows.length})
          </Button>
        )}
        {(narrowed || sort || paging.size !== PAGE_SIZE) && <ResetButton onClick={reset} />}
      </Group>
      <Loaded read={read}>
        {({ queues }) => {
          if (queues.length === 0 && !narrowed && !read.isPlaceholderData) return <Welcome />;
          const matching = sorted(
            queues.filter((queue) => passes(queue, filters)),
            sort,
          );
          return (
            <>
              <DataTable
                label="Queues"
                rows={matching.slice((paging.page - 1) * paging.size, paging.page * paging.size)}
                nameOf={(queue) => queue.name}
                selection={deleted || !can("queue_delete") ? undefined : selection}
                onOpen={view}
                onSort={setSort}
                empty={
                  <Empty
                    icon={IconSearch}
                    title="No queue matches"
                    about="Try other words, or reset to defaults."
                  />
                }
                {...{ columns, sort, actions }}
              />
              <Pager total={matching.length} paging={paging} onChange={setPaging} />
              <div className="below-list">
                <BacklogByAge
                  backlogs={backlogs.filter(({ queue_id }) => matching.some(({ id }) => id === queue_id))}
                />
              </div>
            </>
          );
        }}
      </Loaded>
    </>
  );
}

function Welcome() {
  const navigate = useNavigate();
  const [site, mayKeepSpare] = [useRead("site_get", {}).data, useCan()("spare_set")];
  const mayRecover = mayKeepSpare && site?.is_unused;
  const open = useOpen();
  const sample = useAction();
  if (!useCan()("queue_create"))
    return (
      <Empty
        icon={IconStack2}
        title="No queues for you yet"
        about="A manager or an administrator can create one, or give you access."
      />
    );
  return (
    <Stack className="panel">
      <Empty
        icon={IconStack2}
        title="Welcome to Worktray"
        about="A queue holds the cases of one kind of work. Upload a spreadsheet into it, and robots, scripts and people take the cases one at a time."
      >
        <Button onClick={() => open(<QueueForm />)}>Create your first queue</Button>
        <Button
          variant="default"
          loading={sample.busy}
          onClick={() => sample.run(() => call("sample_create", {}))}
        >
          Load a sample queue
        </Button>
      </Empty>
      <Problem failure={sample.failure} />
      {mayRecover && (
        <Text c="dimmed" ta="center" pb="md">
          Replacing a workstation that had a spare?{" "}
          <Anchor component="button" inherit onClick={() => navigate({ page: "settings" })}>
            Recover it in Settings
          </Anchor>
        </Text>
      )}
    </Stack>
  );
}
