import { Badge } from "@mantine/core";
import { type Icon, IconArrowDown, IconArrowUp, IconPlayerPause } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { Priority, Queue } from "../api/generated";
import { PRIORITY } from "../base/words";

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
