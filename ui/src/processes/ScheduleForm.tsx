import { Button, Group, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { call } from "../api/backend";
import type { Process, Schedule } from "../api/generated";
import { invalid, notifySuccess } from "../api/hooks";
import { checkedTimes, dayAndTime } from "../calendar/week";
import { FormDialog, useClose } from "../components/dialogs";
import { Notice } from "../components/feedback";
import { Section } from "../components/Section";
import { Wrapped } from "../components/Wrapped";
import { DataForm, useDataForm } from "../data/DataForm";
import { currentProcess } from "./current";
import { RunDays } from "./TriggerHours";

export function ScheduleText({ schedule: { summary, next, note } }: { schedule: Schedule }) {
  return (
    <Wrapped>
      {summary}
      <Text size="xs" c="dimmed">
        {next && `Next: ${dayAndTime(next)}.`} {note}
      </Text>
    </Wrapped>
  );
}

const asSet = (schedule: Schedule | null) => JSON.stringify([schedule?.timetable, schedule?.data]);

export function ScheduleForm({ process }: { process: Process }) {
  const close = useClose();
  const { schedule, wait_reason } = process;
  const [days, setDays] = useState(schedule?.timetable.days ?? null);
  const [typed, setTyped] = useState(schedule?.timetable.times.join(", ") ?? "07:00");
  const form = useDataForm(schedule?.data ?? null, process.parameters);

  const save = async () => {
    const times = checkedTimes("times", typed.split(/[\s,;]+/).filter(Boolean));
    const data = await form.checked();
    const { name, schedule: present } = await currentProcess(process);
    if (asSet(present) !== asSet(schedule))
      throw invalid(
        "process",
        "The schedule has changed since you opened it, so nothing was saved. Open it again.",
      );
    const next = (await call("schedule_set", { process: name, days, times, data })).schedule?.next;
    notifySuccess(next ? `${name} next runs on ${dayAndTime(next)}.` : "Saved.");
  };
  const remove = async () => {
    await call("schedule_remove", { process: (await currentProcess(process)).name });
    close();
  };

  return (
    <FormDialog
      title={`Schedule for ${process.name}`}
      size={560}
      confirm="Save"
      fields={["days", "times"]}
      onSubmit={save}
    >
      {({ errorAt, run }) => (
        <>
          {wait_reason && <Notice title="Its runs would wait">{wait_reason}</Notice>}
          <RunDays value={days} error={errorAt("days")} onChange={setDays} />
          <TextInput
            data-autofocus
            label="At"
            description="One time or several, such as 07:00, 13:30."
            value={typed}
            error={errorAt("times")}
            onChange={(event) => setTyped(event.target.value)}
          />
          <Text c="dimmed">
            Runs that are missed while Worktray is off are made up once. A run is left out if the one before
            it has not ended.
          </Text>
          <Section title="Parameters">
            <DataForm form={form} />
          </Section>
          {schedule && (
            <Group justify="flex-end">
              <Button color="red" variant="subtle" onClick={() => run(remove)}>
                Remove schedule
              </Button>
            </Group>
          )}
        </>
      )}
    </FormDialog>
  );
}
