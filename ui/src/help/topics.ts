import type { Route } from "../base/navigation";

/** The part of the manual that each page's Help opens. */
export const TOPICS: Record<Route["page"], string> = {
  queues: "start.md",
  queue: "lead.md#a-queue",
  work: "clerk.md",
  review: "lead.md#when-an-item-fails",
  monitor: "lead.md#watching-the-work",
  alerts: "lead.md#alerts",
  activity: "lead.md#robots-and-processes",
  processes: "processes.md",
  agents: "robots.md",
  people: "administrator.md#people",
  audit: "it.md#the-audit-log",
  undone: "restoring.md#the-list-of-changes",
  settings: "administrator.md",
};
