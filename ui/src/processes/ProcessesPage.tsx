import { Button, Code, Tabs, Text } from "@mantine/core";
import {
  IconAlertTriangle,
  IconBolt,
  IconCalendarTime,
  IconEye,
  IconHistory,
  IconPencil,
  IconPlayerPlay,
  IconPlus,
  IconRefresh,
  IconTerminal2,
  IconTrash,
} from "@tabler/icons-react";
import { call } from "../api/backend";
import type { Process, Queue, Run, Trigger } from "../api/generated";
import { attempt, useRead } from "../api/hooks";
import { useAddress, useViewItem } from "../base/navigation";
import { useCan } from "../base/session";
import { duration } from "../base/words";
import { dayAndTime } from "../calendar/week";
import { AtWorkstation } from "../components/AtWorkstation";
import { Tag } from "../components/badges";
import { DataTable, MoreMenu, RowButton } from "../components/DataTable";
import { Dialog, FormDialog, useOpen } from "../components/dialogs";
import { Empty, Loaded } from "../components/feedback";
import { WithQueue } from "../components/queueById";
import { Time } from "../components/Time";
import { Wrapped } from "../components/Wrapped";
import { Page } from "../layout/Page";
import { currentProcess } from "./current";
import { ProcessForm } from "./ProcessForm";
import { RunOnce, RunOnceButton } from "./RunOnce";
import { ScheduleForm, ScheduleText } from "./ScheduleForm";
import { describeTrigger, TriggerForm, TriggerText } from "./TriggerForm";
import { describeHours } from "./TriggerHours";

export function ProcessesPage() {
  const open = useOpen();
  const [tab, setTab] = useAddress<string | null>("tab", "processes");
  const create = useCan()("process_create") && (
    <Button leftSection={<IconPlus size={15} />} onClick={() => open(<ProcessForm />)}>
      Create process
    </Button>
  );
  return (
    <Page
      title="Processes"
      about="Programs and URLs that Worktray runs for items."
      actions={
        <>
          <RunOnceButton />
          {create}
        </>
      }
    >
      <Tabs value={tab} onChange={setTab}>
        <Tabs.List>
          <Tabs.Tab value="processes">Processes</Tabs.Tab>
          <Tabs.Tab value="triggers">Triggers</Tabs.Tab>
          <Tabs.Tab value="runs">Recent runs</Tabs.Tab>
        </Tabs.List>
      </Tabs>
      <AtWorkstation needs="process_create">Processes and triggers are set up</AtWorkstation>
      {tab === "triggers" ? <Triggers /> : tab === "runs" ? <Runs /> : <Processes />}
    </Page>
  );
}

function Processes() {
  const open = useOpen();
  const admin = useCan()("process_update");
  const commands = (process: Process) => {
    const { name } = process;
    const definition = async () => call("process_get", { name: (await currentProcess(process)).name });
    const remove = (
      <FormDialog
        title={`Delete ${name}?`}
        confirm="Delete"
        danger
        onSubmit={async () => call("process_delete", { name: (await currentProcess(process)).name })}
      >
        <Text>Its definition and secrets are gone for good. The history of its runs stays.</Text>
      </FormDialog>
    );
    return [
      process.callable && {
        label: "Run once",
        icon: IconPlayerPlay,
        run: () => open(<RunOnce processes={[process]} />),
      },
      admin &&
        process.stopped_reason !== null && {
          label: "Start again",
          icon: IconRefresh,
          run: () =>
            attempt(async () => {
              const same = await definition();
              await call("process_update", { process: same.name, definition: same });
            }),
        },
      admin && {
        label: "Edit",
        icon: IconPencil,
        run: () => attempt(async () => open(<ProcessForm process={process} stored={await definition()} />)),
      },
      admin && {
        label: "Schedule",
        icon: IconCalendarTime,
        run: () => open(<ScheduleForm process={process} />),
      },
      admin && { label: "Delete", icon: IconTrash, danger: true, run: () => open(remove) },
    ];
  };
  return (
    <Loaded read={useRead("process_list", {})}>
      {({ processes }) => (
        <DataTable
          label="Processes"
          rows={processes}
          columns={[
            {
              title: "Name",
              share: 18,
              cell: ({ name, stopped_reason }) => (
                <Wrapped>
                  <b>{name}</b>{" "}
                  {stopped_reason && (
                    <Tag color="red" icon={IconAlertTriangle} tip={stopped_reason}>
                      Stopped
                    </Tag>
                  )}
                </Wrapped>
              ),
            },
            { title: "Description", share: 18, cell: (process) => process.description },
            { title: "Program or URL", share: 22, cell: (process) => process.runs },
            {
              title: "Schedule",
              share: 24,
              cell: ({ schedule }) => schedule && <ScheduleText schedule={schedule} />,
            },
            {
              title: "Runs as",
              share: 12,
              cell: (process) => <Wrapped>{process.agent ?? process.name}</Wrapped>,
            },
            { title: "Max attempts", numeric: true, cell: (process) => process.max_attempts },
          ]}
          actions={(process) => <MoreMenu of={process.name} commands={commands(process)} />}
          empty={
            <Empty
              icon={IconTerminal2}
              title="No processes yet"
              about="Create one, then give a queue a trigger to have it run for every item, or run it once."
            />
          }
        />
      )}
    </Loaded>
  );
}

function stateOf({ trouble, enabled, opens }: Trigger, queue: Queue): string {
  if (trouble || !enabled) return trouble ?? "Off";
  if (queue.paused) return "On, but the queue is paused";
  return opens ? `On, and starts again on ${dayAndTime(opens)}` : "On";
}

function Triggers() {
  const open = useOpen();
  const admin = useCan()("trigger_set");
  return (
    <Loaded read={useRead("queue_list", {})}>
      {({ queues }) => (
        <DataTable
          label="Triggers"
          rows={queues.flatMap((queue) =>
            queue.trigger ? [{ id: queue.id, queue, trigger: queue.trigger }] : [],
          )}
          columns={[
            { title: "Queue", share: 20, cell: ({ queue }) => <Wrapped>{queue.name}</Wrapped> },
            {
              title: "Process",
              share: 18,
              cell: ({ trigger }) => (
                <Wrapped>
                  <TriggerText trigger={trigger} />
                </Wrapped>
              ),
            },
            { title: "Kind", cell: ({ trigger }) => describeTrigger(trigger) },
            {
              title: "Hours",
              share: 22,
              cell: ({ trigger }) => <Wrapped>{describeHours(trigger.hours)}</Wrapped>,
            },
            { title: "Running", numeric: true, cell: ({ trigger }) => trigger.running },
            {
              title: "State",
              share: 32,
              cell: ({ queue, trigger }) => stateOf(trigger, queue),
            },
          ]}
          actions={({ queue }) =>
            admin && (
              <RowButton
                of={queue.name}
                label="Edit Trigger"
                icon={IconPencil}
                run={() => open(<WithQueue id={queue.id} dialog={(now) => <TriggerForm queue={now} />} />)}
              />
            )
          }
          empty={
            <Empty
              icon={IconBolt}
              title="No triggers yet"
              about="On the Queues page, choose Add Trigger in a queue's menu."
            />
          }
        />
      )}
    </Loaded>
  );
}

function Runs() {
  const open = useOpen();
  const viewItem = useViewItem();
  const view = (run: Run) =>
    run.item_id
      ? viewItem(run.item_id)
      : open(
          <Dialog title={`Log of ${run.process}`} size={820}>
            <Code block>
              {run.log || (run.ended ? "It printed nothing." : "The log is kept when the robot ends.")}
            </Code>
          </Dialog>,
        );
  return (
    <Loaded read={useRead("run_list", {})}>
      {({ runs }) => (
        <DataTable
          label="Recent runs"
          rows={runs}
          columns={[
            { title: "Process", share: 18, cell: (run) => <Wrapped>{run.process}</Wrapped> },
            { title: "Queue", share: 18, cell: (run) => <Wrapped>{run.queue}</Wrapped> },
            { title: "For", cell: ({ item_id }) => (item_id ? `Item ${item_id}` : "Robot") },
            { title: "Started", cell: (run) => <Time at={run.started} /> },
            {
              title: "Took",
              numeric: true,
              cell: ({ started, ended }) =>
                ended && duration((Date.parse(ended) - Date.parse(started)) / 1_000),
            },
            { title: "Outcome", share: 40, cell: (run) => run.outcome ?? "Running" },
          ]}
          onOpen={view}
          actions={(run) => (
            <RowButton of={`run ${run.id}`} label="View log" icon={IconEye} run={() => view(run)} />
          )}
          empty={<Empty icon={IconHistory} title="Nothing has run yet" />}
        />
      )}
    </Loaded>
  );
}
