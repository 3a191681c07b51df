import { Checkbox, Group, Input, NativeSelect, Stack, Switch } from "@mantine/core";
import { useRef } from "react";
import { useRead } from "../api/hooks";
import { daysInWords, minutesOf } from "../calendar/week";
import { WholeInput } from "../components/inputs";
import type { FormSectionProps } from "./formSection";

const WHOLE_DAY = 1_440;

export function SlaSettings({ settings, set, errorAt }: FormSectionProps) {
  const { sla_minutes, risk_sla_minutes, sla_process, sla_working_time } = settings;
  const calendar = useRead("calendar_get", {}).data;
  const dayOf = (working: boolean) => (working && calendar ? minutesOf(calendar) : WHOLE_DAY);
  const day = dayOf(sla_working_time);
  // A count can change its meaning on the way there and back, so a second click undoes the first.
  const recount = useRef(new Map<number, number>());
  // Two days stay two days, of the other kind.
  const countWorkingTime = (working: boolean) => {
    const before = recount.current;
    recount.current = new Map();
    const recounted = (minutes: number | null) => {
      if (!minutes) return minutes;
      const after = before.get(minutes) ?? Math.floor(minutes / day) * dayOf(working) + (minutes % day);
      recount.current.set(after, minutes);
      return after;
    };
    set({
      sla_working_time: working,
      sla_minutes: recounted(sla_minutes),
      risk_sla_minutes: recounted(risk_sla_minutes),
    });
  };
  const unit = { day, working: sla_working_time };
  const processes = useRead("process_list", {}).data?.processes.map(({ name }) => name) ?? [];
  return (
    <>
      <Switch
        label="SLA"
        description="An item that arrives without a deadline gets one, this long after its arrival."
        checked={sla_minutes !== null}
        onChange={(event) => set({ sla_minutes: event.target.checked ? day : null, risk_sla_minutes: null })}
      />
      {sla_minutes !== null && (
        <Stack pl={50} gap="xs">
          <NativeSelect
            label="Process"
            description="The one that handles this queue, if Worktray runs it. Add a trigger to have it started."
            data={[{ value: "", label: "None" }, ...processes]}
            value={sla_process ?? ""}
            error={errorAt("sla_process")}
            onChange={(event) => set({ sla_process: event.target.value || null })}
          />
          <Checkbox
            label="Count working time only"
            description={
              calendar &&
              `${daysInWords(calendar.days)}, ${calendar.from} to ${calendar.until}, without holidays, as in Settings. Items that have a deadline keep it.`
            }
            disabled={!calendar}
            checked={sla_working_time}
            onChange={(event) => countWorkingTime(event.target.checked)}
          />
          <DaysAndHours
            {...unit}
            label="Time to finish"
            description={
              sla_working_time
                ? `A working day has ${Number((day / 60).toFixed(2))} hours.`
                : "At most 90 days."
            }
            minutes={sla_minutes}
            error={errorAt("sla_minutes")}
            onChange={(sla_minutes) => set({ sla_minutes })}
          />
          <DaysAndHours
            {...unit}
            label="Risk SLA"
            description="An unfinished item is at risk once less than this remains. It must be smaller than the SLA; 0 turns it off."
            minutes={risk_sla_minutes ?? 0}
            error={errorAt("risk_sla_minutes")}
            onChange={(minutes) => set({ risk_sla_minutes: minutes || null })}
          />
        </Stack>
      )}
    </>
  );
}

interface DaysProps {
  label: string;
  description: string;
  error?: string;
  minutes: number;
  /** How many of them make a day. */
  day: number;
  working: boolean;
  onChange: (minutes: number) => void;
}

function DaysAndHours({ minutes, day, working, onChange, ...wrapper }: DaysProps) {
  const [days, hours, rest] = [
    Math.floor(minutes / day),
    Math.floor((minutes % day) / 60),
    (minutes % day) % 60,
  ];
  return (
    <Input.Wrapper {...wrapper} labelElement="div">
      <Group gap="xs" my={4}>
        <WholeInput
          w={80}
          aria-label={`${wrapper.label}, days`}
          value={days}
          onChange={(days) => onChange(days * day + hours * 60)}
        />
        {working ? "working days" : "days"}
        <WholeInput
          w={80}
          aria-label={`${wrapper.label}, hours`}
          value={hours}
          onChange={(hours) => onChange(days * day + hours * 60)}
        />
        hours {rest > 0 && `and ${rest} minutes`}
      </Group>
    </Input.Wrapper>
  );
}
