import { Text } from "@mantine/core";
import type { FigureName, ReportRow, Total, Worker } from "../api/generated";
import { useRead } from "../api/hooks";
import { grouped, humanised, number } from "../base/words";
import type { Column } from "../components/column";
import { DataTable } from "../components/DataTable";
import { Problem } from "../components/feedback";
import { Section } from "../components/Section";
import { Money } from "./Money";
import { FigureLink, REPORT_FIGURES } from "./reportFigures";

type Count = Exclude<FigureName, "on_time">;

export const COUNTS = Object.keys(REPORT_FIGURES).filter((name) => name !== "on_time") as Count[];

/** One queue's decisions and money, and who did its work. */
export function ReportDetail({ row, from, to }: { row: ReportRow; from: string; to: string }) {
  const { queue_id, deleted: plain } = row;
  const read = useRead("report_detail", { queue_id, from, to }, { costly: true });
  if (read.error) return <Problem failure={read.error} />;
  if (!read.data || read.isPlaceholderData) return <Text c="dimmed">Adding up…</Text>;
  const { money, workers, decisions } = read.data;
  const figure = (name: FigureName) => ({ queue_id, from, to, name });

  const totals: Total[] = Object.values(money).flat();
  const sums = [...new Set(totals.map(({ by }) => by))].map(
    (by): Column<{ id: Count }> => ({
      title: by ?? (totals.some(({ by }) => by) ? "No currency" : "Amount"),
      numeric: true,
      cell: ({ id }) => {
        const total = money[id]?.find((total) => total.by === by);
        if (!total) return <span data-tone="quiet">–</span>;
        return `${grouped(total.sum)}${total.unread ? ` (${number(total.unread)} left out)` : ""}`;
      },
    }),
  );
  const work = (name: "successful" | "failed"): Column<Worker> => ({
    title: REPORT_FIGURES[name].title,
    numeric: true,
    cell: (worker) => (
      <>
        <FigureLink
          of={worker.name ?? ""}
          figure={figure(name)}
          agent={worker.name ?? undefined}
          count={worker[name]}
          plain={plain || worker.name === null}
        />
        {name === "successful" && <Money totals={worker.money} />}
      </>
    ),
  });
  return (
    <div className="side-by-side">
      {decisions.length > 0 && (
        <Section title="Decisions">
          <DataTable
            label="Decisions"
            rows={decisions.map((decided) => ({ ...decided, id: decided.name }))}
            columns={[
              { title: "Decision", share: 60, cell: ({ name }) => name },
              {
                title: "Items",
                numeric: true,
                cell: ({ name, items }) => (
                  <FigureLink
                    of={name}
                    figure={figure("successful")}
                    decision={name}
                    count={items}
                    plain={plain}
                  />
                ),
              },
            ]}
          />
        </Section>
      )}
      {sums.length > 0 && (
        <Section title="Money">
          <DataTable
            label="Money"
            rows={COUNTS.filter((name) => money[name]).map((id) => ({ id }))}
            columns={[
              { title: "Figure", cell: ({ id }) => REPORT_FIGURES[id].title },
              {
                title: "Items",
                numeric: true,
                cell: ({ id }) => <FigureLink of="Money" figure={figure(id)} count={row[id]} plain={plain} />,
              },
              ...sums,
            ]}
          />
        </Section>
      )}
      <Section title="People and robots">
        <DataTable
          label="People and robots"
          rows={workers.map((worker) => ({ ...worker, id: JSON.stringify([worker.name, worker.kind]) }))}
          columns={[
            { title: "Who", share: 40, minWidth: 110, cell: ({ name }) => name ?? "Nobody" },
            { title: "Kind", cell: ({ kind }) => kind && humanised(kind) },
            work("successful"),
            work("failed"),
          ]}
          empty={
            <Text c="dimmed" p="sm">
              Nobody finished an item in this period.
            </Text>
          }
        />
      </Section>
    </div>
  );
}
