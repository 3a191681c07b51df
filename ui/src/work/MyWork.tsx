import { Button, Group, Stack, Text } from "@mantine/core";
import { IconHandStop } from "@tabler/icons-react";
import type { Queue, QueueLoad, Row } from "../api/generated";
import { useRead } from "../api/hooks";
import { useViewItem } from "../base/navigation";
import { useCan } from "../base/session";
import { itemName, number } from "../base/words";
import { QueueTags } from "../components/badges";
import type { Column } from "../components/column";
import { DataTable } from "../components/DataTable";
import { useOpen } from "../components/dialogs";
import { Empty, Loaded } from "../components/feedback";
import { Section } from "../components/Section";
import { Wrapped } from "../components/Wrapped";
import { Leading } from "../data/Leading";
import { ClaimFilterDialog, ClaimFilterPill } from "../desk/claimFilter";
import { useDesk } from "../desk/desk";
import { Page } from "../layout/Page";
import { AnswerReview } from "../transactions/AnswerReview";
import { COLUMNS, heldBack } from "../transactions/columns";
import { TeamLoads } from "./TeamLoads";

const ITEM: Column<Row>[] = [
  { title: "Reference", share: 16, minWidth: 86, cell: itemName },
  { title: "Queue", share: 16, cell: (row) => row.queue },
];
const DEADLINE = { title: "Deadline", cell: COLUMNS.deadline.cell };

export function MyWork() {
  const can = useCan();
  const work = useRead("my_work", can("my_work") ? {} : null).data;
  const ownCount = work?.queues.reduce((sum, { own }) => sum + own, 0) ?? 0;
  return (
    <Page
      title="My work"
      about="Take an item to work on by hand. Nobody else gets it while you have it open."
    >
      <Loaded read={useRead("queue_list", {})}>
        {({ queues }) => (
          <Stack gap="lg" className="my-work">
            <Queues queues={queues.filter((queue) => !queue.standard)} trays={work?.queues} />
            {work && ownCount > 0 && <Assigned rows={work.assigned} count={ownCount} queues={queues} />}
            {work && work.review_count > 0 && <Reviews rows={work.reviews} count={work.review_count} />}
            {can("load_list") && <TeamLoads />}
          </Stack>
        )}
      </Loaded>
    </Page>
  );
}

function Queues({ queues, trays }: { queues: Queue[]; trays?: QueueLoad[] }) {
  const { take } = useDesk();
  const open = useOpen();
  const can = useCan();
  const trayOf = (queue: Queue) =>
    trays?.find(({ id }) => id === queue.id) ?? { own: 0, free: queue.remaining };
  const own: Column<Queue> = { title: "Yours", numeric: true, cell: (queue) => number(trayOf(queue).own) };
  const columns: Column<Queue>[] = [
    {
      title: "Queue",
      share: 45,
      cell: (queue) => (
        <Wrapped>
          <b>{queue.name}</b> <QueueTags queue={queue} /> <ClaimFilterPill queue={queue} lead="Only where" />
        </Wrapped>
      ),
    },
    { title: "Description", share: 40, cell: (queue) => queue.description },
    ...(trays?.some((tray) => tray.own > 0) ? [own] : []),
    {
      title: "Unassigned",
      tip: "Waiting items that are assigned to nobody.",
      numeric: true,
      cell: (queue) => number(trayOf(queue).free),
    },
  ];
  const actions = (queue: Queue) => {
    const { own, free } = trayOf(queue);
    const disabled = own + free === 0 || (queue.paused && !queue.trial?.is_open);
    return (
      <Group gap={6} ml="md" wrap="nowrap">
        <Button
          variant="light"
          size="compact-sm"
          aria-label={`Take next item: ${queue.name}`}
          disabled={disabled}
          onClick={() => take(queue)}
        >
          Take next item
        </Button>
        <Button
          variant="subtle"
          size="compact-sm"
          aria-label={`Only where: ${queue.name}`}
          data-tip="Take the next item that has a certain value"
          disabled={disabled}
          onClick={() => open(<ClaimFilterDialog queue={queue} take={() => take(queue)} />)}
        >
          Only where…
        </Button>
      </Group>
    );
  };
  const about = can("queue_create")
    ? "Create a queue and upload items to it first."
    : "There is no queue that you can take from yet.";
  return (
    <DataTable
      label="Queues to work"
      rows={queues}
      {...{ columns, actions }}
      empty={<Empty icon={IconHandStop} title="Nothing to work on" about={about} />}
    />
  );
}

const MoreCount = ({ shown, count }: { shown: Row[]; count: number }) =>
  count > shown.length && <Text c="dimmed">And {number(count - shown.length)} more after these.</Text>;

function Assigned({ rows, count, queues }: { rows: Row[]; count: number; queues: Queue[] }) {
  const { take } = useDesk();
  const view = useViewItem();
  const queueOf = (row: Row) => queues.find(({ name }) => name === row.queue);
  const obstacle = (row: Row) => heldBack(row, queueOf(row));
  return (
    <Section title={`Assigned to you (${number(count)})`}>
      <DataTable
        label="Assigned to you"
        rows={rows}
        columns={[
          ...ITEM,
          {
            title: "Values",
            share: 45,
            cell: (row) => <Leading row={row} />,
          },
          ...(rows.some(obstacle) ? [{ title: "Held back", share: 20, cell: obstacle }] : []),
          { title: "Priority", cell: COLUMNS.priority.cell },
          DEADLINE,
        ]}
        onOpen={(row) => view(row.id)}
        actions={(row) => {
          const queue = queueOf(row);
          return (
            <Button
              variant="light"
              size="compact-sm"
              ml="md"
              aria-label={`Work on ${itemName(row)}`}
              disabled={obstacle(row) !== null}
              onClick={() => queue && take(queue, row.id)}
            >
              Work on it
            </Button>
          );
        }}
      />
      <MoreCount shown={rows} count={count} />
    </Section>
  );
}

function Reviews({ rows, count }: { rows: Row[]; count: number }) {
  const open = useOpen();
  const view = useViewItem();
  return (
    <Section title={`Review requests (${number(count)})`}>
      <DataTable
        label="Review requests"
        rows={rows}
        columns={[...ITEM, { title: "What went wrong", share: 60, cell: COLUMNS.exception.cell }, DEADLINE]}
        onOpen={(row) => view(row.id)}
        actions={(row) => (
          <Button
            variant="light"
            size="compact-sm"
            ml="md"
            aria-label={`Answer: ${itemName(row)}`}
            onClick={() => open(<AnswerReview item={row} />)}
          >
            Answer
          </Button>
        )}
      />
      <MoreCount shown={rows} count={count} />
    </Section>
  );
}
