import type { Alert, AlertKind } from "../api/generated";
import type { Page, Route } from "../base/navigation";

interface Kind {
  label: string;
  /** Where to fix it: a part of its queue's page, or another page if the kind has no queue. */
  at: Omit<Extract<Route, { page: "queue" }>, "page" | "id"> | Page;
}

export const KINDS: Record<AlertKind, Kind> = {
  at_risk: { label: "Items at risk", at: { filter: { sla: ["at_risk"] } } },
  late: { label: "Late items", at: { filter: { sla: ["late"] } } },
  abandoned: { label: "Abandoned items", at: { filter: { status: ["abandoned"], needs_attention: true } } },
  paused_itself: { label: "A queue pauses itself", at: {} },
  trigger_trouble: { label: "A process is not working", at: {} },
  nobody_left: { label: "Cases that nobody can take", at: { filter: { status: ["new"] } } },
  file_problem: { label: "A watched file is not added", at: { tab: "uploads" } },
  rows_rejected: { label: "Rows of a watched file are rejected", at: { tab: "uploads" } },
  folder_unreachable: { label: "A watched folder is out of reach", at: { tab: "uploads" } },
  file_overdue: { label: "An expected file has not come", at: { tab: "uploads" } },
  backup_failed: { label: "The daily backup fails", at: "settings" },
  spare_trouble: { label: "The spare is not in order", at: "settings" },
  unclean_stop: { label: "Worktray stops unexpectedly", at: "review" },
  notifier_failing: { label: "A notifier keeps failing", at: "alerts" },
};

export function routeOf({ kind, queue_id }: Alert): Route {
  const { at } = KINDS[kind];
  if (typeof at === "string") return { page: at };
  return queue_id === null ? { page: "queues" } : { page: "queue", id: queue_id, ...at };
}
