import { IconAlarm, IconAlertTriangle, IconLock } from "@tabler/icons-react";
import type { Item } from "../api/generated";
import { PriorityText, StatusTag } from "../components/badges";
import type { Column } from "../components/DataTable";
import { Time } from "../components/Time";
import { REVISION } from "../components/words";
import { summary } from "../data/json";

export const itemName = (item: Item) => item.reference ?? `item ${item.id}`;

export const waitsFor = ({ blocked_by, lock_key }: Item) =>
  `Waits for ${blocked_by ? `item ${blocked_by}` : "another item"}, which holds the lock "${lock_key}"`;

export function Deadline({ item }: { item: Item }) {
  return (
    <span className="with-icon" data-tone={item.late ? "bad" : item.at_risk ? "warn" : undefined}>
      {item.late && <IconAlarm size={13} aria-label="Late" data-tip="Late" />}
      {item.at_risk && <IconAlertTriangle size={13} aria-label="At risk" data-tip="At risk" />}
      <Time at={item.deadline} />
    </span>
  );
}

export function trouble({ exception, abandoned_reason }: Item): string | null {
  return exception
    ? `${exception.kind === "business" ? "Biz" : "App"}: ${exception.reason}`
    : abandoned_reason;
}

/** In the order that a queue's table shows them. */
export const COLUMNS = {
  status: {
    title: "Status",
    sort: "status",
    cell: (item) => (
      <span className="with-icon">
        <StatusTag status={item.status} />
        {item.blocked && <IconLock size={14} aria-label="Blocked" data-tip={waitsFor(item)} />}
        {item.double_work && (
          <IconAlertTriangle
            size={14}
            data-tone="bad"
            aria-label="Possible double work"
            data-tip="Possible double work"
          />
        )}
      </span>
    ),
  },
  reference: {
    title: "Reference",
    sort: "reference",
    share: 10,
    minWidth: 86,
    cell: (item) => item.reference,
  },
  revision: {
    title: "Revision",
    sort: "revision",
    cell: (item) => item.revision !== "none" && REVISION[item.revision],
  },
  reviewer: { title: "Reviewer", sort: "reviewer", share: 8, cell: (item) => item.reviewer },
  priority: {
    title: "Priority",
    sort: "priority",
    cell: (item) => <PriorityText priority={item.priority} />,
  },
  deadline: { title: "Deadline", sort: "deadline", cell: (item) => <Deadline item={item} /> },
  postpone: { title: "Postpone", sort: "postpone", cell: (item) => <Time at={item.postpone} /> },
  progress: { title: "Progress", sort: "progress", share: 4, cell: (item) => item.progress },
  created: { title: "Created", sort: "created", cell: (item) => <Time at={item.created} /> },
  started: { title: "Started", sort: "started", cell: (item) => <Time at={item.started} /> },
  ended: { title: "Ended", sort: "ended", cell: (item) => <Time at={item.ended} /> },
  agent: { title: "Agent", sort: "agent", share: 8, minWidth: 60, cell: (item) => item.agent },
  exception: { title: "Exception", sort: "exception", share: 12, cell: trouble },
  data: { title: "Specific data", share: 18, minWidth: 96, cell: (item) => summary(item.data) },
} satisfies Record<string, Column<Item>>;
