import "./cases.css";
import { Anchor, Group, Text, UnstyledButton } from "@mantine/core";
import {
  IconAlarm,
  IconAlertTriangle,
  IconArrowBackUp,
  IconArrowRight,
  IconArrowsSplit,
  IconFlag,
  IconLock,
  IconShieldLock,
  IconUsers,
} from "@tabler/icons-react";
import { type CSSProperties, Fragment } from "react";
import type { ItemQuery, Queue } from "../api/generated";
import { useRead } from "../api/hooks";
import { useNavigate } from "../base/navigation";
import { number } from "../base/words";
import { QueueTags, Tag } from "../components/badges";
import { listed } from "../data/controls";
import type { Exit, FlowNode } from "./flows";

/** Time alone makes an item late. */
const REREAD_SECONDS = 5;

/**
 * The queues from top to bottom, on a grid with a row for each queue's header, each of its exits, and the
 * gap below it. A line is a box between two of those rows, so nothing has to be measured.
 */
export function FlowPicture({ flow }: { flow: FlowNode[] }) {
  const rowOf = (place: number) => flow.slice(0, place).reduce((row, { exits }) => row + exits.length + 2, 1);
  const placeOf = ({ to }: Exit) => flow.findIndex(({ queue }) => queue.name === to);
  const links = flow.flatMap(({ exits }, from) =>
    exits.map((exit, index) => ({ from, to: placeOf(exit), row: rowOf(from) + 1 + index })),
  );
  const ahead = links.filter(({ from, to }) => to > from + 1);
  const back = links.filter(({ from, to }) => to >= 0 && to <= from);
  // Lines to one queue share a lane, and those that reach further lie further out.
  const lanes = (lines: typeof links) => [...new Set(lines.map(({ to }) => to))].sort((a, b) => a - b);
  const [right, left] = [lanes(ahead), lanes(back).toReversed()];
  return (
    <section
      className="flow"
      aria-label={`Flow from ${flow[0]?.queue.name}`}
      style={{ "--left": left.length, "--right": right.length } as CSSProperties}
    >
      {flow.map(({ queue, exits }, place) => {
        const row = rowOf(place);
        return (
          <Fragment key={queue.id}>
            <div
              className="flow-card"
              data-control={queue.different_person || undefined}
              style={{ gridRow: `${row} / span ${exits.length + 1}` }}
            />
            <QueueHeader queue={queue} row={row} />
            {exits.map((exit, index) => (
              <ExitRow
                key={`${exit.label} ${exit.to}`}
                row={row + 1 + index}
                isBack={placeOf(exit) >= 0 && placeOf(exit) <= place}
                target={flow[placeOf(exit)]?.queue}
                {...{ queue, exit }}
              />
            ))}
            {place + 1 < flow.length && (
              <div
                className="flow-gap"
                data-linked={links.some(({ from, to }) => from === place && to === place + 1) || undefined}
                style={{ gridRow: row + exits.length + 1 }}
              />
            )}
          </Fragment>
        );
      })}
      {ahead.map(({ row, to }) => (
        <Line key={row} side="ahead" rows={[row, rowOf(to)]} lane={right.indexOf(to)} />
      ))}
      {back.map(({ row, to }) => (
        <Line key={row} side="back" rows={[rowOf(to), row]} lane={left.indexOf(to)} />
      ))}
    </section>
  );
}

function Line({ side, rows, lane }: { side: "ahead" | "back"; rows: [number, number]; lane: number }) {
  const style = { gridRow: rows.join(" / "), "--lane": lane + 1 } as CSSProperties;
  return <div className="flow-line" data-side={side} style={style} />;
}

function QueueHeader({ queue, row }: { queue: Queue; row: number }) {
  const navigate = useNavigate();
  const show = (filter?: ItemQuery) => navigate({ page: "queue", id: queue.id, filter });
  const sla = useRead("sla_status", queue.sla_state === "late" ? { queue: queue.name } : null, {
    everySeconds: REREAD_SECONDS,
  });
  const figures = [
    { title: "Waiting", count: queue.remaining, filter: { status: ["new"] } },
    { title: "In progress", count: queue.in_progress, filter: { status: ["in_progress"] } },
    {
      title: "Late",
      count: queue.sla_state === "late" ? sla.data?.late : 0,
      filter: { sla: ["late"] },
      icon: IconAlarm,
    },
    {
      title: "Needs attention",
      count: queue.needs_attention,
      filter: { needs_attention: true },
      icon: IconAlertTriangle,
    },
  ] satisfies { filter: ItemQuery; [part: string]: unknown }[];
  return (
    <div className="flow-head" style={{ gridRow: row }}>
      <Group gap={6} px={8}>
        <Anchor component="button" size="lg" fw={600} ta="left" className="user-text" onClick={() => show()}>
          {queue.name}
        </Anchor>
        <QueueTags queue={queue} />
        {queue.different_person && (
          <Tag
            color="indigo"
            icon={IconUsers}
            tip="Nobody who handled a case in another queue can take it here, and what is approved here cannot change unseen."
          >
            Control: a different person
          </Tag>
        )}
        {queue.behind.length > 0 && (
          <Tag
            color="indigo"
            icon={IconLock}
            tip="It takes cases that were decided there, or that a route sent round."
          >
            Behind {listed(queue.behind)}
          </Tag>
        )}
        {queue.protected_fields.length > 0 && (
          <Tag
            color="indigo"
            icon={IconShieldLock}
            tip={`Changed only with a reason, from here on: ${queue.protected_fields.join(", ")}`}
          >
            Protected fields
          </Tag>
        )}
      </Group>
      <div className="flow-figures">
        {figures.map(({ title, count, filter, icon: Glyph }) => (
          <UnstyledButton
            key={title}
            aria-label={`${queue.name}, ${title}: ${count ?? "…"}`}
            onClick={() => show(filter)}
          >
            <Text size="xs" c="dimmed">
              {title}
            </Text>
            <Text size="xl" fw={600} className="with-icon" data-tone={count ? Glyph && "bad" : "quiet"}>
              {Glyph && count ? <Glyph size="1em" /> : null}
              {count === undefined ? "…" : number(count)}
            </Text>
          </UnstyledButton>
        ))}
      </div>
      <WaysRound queue={queue} />
    </div>
  );
}

function WaysRound({ queue: { behind, direct_adds, ways_round } }: { queue: Queue }) {
  const ways = [
    ...(behind.length > 0 && direct_adds ? ["items can be added directly"] : []),
    ...ways_round.map((name) => `cases come from ${name}`),
  ];
  return ways.map((way) => (
    <div key={way} className="flow-round">
      <IconAlertTriangle size={14} />
      Way round {listed(behind)}: {way}
    </div>
  ));
}

interface ExitProps {
  queue: Queue;
  exit: Exit;
  target?: Queue;
  row: number;
  isBack: boolean;
}

function ExitRow({ queue, exit, target, row, isBack }: ExitProps) {
  const navigate = useNavigate();
  const isRouted = exit.kind === "routed";
  const Glyph = isRouted
    ? IconArrowsSplit
    : exit.to === null
      ? IconFlag
      : isBack
        ? IconArrowBackUp
        : IconArrowRight;
  return (
    <div className="flow-way" data-nested={exit.nested} style={{ gridRow: row }}>
      {exit.kind === "decision" || isRouted ? (
        <Anchor
          component="button"
          ta="left"
          data-tip="Show the items that ended with this decision"
          onClick={() => navigate({ page: "queue", id: queue.id, filter: { decision: exit.label } })}
        >
          {exit.label}
        </Anchor>
      ) : (
        <span>{exit.label}</span>
      )}
      <span data-tone={exit.to === null ? "quiet" : undefined}>
        <Glyph size={14} />
        {exit.to ?? (isRouted ? "By the routes" : "The case ends")}
        {target?.ways_round.includes(queue.name) && (
          <Tag
            color="orange"
            icon={IconAlertTriangle}
            tip={`These cases are not checked in ${listed(target.behind)}.`}
          >
            Way round
          </Tag>
        )}
      </span>
    </div>
  );
}
