import { Button, Checkbox, Group, NativeSelect, Radio, Stack, Switch, Text } from "@mantine/core";
import { IconAlertTriangle, IconBolt, IconBoltOff, IconClock } from "@tabler/icons-react";
import { useState } from "react";
import { call } from "../api/backend";
import type { Queue, Trigger, TriggerKind } from "../api/generated";
import { invalid, useRead } from "../api/hooks";
import { encodeRequest } from "../api/json";
import { counted } from "../base/words";
import { dayAndTime } from "../calendar/week";
import { FormDialog, useClose } from "../components/dialogs";
import { Notice } from "../components/feedback";
import { WholeInput } from "../components/inputs";
import { Section } from "../components/Section";
import { currentQueue } from "./current";
import { checkedHours, TriggerHoursInput } from "./TriggerHours";

const FIRST_DELAY_SECONDS = 30;

const USUAL: Record<TriggerKind["kind"], TriggerKind> = {
  per_item: { kind: "per_item", at_once: 1 },
  start_robots: { kind: "start_robots", minimum: 1, items_per_robot: 50, maximum: 1 },
};

export function describeTrigger({ how }: Trigger): string {
  return how.kind === "per_item"
    ? `Per item, ${how.at_once} at once`
    : `Start up to ${counted(how.maximum, "robot")}`;
}

/** A trigger's process, with a sign for whether it is on. */
export function TriggerText({ trigger }: { trigger: Trigger }) {
  const { trouble, enabled, process, opens } = trigger;
  const Glyph = trouble ? IconAlertTriangle : !enabled ? IconBoltOff : opens ? IconClock : IconBolt;
  return (
    <span
      className="with-icon"
      data-tone={trouble ? "bad" : enabled ? undefined : "quiet"}
      data-tip={
        trouble ??
        `${process}: ${!enabled ? "off" : opens ? `starts again on ${dayAndTime(opens)}` : describeTrigger(trigger)}`
      }
    >
      <Glyph size={13} />
      {process}
    </span>
  );
}

export function TriggerForm({ queue }: { queue: Queue }) {
  const close = useClose();
  const processes = useRead("process_list", {}).data?.processes ?? [];
  const [chosen, setChosen] = useState<number>();
  const offered = queue.trigger?.process ?? queue.sla_process;
  // By id from here on, so that a rename meanwhile does not switch the form to another process.
  const first =
    processes.find(({ name }) => name === offered) ?? (processes.length === 1 ? processes[0] : undefined);
  if (chosen === undefined && first) setChosen(first.id);
  const [how, setHow] = useState(queue.trigger?.how ?? USUAL.per_item);
  const [hours, setHours] = useState(queue.trigger?.hours ?? null);
  const [enabled, setEnabled] = useState(
    !queue.trigger || queue.trigger.enabled || queue.trigger.trouble !== null,
  );
  const [turnOnRetry, setTurnOnRetry] = useState(false);
  const process = processes.find(({ id }) => id === chosen);
  const defaults = useRead("queue_defaults", {}, { once: true }).data;
  // Retries would burn through a backlog in an outage, so they come with the pause of a new queue.
  const pausing = queue.pause_after_failures === null ? defaults : queue;
  const offersRetry =
    pausing && process && process.max_attempts > 1 && queue.max_retries === 0 && how.kind === "per_item";

  const save = async () => {
    if (!process) {
      throw invalid(
        "process",
        processes.length > 0 ? "Choose a process." : "Create a process on the Processes page first.",
      );
    }
    const trigger = { process: process.name, how, hours: checkedHours(hours), enabled };
    const { name } = await currentQueue(queue);
    if (turnOnRetry && offersRetry) {
      // A box that cannot be used must stop this change too.
      encodeRequest(trigger);
      const retries = {
        max_retries: process.max_attempts - 1,
        retry_delay_seconds: FIRST_DELAY_SECONDS,
        retry_delay_doubles: true,
      };
      await call("queue_update", {
        queue: name,
        changes: {
          ...retries,
          pause_after_failures: pausing.pause_after_failures,
          trial_every_minutes: pausing.trial_every_minutes,
        },
      });
    }
    await call("trigger_set", { queue: name, ...trigger });
  };

  const remove = async () => {
    await call("trigger_remove", { queue: (await currentQueue(queue)).name });
    close();
  };

  return (
    <FormDialog
      title={`${queue.trigger ? "Edit" : "Add"} trigger for ${queue.name}`}
      size={620}
      confirm="Save"
      fields={["process", "at_once", "minimum", "items_per_robot", "maximum", "hours"]}
      onSubmit={save}
    >
      {({ errorAt, run }) => (
        <>
          {queue.trigger?.trouble && (
            <Notice color="red">
              {queue.trigger.trouble}
              {!queue.trigger.enabled && " Saving starts it again."}
            </Notice>
          )}
          <NativeSelect
            data-autofocus
            label="Process"
            description={process?.runs}
            data={[...(process ? [] : [""]), ...processes.map(({ name }) => name)]}
            value={process?.name ?? ""}
            error={errorAt("process")}
            onChange={(event) => setChosen(processes.find(({ name }) => name === event.target.value)?.id)}
          />
          <Radio.Group
            aria-label="Kind of trigger"
            value={how.kind}
            onChange={(kind) => setHow(USUAL[kind as TriggerKind["kind"]])}
          >
            <Stack gap="xs">
              <Radio
                value="per_item"
                label="Per item"
                description="Run the process for each item as soon as it is ready."
              />
              <Radio
                value="start_robots"
                label="Start robots"
                description="Start the program, which takes items itself through the API until none is left."
              />
            </Stack>
          </Radio.Group>
          {how.kind === "per_item" ? (
            <WholeInput
              label="At once"
              value={how.at_once}
              error={errorAt("at_once")}
              onChange={(at_once) => setHow({ ...how, at_once })}
            />
          ) : (
            <Group align="flex-start">
              <WholeInput
                label="Items to start the first"
                value={how.minimum}
                error={errorAt("minimum")}
                onChange={(minimum) => setHow({ ...how, minimum })}
              />
              <WholeInput
                label="More items for each next"
                value={how.items_per_robot}
                error={errorAt("items_per_robot")}
                onChange={(items_per_robot) => setHow({ ...how, items_per_robot })}
              />
              <WholeInput
                label="Most robots"
                value={how.maximum}
                error={errorAt("maximum")}
                onChange={(maximum) => setHow({ ...how, maximum })}
              />
            </Group>
          )}
          <TriggerHoursInput value={hours} error={errorAt("hours")} onChange={setHours} />
          <Section title="Retries">
            <Text>
              {queue.max_retries > 0
                ? `The queue's Auto retry is on: up to ${queue.max_retries + 1} tries.`
                : "The queue's Auto retry is off, so each item gets one try."}
            </Text>
            {offersRetry && (
              <Checkbox
                label={`Turn it on, with the process's ${process.max_attempts} attempts`}
                description={`Delays start at ${FIRST_DELAY_SECONDS} seconds and double, and the queue pauses itself after ${pausing.pause_after_failures} application exceptions in a row.`}
                checked={turnOnRetry}
                onChange={(event) => setTurnOnRetry(event.target.checked)}
              />
            )}
          </Section>
          <Group justify="space-between">
            <Switch
              label="Trigger is on"
              checked={enabled}
              onChange={(event) => setEnabled(event.target.checked)}
            />
            {queue.trigger && (
              <Button color="red" variant="subtle" onClick={() => run(remove)}>
                Remove trigger
              </Button>
            )}
          </Group>
        </>
      )}
    </FormDialog>
  );
}
