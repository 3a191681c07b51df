import { Alert, Text } from "@mantine/core";
import { IconAlertTriangle, IconCircleCheck, IconInfoCircle } from "@tabler/icons-react";
import dayjs from "dayjs";
import type { Estimate, Forecast } from "../api/generated";
import { useRead } from "../api/hooks";
import { counted, duration, number } from "../base/words";
import { clockAt } from "../base/zone";

function whyNone(forecast: Exclude<Forecast, { kind: "estimate" }>): string {
  switch (forecast.kind) {
    case "nothing_waiting":
      return "Nothing is waiting.";
    case "paused":
      return "No forecast: the queue is paused.";
    case "too_little_history":
      return `No forecast yet: it needs ${forecast.needed} finished tries, and has ${forecast.tries}.`;
    case "no_active_agent":
      return "No forecast: no agent is working this queue now.";
  }
}

function deadlines({ will_miss, beyond_saving, agents_needed }: Estimate): string {
  // A failure that awaits review can make the queue Late, and is no part of the backlog.
  if (will_miss === 0) return "No item in it will miss its deadline.";
  const miss = `${counted(will_miss, "item")} will miss ${will_miss === 1 ? "its" : "their"} deadline`;
  if (will_miss === beyond_saving) return `${miss}, however many agents work.`;
  return `${miss}. With ${counted(agents_needed, "agent")}, ${beyond_saving ? `only the ${number(beyond_saving)} beyond saving would` : "none would"}.`;
}

export function ForecastPanel({ queue }: { queue: string }) {
  const forecast = useRead("forecast", { queue }, { everySeconds: 10 }).data;
  if (forecast?.kind !== "estimate")
    return (
      <Alert color="gray" p="xs" icon={<IconInfoCircle />}>
        {forecast ? whyNone(forecast) : "Working out the forecast…"}
      </Alert>
    );
  const { done_at, will_miss, agents, seconds_per_try, failure_rate } = forecast;
  const left = duration(Math.max(1, dayjs(done_at).diff(undefined, "second")));
  return (
    <Alert
      color={will_miss ? "orange" : "teal"}
      p="xs"
      icon={will_miss ? <IconAlertTriangle /> : <IconCircleCheck />}
      title={`The backlog will be done around ${clockAt(done_at).format("ddd D MMM, HH:mm")}, in ${left}. ${deadlines(forecast)}`}
    >
      <Text size="xs">
        From {counted(agents, "active agent")}, {duration(seconds_per_try)} a try, and{" "}
        {Math.round(failure_rate * 100)}% application exceptions.
        {forecast.skips_closed_hours && " It counts only the hours in which this queue is worked."}
      </Text>
    </Alert>
  );
}
