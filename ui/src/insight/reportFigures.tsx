import { Anchor, Button, Text } from "@mantine/core";
import { IconChevronLeft, IconReport } from "@tabler/icons-react";
import type { FigureName, ReportFigure } from "../api/generated";
import { useChangeAddress } from "../base/navigation";
import { counted, number } from "../base/words";
import { FilterButton } from "../components/Filter";
import { Empty } from "../components/feedback";
import { useQueues } from "../components/queueById";
import { ConditionPills, Conditions } from "../lists/Conditions";
import { ItemTable } from "../lists/ItemTable";
import { Toolbar } from "../lists/Toolbar";
import { TRANSACTIONS } from "../lists/Transactions";
import { UnreadNotice } from "../lists/Unread";
import { RESET_LIST_PARAMS, useList } from "../lists/useList";

/** In the order of the report. The sign says what it does to the backlog. */
export const REPORT_FIGURES: Record<FigureName, { title: string; sign?: string; tip?: string }> = {
  opening: { title: "Opening backlog" },
  received: {
    title: "Received",
    sign: "+ ",
    tip: "Added, or moved in. In money, a corrected amount counts here by its difference.",
  },
  reopened: {
    title: "Reopened",
    sign: "+ ",
    tip: "Resubmitted, restored or done by hand after it had left the backlog.",
  },
  successful: {
    title: "Successful",
    sign: "− ",
    tip: "Work that is done here, whatever was decided. An item that fails twice and then works is one success.",
  },
  failed: { title: "Failed", sign: "− ", tip: "Failed or Abandoned, with no retry left." },
  removed: {
    title: "Removed",
    sign: "− ",
    tip: "Deleted while waiting, alone or with their queue, or moved out.",
  },
  closing: { title: "Closing backlog", sign: "= " },
  awaiting_review: {
    title: "Awaiting review",
    sign: "+ ",
    tip: "Failed before the period's end, and still in Review.",
  },
  open: { title: "Open", sign: "= ", tip: "The closing backlog, and the failures that await review." },
  by_agents: { title: "By agents", tip: "Successes that a robot took and completed." },
  by_hand: {
    title: "By hand",
    tip: "Successes that a person finished or decided under Work, or marked Done by hand.",
  },
  on_time: { title: "On time", tip: "Of the successes that had a deadline." },
};

export interface Opened {
  figure: ReportFigure;
  agent?: string;
  decision?: string;
  /** What the report said, where that was a count. */
  count?: number;
}

interface LinkProps extends Opened {
  of: string;
  /** In place of the count. */
  text?: string;
  /** The rows of a deleted queue cannot be listed. */
  plain?: boolean;
}

export function FigureLink({ of, text, plain, ...opened }: LinkProps) {
  const change = useChangeAddress();
  const shown = text ?? number(opened.count ?? 0);
  if (opened.count === 0) return <span data-tone="quiet">0</span>;
  if (plain) return shown;
  return (
    <Anchor
      component="button"
      className="cell-link"
      aria-label={`${of}, ${REPORT_FIGURES[opened.figure.name].title}: ${shown}`}
      onClick={() => change({ ...RESET_LIST_PARAMS, opened })}
    >
      {shown}
    </Anchor>
  );
}

/** The items behind a figure of the period report, as they are now. */
export function FigureRows({ opened, period }: { opened: Opened; period: string }) {
  const { figure, agent, decision, count } = opened;
  const change = useChangeAddress();
  const queues = useQueues();
  const queue = queues?.find(({ id }) => id === figure.queue_id);
  const list = useList({
    kind: "figure",
    preset: TRANSACTIONS,
    within: { figure, agent, decision },
    ready: queues !== undefined,
    queue,
  });
  const fewer =
    count && !list.narrowed && list.read.data && !list.read.isPlaceholderData && list.total < count;
  const title = [queue?.name, REPORT_FIGURES[figure.name].title, agent, decision, period]
    .filter(Boolean)
    .join(" · ");
  return (
    <>
      <Toolbar list={list} offerAll={false}>
        <Button
          variant="default"
          leftSection={<IconChevronLeft size={15} />}
          onClick={() => change({ ...RESET_LIST_PARAMS, opened: undefined })}
        >
          Report
        </Button>
        <FilterButton active={list.query.where?.length ?? 0}>
          <Conditions list={list} />
        </FilterButton>
        <Text fw={600} truncate data-tip={title}>
          {title}
        </Text>
      </Toolbar>
      <ConditionPills list={list} />
      <UnreadNotice list={list} />
      {fewer && (
        <Text c="dimmed">
          The report counted {number(count)}, and {counted(list.total, "row is", "rows are")} here. An item
          that came back counts each time, and one that has been removed automatically or erased cannot be
          listed.
        </Text>
      )}
      <ItemTable list={list} empty={<Empty icon={IconReport} title="No item to show" />} />
    </>
  );
}
