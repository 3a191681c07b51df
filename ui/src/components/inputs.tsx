import { Group, Input, NativeSelect, type NativeSelectProps, NumberInput, TextInput } from "@mantine/core";
import { DatePickerInput, DateTimePicker } from "@mantine/dates";
import { IconSearch } from "@tabler/icons-react";
import type { Dayjs } from "dayjs";
import { type ReactNode, useState } from "react";
import { choices } from "../base/words";
import { clockAt, timeAt } from "../base/zone";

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

interface WholeProps extends Partial<Labelled> {
  "aria-label"?: string;
  value: number;
  onChange: (value: number) => void;
  onBlur?: () => void;
  w?: number;
}

/** A whole number from zero. An empty box counts as zero; the engine judges the range. */
export function WholeInput({ value, onChange, w = 110, ...rest }: WholeProps) {
  const [empty, setEmpty] = useState(false);
  return (
    <NumberInput
      {...rest}
      styles={{ wrapper: { width: w } }}
      allowDecimal={false}
      allowNegative={false}
      value={empty && value === 0 ? "" : value}
      onChange={(typed) => {
        setEmpty(typed === "");
        onChange(Math.min(Number(typed), 1_000_000));
      }}
    />
  );
}

const UNITS = { "1": "seconds", "60": "minutes", "3600": "hours", "86400": "days" };
type Unit = keyof typeof UNITS;

/** A number of seconds, typed in the unit that suits it. */
export function SpanInput({
  seconds,
  onChange,
  ...wrapper
}: Labelled & { seconds: number; onChange: (seconds: number) => void }) {
  const fitting = (["86400", "3600", "60"] as const).find(
    (unit) => seconds > 0 && seconds % Number(unit) === 0,
  );
  const [unit, setUnit] = useState<Unit>(fitting ?? "1");
  const count = seconds / Number(unit);
  const set = (count: number, unit: Unit) => {
    setUnit(unit);
    onChange(Math.min(count * Number(unit), 2 ** 31));
  };
  return (
    <Input.Wrapper {...wrapper} labelElement="div">
      <Group gap="xs" my={4}>
        <WholeInput aria-label={wrapper.label} value={count} onChange={(count) => set(count, unit)} />
        <Choice
          aria-label={`${wrapper.label} unit`}
          w={110}
          labels={UNITS}
          value={unit}
          onChange={(unit) => set(count, unit)}
        />
      </Group>
    </Input.Wrapper>
  );
}
