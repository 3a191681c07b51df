import { NativeSelect, TextInput } from "@mantine/core";
import { DatePickerInput } from "@mantine/dates";
import type { Field } from "../api/generated";
import { plain } from "../api/json";
import { isNumber } from "./fields";
import { isDate } from "./operators";

interface Props {
  label: string;
  field?: Field;
  text: string;
  onChange: (text: string) => void;
}

export function ConditionInput({ label, field, text, onChange }: Props) {
  const options =
    field?.kind === "boolean" ? ["Yes", "No"] : (field?.options.map(({ $json }) => plain($json)) ?? []);
  if (options.length > 0)
    return (
      <NativeSelect
        aria-label={label}
        data={[...new Set(["", ...options, text])].map((value) => ({ value, label: value || "Choose…" }))}
        value={text}
        onChange={(event) => onChange(event.target.value)}
      />
    );
  if (isDate(field) && /^(\d{4}-\d\d-\d\d)?$/.test(text))
    return (
      <DatePickerInput
        aria-label={label}
        placeholder="Choose a day"
        valueFormat="D MMM YYYY"
        popoverProps={{ withinPortal: false, floatingStrategy: "fixed" }}
        value={text || null}
        onChange={(day) => onChange(day ?? "")}
      />
    );
  return (
    <TextInput
      aria-label={label}
      placeholder={isNumber(field) ? "Such as 10000.50" : "Any text"}
      value={text}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}
