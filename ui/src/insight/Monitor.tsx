import { Anchor, Group, SimpleGrid, Text } from "@mantine/core";
import type { Period, Spread, Standing } from "../api/generated";
import { useRead } from "../api/hooks";
import { useAddress, useViewItem } from "../base/navigation";
import { duration, EXCEPTION, number } from "../base/words";
import { DataTable } from "../components/DataTable";
import { Loaded } from "../components/feedback";
import { Section } from "../components/Section";
import { Time } from "../components/Time";
import { Facts } from "../data/Values";
import { BacklogByAge, useBacklogs } from "./Backlog";
import { ForecastPanel } from "./ForecastPanel";
import { PeriodChoice, Plot, useLook } from "./Plot";

const STANDING: [key: keyof Standing, title: string, tip: string, tone?: string][] = [
  ["ready", "Ready", "Waiting, and can be taken now."],
  ["postponed", "Postponed", "Waiting for their postpone time."],
  ["blocked", "Blocked", "Waiting for a lock that another item holds."],
  ["in_progress", "In progress", "Being worked on."],
  ["at_risk", "At risk", "Unfinished, and close to their deadline.", "warn"],
  ["late", "Late", "Unfinished, and past their deadline.", "bad"],
];

const spread = (times: Spread | null) =>
  times ? `median ${duration(times.median_seconds)}, 95% within ${duration(times.p95_seconds)}` : "–";

const none = (text: string) => (
  <Text c="dimmed" p="sm">
    {text}
  </Text>
);

/** For one queue, or without `queue` for all. */
export function Monitor({ queue }: { queue?: string }) {
  const viewItem = useViewItem();
  const { ref, look } = useLook();
  const [period, setPeriod] = useAddress<Period>("span", "day");
  const read = useRead(
    "monitor",
    { queue, period, draw: { ...look, width: look.width && Math.round(look.width / 2 - 8) } },
    { everySeconds: 4 },
  );
  const backlogs = useBacklogs({ queue });
  return (
    <div className="scrolling">
      <div ref={ref} className="stacked">
        {queue && <ForecastPanel queue={queue} />}
        <Loaded read={read}>
          {({
            standing,
            points,
            backlog_drawing,
            flow_drawing,
            wait,
            handling,
            tries_sampled,
            agents,
            causes,
            analytics,
          }) => (
            <>
              <div className="figures">
                {STANDING.map(([key, title, tip, tone]) => (
                  <div key={key} data-tip={tip}>
                    <Text size="xs" c="dimmed">
                      {title}
                    </Text>
                    <Text size="xl" fw={600} data-figure={title}>
                      <span data-tone={standing[key] ? tone : "quiet"}>{number(Number(standing[key]))}</span>
                    </Text>
                  </div>
                ))}
                <div>
                  <Text size="xs" c="dimmed">
                    Oldest waiting
                  </Text>
                  {standing.oldest_waiting_id ? (
                    <Anchor
                      component="button"
                      size="xl"
                      fw={600}
                      onClick={() => viewItem(standing.oldest_waiting_id ?? 0)}
                    >
                      <Time at={standing.oldest_waiting_since} />
                    </Anchor>
                  ) : (
                    <Text size="xl" c="dimmed">
                      –
                    </Text>
                  )}
                </div>
              </div>
              <BacklogByAge backlogs={backlogs} withTotals={!queue} />
              <Group>
                <PeriodChoice value={period} onChange={setPeriod} />
              </Group>
              <SimpleGrid cols={2}>
                <Section title="Backlog">
                  <Plot
                    label="Backlog over time"
                    drawing={backlog_drawing}
                    points={points}
                    figures={({ backlog }) => [["Backlog", backlog]]}
                  />
                </Section>
                <Section
                  title={
                    <>
                      <span style={{ color: flow_drawing?.colours[0] }}>■</span> Arrivals against{" "}
                      <span style={{ color: flow_drawing?.colours[1] }}>●</span> completions
                    </>
                  }
                >
                  <Plot
                    label="Arrivals against completions"
                    drawing={flow_drawing}
                    points={points}
                    figures={({ arrived, completed }) => [
                      ["Arrived", arrived],
                      ["Completed", completed],
                    ]}
                  />
                </Section>
                <Section
                  title={tries_sampled ? `Times of the latest ${number(tries_sampled)} tries` : "Times"}
                >
                  <Facts
                    rows={[
                      ["Wait", spread(wait)],
                      ["Handling", spread(handling)],
                    ]}
                  />
                </Section>
                <Section title="Figures that tries reported">
                  {analytics.length > 0 ? (
                    <Facts rows={analytics.map(({ name, total }) => [name, number(total)])} />
                  ) : (
                    <Text c="dimmed">No successful try reported a figure.</Text>
                  )}
                </Section>
                <Section title="Agents">
                  <DataTable
                    label="Agents"
                    rows={agents.map((pace) => ({ ...pace, id: pace.agent }))}
                    columns={[
                      { title: "Agent", share: 40, cell: (pace) => pace.agent },
                      { title: "Tries", numeric: true, cell: (pace) => number(pace.tries) },
                      {
                        title: "Per hour",
                        numeric: true,
                        minWidth: 70,
                        cell: ({ per_hour }) => per_hour !== null && number(Number(per_hour.toPrecision(3))),
                      },
                      {
                        title: "Average",
                        numeric: true,
                        cell: ({ average_seconds }) => average_seconds !== null && duration(average_seconds),
                      },
                      { title: "Last heard", minWidth: 80, cell: (pace) => <Time at={pace.last_sign} /> },
                    ]}
                    empty={none("Nobody worked in this period.")}
                  />
                </Section>
                <Section title="Top failure causes">
                  <DataTable
                    label="Top failure causes"
                    rows={causes.map((cause) => ({ ...cause, id: cause.cause }))}
                    columns={[
                      { title: "Tries", numeric: true, cell: (cause) => number(cause.count) },
                      { title: "Kind", cell: ({ kind }) => (kind ? EXCEPTION[kind] : "Abandoned") },
                      { title: "Cause", share: 75, cell: (cause) => cause.pattern },
                    ]}
                    empty={none("Nothing failed in this period.")}
                  />
                </Section>
              </SimpleGrid>
            </>
          )}
        </Loaded>
      </div>
    </div>
  );
}
