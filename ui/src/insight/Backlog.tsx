import { Anchor } from "@mantine/core";
import type { Backlog, ItemQuery, Worth } from "../api/generated";
import { useRead } from "../api/hooks";
import { useNavigate } from "../base/navigation";
import { number } from "../base/words";
import type { Column } from "../components/column";
import { DataTable } from "../components/DataTable";
import { Section } from "../components/Section";
import { Money } from "./Money";

export function useBacklogs(request: { queue?: string; only_with_amount?: boolean } | null): Backlog[] {
  return useRead("backlog_list", request, { costly: true }).data?.queues ?? [];
}

/** How long the unfinished items have been here, and what they are worth. Each figure opens its rows. */
export function BacklogByAge({ backlogs, withTotals }: { backlogs: Backlog[]; withTotals?: boolean }) {
  const navigate = useNavigate();
  const rows = backlogs
    .filter(
      (row) => row.remaining.items + row.in_progress.items + (withTotals ? row.needs_attention.items : 0),
    )
    .map((row) => ({ ...row, id: row.queue_id }));
  const column = (
    title: string,
    find: (row: Backlog) => (Worth & { filter: ItemQuery }) | undefined,
  ): Column<Backlog> => ({
    title,
    numeric: true,
    cell: (row) => {
      const worth = find(row);
      if (!worth?.items) return <span data-tone="quiet">0</span>;
      const filter = { ...worth.filter, queue: undefined };
      const show = (unread?: string) => navigate({ page: "queue", id: row.queue_id, filter, unread });
      return (
        <>
          <Anchor
            component="button"
            className="cell-link"
            aria-label={`${row.queue}, ${title}: ${worth.items}`}
            onClick={() => show()}
          >
            {number(worth.items)}
          </Anchor>
          <Money queue={row.queue} totals={worth.money} onOpen={() => show(row.amount_field ?? undefined)} />
        </>
      );
    },
  });
  const totals = [
    column("Remaining", (row) => ({ ...row.remaining, filter: { status: ["new"] } })),
    column("In Progress", (row) => ({ ...row.in_progress, filter: { status: ["in_progress"] } })),
    column("Needs attention", (row) => ({ ...row.needs_attention, filter: { needs_attention: true } })),
  ];
  const name: Column<Backlog> = { title: "Queue", share: 24, minWidth: 120, cell: (row) => row.queue };
  const ages = rows[0]?.ages.map(({ label }, index) => column(label, (row) => row.ages[index]));
  return (
    ages && (
      <>
        {withTotals && rows.some((row) => row.amount_field) && (
          <Section title="Unfinished work">
            <DataTable label="Unfinished work" rows={rows} columns={[name, ...totals]} />
          </Section>
        )}
        <Section title="Backlog by age">
          <DataTable label="Backlog by age" rows={rows} columns={[name, ...ages]} />
        </Section>
      </>
    )
  );
}
