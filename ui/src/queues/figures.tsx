import { Anchor, Text, UnstyledButton } from "@mantine/core";
import { IconAlarm, IconAlertTriangle, IconClock } from "@tabler/icons-react";
import type { Backlog, ItemQuery, Queue } from "../api/generated";
import { useNavigate } from "../base/navigation";
import { duration, number } from "../base/words";
import { Tag } from "../components/badges";
import { Money } from "../insight/Money";

interface Figure {
  title: string;
  key:
    | "in_progress"
    | "remaining"
    | "average_seconds"
    | "successful"
    | "app_exceptions"
    | "biz_exceptions"
    | "needs_attention";
  tip: string;
  /** The transactions behind it. */
  filter: ItemQuery;
}

const UNDELETED = ["failed", "retried", "successful"] as const;

export const FIGURES: Figure[] = [
  {
    title: "In Progress",
    key: "in_progress",
    tip: "Items that a robot or a person is working on now.",
    filter: { status: ["in_progress"] },
  },
  {
    title: "Remaining",
    key: "remaining",
    tip: "Items waiting to be taken, postponed ones included.",
    filter: { status: ["new"] },
  },
  {
    title: "Average Time",
    key: "average_seconds",
    tip: "The mean time from start to end of successful tries, leaving out those done by hand.",
    filter: { status: ["successful"], manual: false },
  },
  {
    title: "Successful",
    key: "successful",
    tip: "Items whose work here is done, whatever was decided. Those that were passed on count too.",
    filter: { status: ["successful"] },
  },
  {
    title: "App Exceptions",
    key: "app_exceptions",
    tip: "Tries that ended in a technical fault, such as a system not answering. Retried ones count too.",
    filter: { exception: ["application"], status: [...UNDELETED] },
  },
  {
    title: "Biz Exceptions",
    key: "biz_exceptions",
    tip: "Tries that ended because the case itself was wrong, such as a missing order. Retried ones count too.",
    filter: { exception: ["business"], status: [...UNDELETED] },
  },
  {
    title: "Needs attention",
    key: "needs_attention",
    tip: "Failed and Abandoned items that nobody has resubmitted or verified. Click to see them.",
    filter: { needs_attention: true },
  },
];

export function FigureValue({ queue, figure: { key } }: { queue: Queue; figure: Figure }) {
  const value = queue[key];
  if (key === "average_seconds" && value !== null) return duration(value);
  if (!value) return <span data-tone="quiet">{value ?? "–"}</span>;
  if (key !== "needs_attention") return number(value);
  return (
    <span className="with-icon" data-tone="bad" data-strong>
      <IconAlertTriangle size="1em" />
      {number(value)}
    </span>
  );
}

interface MoneyProps {
  backlog?: Backlog;
  figure: Figure;
  nested?: boolean;
}

export function FigureMoney({ backlog, figure: { key, filter }, nested }: MoneyProps) {
  const navigate = useNavigate();
  if (!backlog || !(key === "remaining" || key === "in_progress" || key === "needs_attention")) return null;
  const { queue, queue_id: id, amount_field } = backlog;
  const onOpen = () => navigate({ page: "queue", id, filter, unread: amount_field ?? undefined });
  return <Money totals={backlog[key].money} {...{ queue, onOpen, nested }} />;
}

export function FigureCell({
  queue,
  figure,
  onPick,
}: {
  queue: Queue;
  figure: Figure;
  onPick: (filter: ItemQuery) => void;
}) {
  const value = <FigureValue queue={queue} figure={figure} />;
  if (figure.key !== "needs_attention" || queue.needs_attention === 0 || queue.deleted) return value;
  return (
    <Anchor
      component="button"
      className="cell-link"
      aria-label={`${queue.needs_attention} need attention in ${queue.name}`}
      onClick={() => onPick(figure.filter)}
    >
      {value}
    </Anchor>
  );
}

export function FigureStrip({
  queue,
  backlog,
  onPick,
}: {
  queue: Queue;
  backlog?: Backlog;
  onPick: (filter: ItemQuery) => void;
}) {
  return (
    <div className="figures">
      {FIGURES.map((figure) => (
        <UnstyledButton key={figure.key} data-tip={figure.tip} onClick={() => onPick(figure.filter)}>
          <Text size="xs" c="dimmed">
            {figure.title}
          </Text>
          <Text size="xl" fw={600} data-figure={figure.title}>
            <FigureValue queue={queue} figure={figure} />
          </Text>
          <FigureMoney backlog={backlog} figure={figure} nested />
        </UnstyledButton>
      ))}
    </div>
  );
}

const SLA_STATES = {
  // It says only how things stand now. The forecast may well expect misses.
  on_track: {
    color: "gray",
    icon: IconClock,
    children: "None late",
    tip: "No unfinished item is at risk or late now. The forecast under Monitor says whether any will be.",
  },
  at_risk: {
    color: "orange",
    icon: IconAlertTriangle,
    children: "At risk",
    tip: "An unfinished item is close to its deadline.",
  },
  late: { color: "red", icon: IconAlarm, children: "Late", tip: "An unfinished item is past its deadline." },
};

export const SlaTag = ({ queue: { sla_state } }: { queue: Queue }) =>
  sla_state && <Tag {...SLA_STATES[sla_state]} />;
