// What an event changed, in the words that the rest of the window uses.

import type { Event } from "../api/generated";
import { exactTime } from "../components/Time";
import { duration, EXCEPTION, humanised, MODE, PRIORITY, REVISION, ROLE, STATUS } from "../components/words";
import { type Member, membersOf, plain } from "../data/json";

export interface Difference {
  name: string;
  before?: string;
  after?: string;
}

const TIMES = ["deadline", "postpone", "started", "ended", "deleted", "revoked"];
const USERS_OWN = ["data", "output", "analytics"];
const LABELS: Record<string, Record<string, string>> = {
  status: STATUS,
  priority: PRIORITY,
  revision: REVISION,
  mode: MODE,
  role: ROLE,
  exception_kind: EXCEPTION,
};
/** Not worth a line when a thing is created with them. */
const UNSET = ["null", "false", "0", '""', "[]"];
const USUAL = ['status:"new"', 'priority:"normal"', 'revision:"none"'];

function compared(before: Member[], after: Member[]): Difference[] {
  const rawIn = (members: Member[], name: string) => members.find((member) => member.name === name)?.raw;
  const names = new Set([...before, ...after].map(({ name }) => name));
  const all = [...names].map((name) => ({ name, before: rawIn(before, name), after: rawIn(after, name) }));
  return all.filter(({ before, after }) => before !== after);
}

const fieldsOf = ({ before, after }: Difference) =>
  compared(membersOf({ $json: before ?? "{}" }), membersOf({ $json: after ?? "{}" }));

function worded(name: string, raw: string | undefined): string | undefined {
  if (raw === undefined || raw === "null") return undefined;
  if (raw === "true" || raw === "false") return raw === "true" ? "Yes" : "No";
  if (TIMES.includes(name)) return exactTime(plain(raw));
  if (name.endsWith("_seconds")) return duration(Number(raw));
  if (name.endsWith("_minutes")) return duration(Number(raw) * 60);
  if (name === "state" || name === "kind") return humanised(plain(raw));
  if (name === "queues" || name === "host_names") return (JSON.parse(raw) as string[]).join(", ");
  return LABELS[name]?.[plain(raw)] ?? plain(raw);
}

function ofWorktray({ name, before, after = "null" }: Difference): Difference[] {
  if (before === undefined && (UNSET.includes(after) || USUAL.includes(`${name}:${after}`))) return [];
  const title = humanised(name.replace(/_(seconds|minutes)$/, "")).replace(/\b(sla|api)\b/i, (it) =>
    it.toUpperCase(),
  );
  return [{ name: title, before: worded(name, before), after: worded(name, after) }];
}

/** A change of users' data is told field by field, and exactly as it is written. */
export function differences(event: Pick<Event, "before" | "after">): Difference[] {
  return compared(membersOf(event.before), membersOf(event.after)).flatMap((change) => {
    if (change.name === "exception") {
      return fieldsOf(change).flatMap((field) => ofWorktray({ ...field, name: `exception_${field.name}` }));
    }
    if (!USERS_OWN.includes(change.name)) return ofWorktray(change);
    const prefix = change.name === "data" ? "" : `${humanised(change.name)} `;
    return fieldsOf(change).map(({ name, before, after }) => ({
      name: prefix + name,
      before: before && plain(before),
      after: after && plain(after),
    }));
  });
}
