import { Badge } from "@mantine/core";
import {
  type Icon,
  IconArrowDown,
  IconArrowUp,
  IconCheck,
  IconCircleDashed,
  IconPlayerPause,
  IconPlayerPlay,
  IconQuestionMark,
  IconRefresh,
  IconTrash,
  IconX,
} from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { Priority, Queue, Status } from "../api/generated";
import { PRIORITY, STATUS } from "../base/words";

/** Always an icon and a word, so that nothing depends on telling colours apart. */
export function Tag({
  color,
  icon: Glyph,
  tip,
  children,
}: {
  color: string;
  icon: Icon;
  tip?: string;
  children: ReactNode;
}) {
  return (
    <Badge color={color} leftSection={<Glyph size={12} stroke={2.5} />} data-tip={tip}>
      {children}
    </Badge>
  );
}

export const STATUS_LOOK: Record<Status, { color: string; icon: Icon; tip: string }> = {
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

export function StatusTag({ status }: { status: Status }) {
  return <Tag {...STATUS_LOOK[status]}>{STATUS[status]}</Tag>;
}

export function PriorityText({ priority }: { priority: Priority }) {
  return (
    <span className="with-icon" data-strong={priority === "high" || undefined}>
      {PRIORITY[priority]}
      {priority === "high" && <IconArrowUp size={13} />}
      {priority === "low" && <IconArrowDown size={13} />}
    </span>
  );
}

export function QueueTags({ queue }: { queue: Queue }) {
  return (
    queue.paused && (
      <Tag
        color="orange"
        icon={IconPlayerPause}
        tip={queue.paused_reason ?? "Hands out nothing. It still accepts items and results."}
      >
        Paused
      </Tag>
    )
  );
}
