import { Stack, Switch, TextInput } from "@mantine/core";
import { Choice, WholeInput } from "../components/inputs";
import type { WithDefaults } from "./formSection";
import { TrialSetting } from "./Trial";

const DEFAULT_LOCK_MINUTES = 30;

const LOCKS = { nothing: "Nothing", reference: "The reference", field: "A data field" };
const TIMEOUTS = {
  wait: "Waits for as long as it takes",
  minutes: "Fails after some minutes",
  at_once: "Fails at once",
};

/** Self-pausing and locks. */
export function FlowSettings({ settings, defaults, set, errorAt }: WithDefaults) {
  const { pause_after_failures, lock_by, lock_timeout_minutes: timeout } = settings;
  const field = lock_by && lock_by !== "reference" ? lock_by.field : null;
  return (
    <>
      <Switch
        label="Pause by itself"
        description="After several application exceptions in a row, so that an outage does not fail the whole backlog."
        checked={pause_after_failures !== null}
        onChange={(event) =>
          set({
            pause_after_failures: event.target.checked ? defaults.pause_after_failures : null,
            trial_every_minutes: event.target.checked ? defaults.trial_every_minutes : null,
          })
        }
      />
      {pause_after_failures !== null && (
        <Stack pl={50}>
          <WholeInput
            label="Exceptions in a row"
            value={pause_after_failures}
            error={errorAt("pause_after_failures")}
            onChange={(pause_after_failures) => set({ pause_after_failures })}
          />
          <TrialSetting {...{ settings, defaults, set, errorAt }} />
        </Stack>
      )}
      <Choice
        label="Lock by"
        description="Two items with the same value are never in progress together, in any queue."
        labels={LOCKS}
        value={field !== null ? "field" : lock_by ? "reference" : "nothing"}
        onChange={(kind) =>
          set({ lock_by: kind === "field" ? { field: "" } : kind === "reference" ? kind : null })
        }
      />
      {field !== null && (
        <TextInput
          label="Field to lock by"
          description="Exactly as the items spell it."
          value={field}
          error={errorAt("lock_by")}
          onChange={(event) => set({ lock_by: { field: event.target.value } })}
        />
      )}
      <Choice
        label="An item that a lock holds up"
        description="Waiting spends no tries. Failing is an application exception."
        labels={TIMEOUTS}
        value={timeout === null ? "wait" : timeout === 0 ? "at_once" : "minutes"}
        onChange={(kind) =>
          set({ lock_timeout_minutes: { wait: null, minutes: DEFAULT_LOCK_MINUTES, at_once: 0 }[kind] })
        }
      />
      {timeout !== null && timeout !== 0 && (
        <WholeInput
          label="Lock timeout, in minutes"
          min={1}
          value={timeout}
          error={errorAt("lock_timeout_minutes")}
          onChange={(lock_timeout_minutes) => set({ lock_timeout_minutes })}
        />
      )}
    </>
  );
}
