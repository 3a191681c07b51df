import { Text } from "@mantine/core";
import type { Action, Event } from "../api/generated";
import { exactTime } from "../components/Time";
import { humanised } from "../components/words";
import { type Member, membersOf, plain } from "../data/json";

export const ACTIONS: Record<Action, string> = {
  added: "Added",
  claimed: "Taken",
  completed: "Successful",
  failed: "Failed",
  postponed: "Postponed",
  handed_back: "Handed back",
  abandoned: "Abandoned",
  resumed: "Agent reported after all",
  late_report_refused: "Late report refused",
  retry_added: "New try added",
  resubmitted: "Resubmitted",
  done_by_hand: "Done by hand",
  edited: "Edited",
  moved: "Moved",
  reviewed: "Reviewed",
  removed: "Deleted",
  restored: "Restored",
  uploaded: "Uploaded",
  upload_ended: "Upload ended",
  upload_withdrawn: "Upload withdrawn",
  queue_created: "Queue created",
  queue_edited: "Queue edited",
  queue_paused: "Queue paused",
  queue_resumed: "Queue resumed",
  queue_deleted: "Queue deleted",
  queue_restored: "Queue restored",
  queue_erased: "Queue erased",
  purged: "Removed automatically",
  store_restored: "Backup restored",
  commented: "Comment",
  password_changed: "Password changed",
  attached: "File attached",
  detached: "File removed",
  account_created: "Account created",
  account_edited: "Account edited",
  account_revoked: "Account revoked",
  process_created: "Process created",
  process_edited: "Process edited",
  process_deleted: "Process deleted",
  trigger_edited: "Trigger changed",
  settings_edited: "Settings edited",
};

export interface Difference {
  name: string;
  before?: string;
  after?: string;
}

const TIMES = ["deadline", "postpone", "started", "ended", "deleted"];
const ENUMS = ["status", "priority", "revision", "state"];

function compared(before: Member[], after: Member[]): Difference[] {
  const rawIn = (members: Member[], name: string) => members.find((member) => member.name === name)?.raw;
  const names = new Set([...before, ...after].map(({ name }) => name));
  const all = [...names].map((name) => ({ name, before: rawIn(before, name), after: rawIn(after, name) }));
  return all.filter(({ before, after }) => before !== after);
}

/** What an event changed, as text. A change of data is told field by field. */
export function differences(event: Event): Difference[] {
  return compared(membersOf(event.before), membersOf(event.after)).flatMap(({ name, before, after }) => {
    const worded = (raw: string | undefined, own: boolean) => {
      if (raw === undefined || (own && raw === "null")) return undefined;
      if (own && TIMES.includes(name)) return exactTime(plain(raw));
      return own && ENUMS.includes(name) ? humanised(plain(raw)) : plain(raw);
    };
    if (!["data", "output", "analytics", "exception"].includes(name)) {
      return [{ name: humanised(name), before: worded(before, true), after: worded(after, true) }];
    }
    const fields = compared(membersOf({ $json: before ?? "{}" }), membersOf({ $json: after ?? "{}" }));
    const prefix = name === "data" ? "" : `${humanised(name)} `;
    return fields.map((field) => ({
      name: prefix + field.name,
      before: worded(field.before, false),
      after: worded(field.after, false),
    }));
  });
}

export function Differences({ event }: { event: Event }) {
  return differences(event).map(({ name, before, after }) => (
    <Text key={name} size="xs" className="user-text" lineClamp={4}>
      <span data-tone="quiet">{name}:</span> {before !== undefined && `${before} → `}
      {after ?? "(none)"}
    </Text>
  ));
}
