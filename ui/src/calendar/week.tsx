import { Checkbox, Group, Input, Text, TextInput } from "@mantine/core";
import type { Weekday } from "../api/generated";
import { invalid } from "../api/hooks";
import { humanised } from "../base/words";
import { clockAt } from "../base/zone";

export const WEEK: Weekday[] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/** Such as "Monday to Friday". Null stands for the site's working days. */
export function daysInWords(days: Weekday[] | null | undefined): string {
  if (!days) return "Working days";
  if (days.length === WEEK.length) return "Every day";
  const names = days.map(humanised);
  const isRun = days.length > 2 && WEEK.join().includes(days.join());
  return isRun ? `${names[0]} to ${names.at(-1)}` : names.join(", ");
}

export const dayAndTime = (time: string) => clockAt(time).format("ddd D MMM, HH:mm");

export interface Span {
  from: string;
  until: string;
}

/** Hours that do not end later than they begin end on the next day. */
export function minutesOf({ from, until }: Span): number {
  const minutes = (time: string) => time.split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
  return ((minutes(until) - minutes(from) + 1_439) % 1_440) + 1;
}

interface DaysProps {
  label: string;
  description?: string;
  error?: string;
  value: Weekday[];
  onChange: (days: Weekday[]) => void;
}

export function DaysInput({ onChange, ...group }: DaysProps) {
  return (
    <Checkbox.Group {...group} onChange={(chosen) => onChange(WEEK.filter((day) => chosen.includes(day)))}>
      <Group gap="md" my={6}>
        {WEEK.map((day) => (
          <Checkbox key={day} value={day} label={humanised(day).slice(0, 3)} aria-label={humanised(day)} />
        ))}
      </Group>
    </Checkbox.Group>
  );
}

const TIME_OF_DAY = /^([01]?\d|2[0-3]):[0-5]\d$/;

/** The times as typed, or a failure to show at `field`. */
export function checkedTimes(field: string, typed: string[]): string[] {
  const times = typed.map((time) => time.trim());
  if (times.length > 0 && times.every((time) => TIME_OF_DAY.test(time))) return times;
  throw invalid(field, "Write each time from 00:00 to 23:59, such as 07:30.");
}

export function HoursInput({
  value,
  error,
  onChange,
}: {
  value: Span;
  error?: string;
  onChange: (span: Span) => void;
}) {
  const box = (name: keyof Span) => (
    <TextInput
      w={90}
      label={humanised(name)}
      placeholder="HH:MM"
      value={value[name]}
      error={Boolean(error)}
      onChange={(event) => onChange({ ...value, [name]: event.target.value })}
    />
  );
  const overnight =
    [value.from, value.until].every((time) => TIME_OF_DAY.test(time)) &&
    value.until.padStart(5, "0") <= value.from.padStart(5, "0");
  return (
    <Input.Wrapper error={error}>
      <Group gap="xs" align="flex-end" mb={4}>
        {box("from")}
        {box("until")}
        {overnight && <Text pb={6}>on the next day</Text>}
      </Group>
    </Input.Wrapper>
  );
}
