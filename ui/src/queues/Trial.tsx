import { Button, Group, Switch, Text } from "@mantine/core";
import { call } from "../api/backend";
import type { Queue, Trial } from "../api/generated";
import { attempt } from "../api/hooks";
import { useCan } from "../base/session";
import { dayAndTime } from "../calendar/week";
import { WholeInput } from "../components/inputs";
import { fetchQueueName } from "../components/queueById";
import type { WithDefaults } from "./formSection";

function inWords({ is_open, is_running, item_id, next }: Trial): string {
  if (is_open) return "The next item that is taken is a trial. If it succeeds, the queue resumes.";
  if (is_running) return `Item ${item_id} is being worked as a trial. If it succeeds, the queue resumes.`;
  const last = item_id ? `The last trial, item ${item_id}, did not succeed. ` : "";
  const coming = next
    ? `It will try again by itself, with one item, on ${dayAndTime(next)}.`
    : "One item can go through as a trial.";
  return `${last}${coming} If that succeeds, the queue resumes.`;
}

/** For the notice on a queue that paused itself. */
export function TrialStatus({ queue: { id, trial } }: { queue: Queue }) {
  const mayTry = useCan()("queue_trial");
  if (!trial) return null;
  const button = (label: string, operation: "queue_trial" | "queue_pause", tip?: string) => (
    <Button
      variant="default"
      size="compact-sm"
      flex="none"
      data-tip={tip}
      onClick={() => attempt(async () => call(operation, { queue: await fetchQueueName(id) }))}
    >
      {label}
    </Button>
  );
  const isUnderWay = trial.is_open || trial.is_running;
  return (
    <Group gap="xs" mt={6} wrap="nowrap">
      <Text mr="auto">{inWords(trial)}</Text>
      {mayTry &&
        (isUnderWay || trial.next) &&
        button("Keep paused", "queue_pause", "Ends the trials. It stays paused until somebody resumes it.")}
      {mayTry && !isUnderWay && button("Let one item through", "queue_trial")}
    </Group>
  );
}

export function TrialSetting({ settings, defaults, set, errorAt }: WithDefaults) {
  const minutes = settings.trial_every_minutes;
  return (
    <>
      <Switch
        label="Try again by itself"
        description="Lets one item through now and then, and resumes if that succeeds. Each trial that fails costs its item a try."
        checked={minutes !== null}
        onChange={(event) =>
          set({ trial_every_minutes: event.target.checked ? defaults.trial_every_minutes : null })
        }
      />
      {minutes !== null && (
        <WholeInput
          label="Minutes between trials"
          value={minutes}
          error={errorAt("trial_every_minutes")}
          onChange={(trial_every_minutes) => set({ trial_every_minutes })}
        />
      )}
    </>
  );
}
