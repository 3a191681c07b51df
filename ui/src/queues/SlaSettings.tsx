import { Checkbox, NativeSelect, Stack, Switch } from "@mantine/core";
import { useRead } from "../api/hooks";
import { shownNumber } from "../base/numbers";
import { daysInWords, minutesOf } from "../calendar/week";
import { SpanInput, type Units } from "../components/inputs";
import type { FormSectionProps } from "./formSection";

const WHOLE_DAY = 1_440;

export function SlaSettings({ settings, set, errorAt }: FormSectionProps) {
  const { sla_minutes, risk_sla_minutes, sla_process, sla_working_time } = settings;
  const calendar = useRead("calendar_get", {}).data;
  const day = sla_working_time && calendar ? minutesOf(calendar) : WHOLE_DAY;
  const units: Units = [
    ["minutes", 1],
    ["hours", 60],
    [sla_working_time ? "working days" : "days", day],
  ];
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
            onChange={(event) => set({ sla_working_time: event.target.checked })}
          />
          {/* Until the length of a working day is known, a count of them would mean something else. */}
          {(calendar || !sla_working_time) && (
            <>
              <SpanInput
                label="Time to finish"
                description={
                  sla_working_time
                    ? `A working day has ${shownNumber(String(Number((day / 60).toFixed(2))))} hours.`
                    : "At most 90 days."
                }
                units={units}
                value={sla_minutes}
                error={errorAt("sla_minutes")}
                onChange={(sla_minutes) => set({ sla_minutes })}
              />
              <SpanInput
                label="Risk SLA"
                description="An unfinished item is at risk once less than this remains. It must be smaller than the SLA; 0 turns it off."
                units={units}
                value={risk_sla_minutes ?? 0}
                error={errorAt("risk_sla_minutes")}
                onChange={(minutes) => set({ risk_sla_minutes: minutes === 0 ? null : minutes })}
              />
            </>
          )}
        </Stack>
      )}
    </>
  );
}
