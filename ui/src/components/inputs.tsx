import { Group, Input, NativeSelect, type NativeSelectProps, TextInput } from "@mantine/core";
import { DatePickerInput, DateTimePicker } from "@mantine/dates";
import { IconSearch } from "@tabler/icons-react";
import type { Dayjs } from "dayjs";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { choices } from "../base/words";
import { clockAt, timeAt } from "../base/zone";
import { readSpan, readWhole } from "./counts";

interface Labelled {
  label: string;
  description?: ReactNode;
  error?: string;
}

interface ChoiceProps<T extends string> extends Omit<NativeSelectProps, "value" | "onChange" | "data"> {
  labels: Record<T, string>;
  value: T;
  onChange: (value: T) => void;
}

/** A drop-down of an enum's values. */
export function Choice<T extends string>({ labels, onChange, ...rest }: ChoiceProps<T>) {
  return (
    <NativeSelect {...rest} data={choices(labels)} onChange={(event) => onChange(event.target.value as T)} />
  );
}

export function SearchInput({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (text: string) => void;
}) {
  return (
    <TextInput
      w={250}
      aria-label={label}
      placeholder={label}
      leftSection={<IconSearch size={15} />}
      value={value}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}

const day = (clock: Dayjs) => clock.format("YYYY-MM-DD");

interface TimeProps extends Labelled {
  value: string | null;
  onChange: (time: string | null) => void;
  /** The time of day that picking a date alone gives. */
  defaultTime?: string;
  placeholder?: string;
  minDate?: Date;
}

/** An RFC 3339 time, picked in the workstation's zone. */
export function TimeInput({ value, onChange, defaultTime = "00:00", minDate, ...rest }: TimeProps) {
  return (
    <DateTimePicker
      placeholder="None"
      {...rest}
      clearable
      valueFormat="D MMM YYYY, HH:mm"
      // The picker would put it in place of the value's own time of day.
      defaultTimeValue={value ? undefined : defaultTime}
      minDate={minDate && day(clockAt(minDate))}
      clearButtonProps={{ "aria-label": `Clear ${rest.label}` }}
      submitButtonProps={{ "aria-label": "Use this time" }}
      timePickerProps={{ hoursInputLabel: "Hours", minutesInputLabel: "Minutes" }}
      value={value && clockAt(value).format("YYYY-MM-DD HH:mm:ss")}
      onChange={(local) => onChange(local && timeAt(local))}
    />
  );
}

interface RangeProps {
  label: string;
  from?: string | null;
  /** The first moment after the range. */
  to?: string | null;
  onChange: (from: string | null, to: string | null) => void;
}

/** Whole days, in the workstation's zone. */
export function DayRange({ label, from, to, onChange }: RangeProps) {
  return (
    <DatePickerInput
      type="range"
      allowSingleDateInRange
      clearable
      miw={190}
      label={label}
      placeholder="Any day"
      valueFormat="D MMM YY"
      popoverProps={{ withinPortal: false, floatingStrategy: "fixed" }}
      clearButtonProps={{ "aria-label": `Clear ${label}` }}
      value={[from ? day(clockAt(from)) : null, to ? day(clockAt(Date.parse(to) - 1_000)) : null]}
      onChange={([first, last]) =>
        onChange(first && timeAt(first), last && timeAt(clockAt(timeAt(last)).startOf("day").add(1, "day")))
      }
    />
  );
}

/** What is typed, which stays as it is unless the form takes another value than the one that it `means`. */
function useTyped<T>(value: number, written: (value: number) => T, means: (typed: T) => number) {
  const [typed, setTyped] = useState(() => written(value));
  const [seen, setSeen] = useState(value);
  if (!Object.is(value, seen)) {
    setSeen(value);
    if (!Object.is(value, means(typed))) setTyped(written(value));
  }
  return [typed, setTyped] as const;
}

const digits = (value: number) => (Number.isNaN(value) ? "" : String(value));

interface WholeProps extends Labelled {
  /** NaN while the text cannot be used. No request carries that, so the form cannot be saved. */
  value: number;
  onChange: (value: number) => void;
  min?: number;
  max?: number;
  w?: number;
}

export const PORT = { min: 1, max: 65_535 };

export function WholeInput({ value, onChange, min, max, error, w = 110, ...rest }: WholeProps) {
  const read = (text: string) => readWhole(text, min, max);
  const [text, setText] = useTyped(value, digits, (text) => read(text).value);
  return (
    <TextInput
      {...rest}
      styles={{ wrapper: { width: w } }}
      inputMode="numeric"
      autoComplete="off"
      value={text}
      error={read(text).problem ?? error}
      onChange={({ target }) => {
        setText(target.value);
        onChange(read(target.value).value);
      }}
    />
  );
}

/** From the smallest, in which a span is stored. Each keeps its place when its name or size changes. */
export type Units = [stored: Unit, ...larger: Unit[]];
type Unit = [name: string, size: number];

const SECONDS: Units = [
  ["seconds", 1],
  ["minutes", 60],
  ["hours", 3_600],
  ["days", 86_400],
];

interface SpanProps extends Labelled, Pick<WholeProps, "value" | "onChange"> {
  units?: Units;
}

/** A length of time, typed in the unit that suits it. */
export function SpanInput({ value, onChange, units = SECONDS, error, ...wrapper }: SpanProps) {
  const sizeOf = (unit: number) => units[unit]?.[1] ?? 1;
  const written = (value: number) => {
    const unit = value > 0 ? units.findLastIndex(([, size]) => value % size === 0) : 0;
    return { text: digits(value / sizeOf(unit)), unit };
  };
  const read = ({ text, unit }: ReturnType<typeof written>) => readSpan(text, sizeOf(unit), units[0][0]);
  const [typed, setTyped] = useTyped(value, written, (typed) => read(typed).value);
  const set = (change: Partial<typeof typed>) => {
    setTyped({ ...typed, ...change });
    onChange(read({ ...typed, ...change }).value);
  };
  // Two days stay two days when they become working days.
  const { value: meant, problem = error } = read(typed);
  const follow = useEffectEvent((meant: number) => Object.is(meant, value) || onChange(meant));
  useEffect(() => void follow(meant), [meant]);
  return (
    <Input.Wrapper {...wrapper} error={problem} labelElement="div">
      <Group gap="xs" my={4} wrap="nowrap">
        <Input
          w={110}
          my={0}
          aria-label={wrapper.label}
          inputMode="decimal"
          autoComplete="off"
          value={typed.text}
          error={Boolean(problem)}
          onChange={(event) => set({ text: event.target.value })}
        />
        <NativeSelect
          aria-label={`${wrapper.label} unit`}
          miw={110}
          data={units.map(([label], unit) => ({ value: String(unit), label }))}
          value={typed.unit}
          onChange={(event) => set({ unit: Number(event.target.value) })}
        />
      </Group>
    </Input.Wrapper>
  );
}
