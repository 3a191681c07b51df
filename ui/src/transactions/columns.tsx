import { IconAlarm, IconAlertTriangle, IconLock } from "@tabler/icons-react";
import type { Item, Queue, Row } from "../api/generated";
import { GLOSSARY, REVISION } from "../base/words";
import { PriorityText, StatusTag } from "../components/badges";
import type { Column } from "../components/column";
import { exactTime, Time } from "../components/Time";

/** What a whole item and a list's slim row both have. */
type Listed = Omit<Row, "cells" | "leading">;

export const waitsFor = ({ blocked_by, lock_key }: Listed & Partial<Pick<Item, "lock_key">>) =>
  `Waits for ${blocked_by ? `item ${blocked_by}` : "another item"}, which holds ${lock_key ? `the lock "${lock_key}"` : "its lock"}`;

/** Why a waiting item cannot be taken now. */
export function heldBack(row: Listed, queue?: Queue): string | null {
  if (row.postpone && Date.parse(row.postpone) > Date.now())
    return `Postponed until ${exactTime(row.postpone)}`;
  if (row.blocked) return waitsFor(row);
  return queue?.paused && !queue.trial?.is_open ? "The queue is paused" : null;
}

export function Deadline({ item }: { item: Listed }) {
  return (
    <span className="with-icon" data-tone={item.late ? "bad" : item.at_risk ? "warn" : undefined}>
      {item.late && <IconAlarm size={13} aria-label="Late" data-tip="Late" />}
      {item.at_risk && <IconAlertTriangle size={13} aria-label="At risk" data-tip="At risk" />}
      <Time at={item.deadline} />
    </span>
  );
}

export function trouble({ exception, abandoned_reason }: Listed): string | null {
  return exception
    ? `${exception.kind === "business" ? "Biz" : "App"}: ${exception.reason}`
    : abandoned_reason;
}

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
    tip: GLOSSARY.Reference,
    sort: "reference",
    share: 10,
    minWidth: 86,
    cell: (item) => item.reference,
  },
  revision: {
    title: "Revision",
    tip: GLOSSARY.Revision,
    sort: "revision",
    cell: (item) => item.revision !== "none" && REVISION[item.revision],
  },
  owner: {
    title: "Assigned to",
    tip: "The only one who may take the item.",
    sort: "owner",
    share: 8,
    cell: (item) => item.owner,
  },
  reviewer: { title: "Reviewer", sort: "reviewer", share: 8, cell: (item) => item.reviewer },
  priority: {
    title: "Priority",
    sort: "priority",
    cell: (item) => <PriorityText priority={item.priority} />,
  },
  deadline: { title: "Deadline", sort: "deadline", cell: (item) => <Deadline item={item} /> },
  postpone: {
    title: "Postpone",
    tip: GLOSSARY.Postpone,
    sort: "postpone",
    cell: (item) => <Time at={item.postpone} />,
  },
  progress: { title: "Progress", sort: "progress", share: 4, cell: (item) => item.progress },
  created: { title: "Created", sort: "created", cell: (item) => <Time at={item.created} /> },
  started: { title: "Started", sort: "started", cell: (item) => <Time at={item.started} /> },
  ended: { title: "Ended", sort: "ended", cell: (item) => <Time at={item.ended} /> },
  agent: {
    title: "Agent",
    tip: GLOSSARY.Agent,
    sort: "agent",
    share: 8,
    minWidth: 60,
    cell: (item) => item.agent,
  },
  exception: { title: "Exception", tip: GLOSSARY.Exception, sort: "exception", share: 12, cell: trouble },
} satisfies Record<string, Column<Listed>>;
