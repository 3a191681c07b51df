import { Text } from "@mantine/core";
import type { FigureName, ReportRow, Total, Worker } from "../api/generated";
import { useRead } from "../api/hooks";
import { useChangeAddress } from "../base/navigation";
import { humanised } from "../base/words";
import { Amount } from "../components/Amount";
import type { Column } from "../components/column";
import { DataTable } from "../components/DataTable";
import { Problem } from "../components/feedback";
import { useQueues } from "../components/queueById";
import { Section } from "../components/Section";
import { RESET_LIST_PARAMS } from "../lists/useList";
import { LeftOut, Money, useMoneyDecimals } from "./Money";
import { FigureLink, REPORT_FIGURES } from "./reportFigures";

type Count = Exclude<FigureName, "on_time">;

export const COUNTS = Object.keys(REPORT_FIGURES).filter((name) => name !== "on_time") as Count[];

/** One queue's decisions and money, and who did its work. */
export function ReportDetail({ row, from, to }: { row: ReportRow; from: string; to: string }) {
  const { queue_id, deleted: plain } = row;
  const read = useRead("report_detail", { queue_id, from, to }, { costly: true });
  const change = useChangeAddress();
  const queue = useQueues()?.find(({ id }) => id === queue_id)?.name;
  const totals: Total[] = Object.values(read.data?.money ?? {}).flat();
  const decimals = useMoneyDecimals(queue, totals);
  if (read.error) return <Problem failure={read.error} />;
  if (!read.data || read.isPlaceholderData) return <Text c="dimmed">Adding up…</Text>;
  const { money, workers, decisions, amount_field: unread } = read.data;
  const figure = (name: FigureName) => ({ queue_id, from, to, name });
  const opener = (name: FigureName, agent?: string | null) =>
    plain || agent === null
      ? undefined
      : () => change({ ...RESET_LIST_PARAMS, opened: { figure: figure(name), agent }, unread });

  const sums = [...new Set(totals.map(({ by }) => by))].map(
    (by): Column<{ id: Count }> => ({
      title: by ?? (totals.some(({ by }) => by) ? "No currency" : "Amount"),
      numeric: true,
      cell: ({ id }) => {
        const total = money[id]?.find((total) => total.by === by);
        if (!total) return <span data-tone="quiet">–</span>;
        return (
          <>
            <Amount stored={total.sum} decimals={decimals} />
            {total.unread > 0 && (
              <span className="money">
                <LeftOut count={total.unread} onOpen={opener(id)} />
              </span>
            )}
          </>
        );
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
        {name === "successful" && (
          <Money queue={queue} totals={worker.money} onOpen={opener(name, worker.name)} />
        )}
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
