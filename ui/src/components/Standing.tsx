// How a case really stands. A status alone would call a rejected invoice Successful.

import {
  type Icon,
  IconArrowRight,
  IconBan,
  IconCheck,
  IconCircleDashed,
  IconEraser,
  IconFlag,
  IconPlayerPlay,
  IconQuestionMark,
  IconRefresh,
  IconTrash,
  IconX,
} from "@tabler/icons-react";
import { type CaseStage, type Item, type Place, STOPS, type Status } from "../api/generated";
import { number, STATUS } from "../base/words";
import { Tag } from "./badges";

/** An item, a row, a stage or a place. Each knows a different part. */
export type Subject = { status: Status } & Partial<
  Pick<Item, "decision" | "decision_reason" | "agent" | "passed_on" | "now_at" | "stopped"> &
    Pick<CaseStage, "erased">
>;

interface Look {
  label: string;
  color: string;
  icon: Icon;
  tip: string;
}

const PLAIN: Record<Status, Omit<Look, "label">> = {
  new: { color: "gray", icon: IconCircleDashed, tip: "Waiting to be taken" },
  in_progress: { color: "blue", icon: IconPlayerPlay, tip: "An agent is working on it" },
  successful: { color: "teal", icon: IconCheck, tip: "The work is done" },
  failed: { color: "red", icon: IconX, tip: "Ended in an exception, and will not be tried again by itself" },
  abandoned: {
    color: "orange",
    icon: IconQuestionMark,
    tip: "Outcome unknown: the work may or may not have been done",
  },
  retried: { color: "violet", icon: IconRefresh, tip: "A later try has taken its place" },
  deleted: { color: "gray", icon: IconTrash, tip: "Deleted, and can be restored" },
};

/** Green is kept for a plain success that ends its case: Worktray cannot know which decision is the good one. */
export function standingOf(subject: Subject): Look {
  const { status, decision, passed_on, stopped, erased } = subject;
  if (erased || stopped === "erased")
    return { label: "Erased", color: "gray", icon: IconEraser, tip: STOPS.erased };
  if (stopped && status !== "retried") {
    const tip = `${STOPS[stopped]} It goes no further.`;
    if (status === "deleted") return { label: "Stopped", color: "gray", icon: IconBan, tip };
    const state = status === "successful" ? (decision ?? "Done") : STATUS[status];
    return { label: `${state}, stopped`, color: "orange", icon: IconBan, tip };
  }
  if (status === "successful" && (decision || passed_on))
    return {
      label: decision ?? "Passed on",
      color: "indigo",
      icon: passed_on ? IconArrowRight : IconFlag,
      tip: decisionOf(subject) ?? "The work here is done, and the case has gone on",
    };
  return { label: STATUS[status], ...PLAIN[status] };
}

/** Such as "Ben decided Reject: No order". */
export function decisionOf({ status, decision, decision_reason, agent }: Subject): string | null {
  if (status !== "successful" || !decision) return null;
  return `${agent ?? "Somebody"} decided ${decision}${decision_reason ? `: ${decision_reason}` : ""}`;
}

export const stateAt = ({ status, decision, stopped }: Place) =>
  status ? standingOf({ status, decision, stopped }).label : "Passed on";

/** Where a case that went on is now, such as "New in Payment". */
export function whereNow({ status, now_at = [] }: Subject): string | null {
  if (status !== "successful" || now_at.length === 0) return null;
  const isSingle = now_at.length === 1 && now_at[0]?.cases === 1;
  const worded = (place: Place) =>
    (isSingle ? "" : `${number(place.cases)} `) +
    (place.queue ? `${stateAt(place)} in ${place.queue}` : "in another queue");
  return now_at.map(worded).join(", ");
}

/** Leave `brief` on where something nearby says where the case is now. */
export function Standing({ of, brief }: { of: Subject; brief?: boolean }) {
  const { label, ...look } = standingOf(of);
  const where = !brief && whereNow(of);
  return (
    <span className="standing">
      <Tag {...look}>
        <span className="standing-text">{label}</span>
      </Tag>
      {where && (
        <span className="standing-text" data-tone="quiet" data-tip={`Its case is now: ${where}`}>
          {` ${where}`}
        </span>
      )}
    </span>
  );
}
