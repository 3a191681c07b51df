import { Button, Group, NativeSelect, Stack, Text } from "@mantine/core";
import { IconDownload, IconReport } from "@tabler/icons-react";
import { call } from "../api/backend";
import type { FigureName, ReportRow } from "../api/generated";
import { useRead } from "../api/hooks";
import { useAddress } from "../base/navigation";
import { clockAt, timeAt } from "../base/zone";
import type { Column } from "../components/column";
import { DataTable } from "../components/DataTable";
import { Empty, Loaded } from "../components/feedback";
import { DayRange } from "../components/inputs";
import { useSaveFile } from "../components/SaveFile";
import { COUNTS, ReportDetail } from "./ReportDetail";
import { FigureLink, FigureRows, type Opened, REPORT_FIGURES } from "./reportFigures";

function columnsFor(period: { from: string; to: string }): Column<ReportRow>[] {
  const link = ({ queue, queue_id, deleted }: ReportRow, name: FigureName) => ({
    of: queue,
    figure: { ...period, queue_id, name },
    plain: deleted,
  });
  return [
    { title: "Queue", share: 22, minWidth: 90, cell: nameOf },
    ...COUNTS.map((name): Column<ReportRow> => {
      const { sign = "", title, tip } = REPORT_FIGURES[name];
      return {
        title: sign + title,
        tip,
        numeric: true,
        cell: (row) => <FigureLink {...link(row, name)} count={row[name]} />,
      };
    }),
    {
      ...REPORT_FIGURES.on_time,
      numeric: true,
      cell: (row) =>
        row.on_time_share === null ? (
          "–"
        ) : (
          <FigureLink {...link(row, "on_time")} text={`${(row.on_time_share * 100).toFixed(1)}%`} />
        ),
    },
  ];
}

const nameOf = (row: ReportRow) => (row.deleted ? `${row.queue} (deleted)` : row.queue);

function month(ago: number) {
  const start = clockAt().startOf("month").subtract(ago, "month");
  return { from: timeAt(start), to: timeAt(start.add(1, "month")) };
}

export function ReportTab() {
  const [opened] = useAddress<Opened | null>("opened", null);
  if (!opened) return <Report />;
  const { from, to } = opened.figure;
  const period = `${clockAt(from).format("D MMM")} to ${clockAt(to).subtract(1, "second").format("D MMM YYYY")}`;
  return <FigureRows opened={opened} period={period} />;
}

function Report() {
  const [detailId, setDetailId] = useAddress<number | null>("detail", null);
  const saveFile = useSaveFile();
  const [{ from, to }, setPeriod] = useAddress<{ from: string | null; to: string | null }>("days", month(0));
  const report = from && to ? { from, to } : null;
  const read = useRead("report", report);
  const save = () =>
    report &&
    saveFile("Save period report", `Report ${clockAt(report.from).format("YYYY-MM-DD")}.xlsx`, (file) =>
      call("report_save", { report, file }),
    );
  return (
    <>
      <Group gap="xs" align="flex-end" flex="none">
        <DayRange label="Period" from={from} to={to} onChange={(from, to) => setPeriod({ from, to })} />
        <Button variant="default" onClick={() => setPeriod(month(0))}>
          This month
        </Button>
        <Button variant="default" onClick={() => setPeriod(month(1))}>
          Last month
        </Button>
        <Button
          ml="auto"
          variant="default"
          leftSection={<IconDownload size={15} />}
          disabled={!report}
          onClick={save}
        >
          Save as xlsx
        </Button>
      </Group>
      {!report ? (
        <Empty icon={IconReport} title="Choose the first and the last day" />
      ) : (
        <Loaded read={read}>
          {({ rows, closed }) => {
            const detailed =
              rows.find((row) => row.queue_id === detailId) ??
              rows.find((row) => row.opening + row.received + row.open > 0);
            return (
              // The last period's figures would open this period's rows.
              <div className="scrolling stacked" inert={read.isPlaceholderData}>
                <Stack gap={6} className="period-report">
                  <DataTable
                    label="Period report"
                    rows={rows.map((row) => ({ ...row, id: row.queue_id }))}
                    columns={columnsFor(report)}
                    empty={<Empty icon={IconReport} title="There are no queues" />}
                  />
                  <Text c="dimmed">
                    It counts items, not tries. Click a figure to see them.{" "}
                    {closed
                      ? "This period is over, so its counts stay as they are, but for what still awaits review."
                      : "This period is not over yet."}
                  </Text>
                </Stack>
                {detailed && (
                  <>
                    <NativeSelect
                      w={280}
                      label="In detail"
                      data={rows.map((row) => ({ value: String(row.queue_id), label: nameOf(row) }))}
                      value={detailed.queue_id}
                      onChange={(event) => setDetailId(Number(event.target.value))}
                    />
                    <ReportDetail row={detailed} {...report} />
                  </>
                )}
              </div>
            );
          }}
        </Loaded>
      )}
    </>
  );
}
