import { IconAlarm, IconAlertTriangle, IconLock } from "@tabler/icons-react";
import { HEADINGS, type Item, type Listed, type Queue } from "../api/generated";
import { GLOSSARY, REVISION } from "../base/words";
import { PriorityText } from "../components/badges";
import type { Column } from "../components/column";
import { Standing } from "../components/Standing";
import { exactTime, Time } from "../components/Time";

export const waitsFor = ({ blocked_by, lock_key }: Listed & Partial<Pick<Item, "lock_key">>) =>
  `Waits for ${blocked_by ? `item ${blocked_by}` : "another item"}, which holds ${lock_key ? `the lock "${lock_key}"` : "its lock"}`;

export const WITHHELD =
  "It had changed since the backup that was restored. It waits until an administrator has dealt with it.";

/** Why a waiting item cannot be taken now. */
export function heldBack(row: Listed, queue?: Queue): string | null {
  if (row.withheld) return "Withheld after a restore";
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
    ...HEADINGS.status,
    cell: (item) => (
      <span className="with-icon">
        <Standing of={item} />
        {item.blocked && <IconLock size={14} aria-label="Blocked" data-tip={waitsFor(item)} />}
        {item.withheld && (
          <span data-tone="warn" data-tip={WITHHELD}>
            Withheld
          </span>
        )}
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
    ...HEADINGS.reference,
    tip: GLOSSARY.Reference,
    share: 10,
    minWidth: 86,
    cell: (item) => item.reference,
  },
  revision: {
    ...HEADINGS.revision,
    tip: GLOSSARY.Revision,
    cell: (item) => item.revision !== "none" && REVISION[item.revision],
  },
  owner: {
    ...HEADINGS.owner,
    tip: "The only one who may take the item.",
    share: 8,
    cell: (item) => item.owner,
  },
  reviewer: { ...HEADINGS.reviewer, share: 8, cell: (item) => item.reviewer },
  priority: {
    ...HEADINGS.priority,
    cell: (item) => <PriorityText priority={item.priority} />,
  },
  deadline: { ...HEADINGS.deadline, cell: (item) => <Deadline item={item} /> },
  postpone: {
    ...HEADINGS.postpone,
    tip: GLOSSARY.Postpone,
    cell: (item) => <Time at={item.postpone} />,
  },
  progress: { ...HEADINGS.progress, share: 4, cell: (item) => item.progress },
  created: { ...HEADINGS.created, cell: (item) => <Time at={item.created} /> },
  started: { ...HEADINGS.started, cell: (item) => <Time at={item.started} /> },
  ended: { ...HEADINGS.ended, cell: (item) => <Time at={item.ended} /> },
  agent: {
    ...HEADINGS.agent,
    tip: GLOSSARY.Agent,
    share: 8,
    minWidth: 60,
    cell: (item) => item.agent,
  },
  exception: { ...HEADINGS.exception, tip: GLOSSARY.Exception, share: 12, cell: trouble },
} satisfies Record<string, Column<Listed>>;
