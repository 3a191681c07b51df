import { Button, Group, Stack, Switch, Text, UnstyledButton } from "@mantine/core";
import { useInterval } from "@mantine/hooks";
import { IconDownload } from "@tabler/icons-react";
import { call } from "../api/backend";
import type { ItemQuery, Period, Point, Queue, Series } from "../api/generated";
import { useRead } from "../api/hooks";
import { useAddress } from "../base/navigation";
import { number } from "../base/words";
import { DataTable } from "../components/DataTable";
import { Loaded } from "../components/feedback";
import { useSaveFile } from "../components/SaveFile";
import { bucketName, PeriodChoice, Plot, useLook } from "./Plot";

/** In the order that the back end draws them, each with its mark there. */
const SERIES: [Series, name: string, mark: string][] = [
  ["successful", "Successful", "●"],
  ["app_exceptions", "Application Exception", "▲"],
  ["biz_exceptions", "Business Exception", "■"],
  ["abandoned", "Abandoned", "✕"],
  ["total", "Total", "– –"],
];

export function ChartTab({ queue, onShow }: { queue: Queue; onShow: (filter: ItemQuery) => void }) {
  const saveFile = useSaveFile();
  const { ref, look } = useLook();
  const [period, setPeriod] = useAddress<Period>("period", "week");
  const [hidden, setHidden] = useAddress<Series[]>("hidden", []);
  const [asTable, setAsTable] = useAddress("table", false);
  const request = { queue: queue.name, period, draw: { ...look, hidden } };
  const read = useRead("chart", request);
  // Its buckets move on even while nothing is written.
  useInterval(() => void read.refetch(), 20_000, { autoInvoke: true });
  const chart = read.data;
  const pick = ({ at, until }: Point) => onShow({ ended_from: at, ended_to: until, imported: false });
  const save = () =>
    saveFile("Save chart", `${queue.name}.svg`, (file) =>
      call("chart_save", { chart: { ...request, draw: { theme: look.theme, hidden } }, file }),
    );
  const averages = [
    chart?.average_successful_seconds,
    chart?.average_app_exception_seconds,
    chart?.average_biz_exception_seconds,
  ];

  return (
    <>
      <Group gap="md" flex="none">
        <PeriodChoice value={period} onChange={setPeriod} />
        <Switch label="As a table" checked={asTable} onChange={(event) => setAsTable(event.target.checked)} />
        <Button ml="auto" variant="default" leftSection={<IconDownload size={15} />} onClick={save}>
          Save chart
        </Button>
      </Group>
      <Group className="scrolling" align="flex-start" wrap="nowrap">
        <Stack ref={ref} flex={1} miw={0} gap="xs">
          <Loaded read={read}>
            {({ points, drawing }) =>
              asTable ? (
                <DataTable
                  label="Outcomes"
                  rows={points.map((point) => ({ ...point, id: point.at })).toReversed()}
                  columns={[
                    { title: "When", cell: bucketName },
                    ...SERIES.map(([key, title]) => ({
                      title,
                      numeric: true,
                      cell: (point: Point) => number(point[key]),
                    })),
                  ]}
                  onOpen={pick}
                />
              ) : (
                <>
                  <Group gap="lg">
                    {SERIES.map(([key, name, mark], index) => (
                      <UnstyledButton
                        key={key}
                        className="legend"
                        aria-pressed={!hidden.includes(key)}
                        onClick={() =>
                          setHidden(
                            hidden.includes(key) ? hidden.filter((other) => other !== key) : [...hidden, key],
                          )
                        }
                      >
                        <span aria-hidden style={{ color: drawing?.colours[index] }}>
                          {mark}
                        </span>{" "}
                        <span>{name}</span>
                      </UnstyledButton>
                    ))}
                    {points.every((point) => point.total === 0) && (
                      <Text c="dimmed" ml="auto">
                        No try ended in this period.
                      </Text>
                    )}
                  </Group>
                  <Plot
                    label="Outcomes over time. The arrow keys move through it, and Enter opens the transactions."
                    drawing={drawing}
                    points={points}
                    figures={(point) => SERIES.map(([key, name]) => [name, point[key]])}
                    onPick={pick}
                  />
                </>
              )
            }
          </Loaded>
        </Stack>
        <Stack className="panel" w={200} flex="none" gap="sm">
          <Text fw={600}>Average processing time</Text>
          {SERIES.slice(0, 3).map(([key, name], index) => (
            <div key={key}>
              <Text size="xs" c="dimmed">
                {name}
              </Text>
              <Text size="xl" fw={600} data-figure={`Average ${name}`}>
                {averages[index]?.toFixed(1).concat(" s") ?? "–"}
              </Text>
            </div>
          ))}
        </Stack>
      </Group>
    </>
  );
}
