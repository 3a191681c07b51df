import { NativeSelect, TextInput } from "@mantine/core";
import { DatePickerInput } from "@mantine/dates";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import type { Condition, Field } from "../api/generated";
import { isJsonNumber, plain } from "../api/json";
import { DECIMAL_MARK } from "../base/numbers";
import { isNumber } from "./fields";
import { conditionOf, isDate, numberOf, takesValue, testOf, textOf, withNumber } from "./operators";
import { fetchReadings, typedNumber, WhichNumber } from "./readings";

interface Props {
  label: string;
  field?: Field;
  condition: Condition;
  /** Whether its value goes as a number, if it reads as one. */
  numeric: boolean;
  onChange: (condition: Condition) => void;
  /** Puts the box in a row. A question goes under that, `indent` from its start. */
  row?: (box: ReactNode) => ReactNode;
  indent?: number;
  /** The engine's refusal, which gives way to a question about the same text. */
  refusal?: ReactNode;
}

/** A condition's value. It is the text as typed until the engine has read that, and so is never stale. */
export function ConditionInput({ row = (box) => box, indent, refusal, ...props }: Props) {
  const { condition, numeric, onChange } = props;
  // What was typed stays in the box when it has become a number.
  const [typed, setTyped] = useState<{ text: string; number: string }>();
  const chosen = numberOf(condition);
  const isTyped = typed !== undefined && typed.number === chosen;
  const text = isTyped ? typed.text : textOf(condition);
  const choose = (number: string) => {
    setTyped({ text, number });
    onChange(withNumber(condition, number));
  };

  const unread = numeric && !chosen ? text : "";
  const [opened] = useState(unread);
  // Merely opening a condition that was saved as the text "5000" changes nothing.
  const accept = useEffectEvent((number: string) => (text === opened && text === number) || choose(number));
  useEffect(() => {
    let isCurrent = true;
    fetchReadings(unread ? [unread] : []).then(
      (readings) => {
        const [number, other] = readings.get(unread) ?? [];
        if (isCurrent && number && !other) accept(number);
      },
      // It stays text, which the engine refuses if it could misread it.
      () => {},
    );
    return () => {
      isCurrent = false;
    };
  }, [unread]);

  return (
    <>
      {row(takesValue(testOf(condition)) && <ValueBox {...props} text={text} />)}
      <WhichNumber
        text={isTyped ? text : unread}
        onChoose={choose}
        otherwise={refusal}
        {...{ chosen, indent }}
      />
    </>
  );
}

function ValueBox({ label, field, condition, numeric, text, onChange }: Props & { text: string }) {
  const change = (text: string) => onChange(conditionOf(condition.field, testOf(condition), text));
  const options =
    field?.kind === "boolean" ? ["Yes", "No"] : (field?.options.map(({ $json }) => plain($json)) ?? []);
  if (options.length > 0) {
    const value = plain(condition.value?.$json ?? "");
    const isListedNumber = (value: string) =>
      numeric && isJsonNumber(value) && field?.options.some(({ $json }) => $json === value);
    return (
      <NativeSelect
        aria-label={label}
        data={[...new Set(["", ...options, value])].map((value) => ({
          value,
          label: isListedNumber(value) ? typedNumber(value) : value || "Choose…",
        }))}
        value={value}
        onChange={({ target: { value } }) =>
          isListedNumber(value) ? onChange(withNumber(condition, value)) : change(value)
        }
      />
    );
  }
  if (isDate(field) && /^(\d{4}-\d\d-\d\d)?$/.test(text))
    return (
      <DatePickerInput
        aria-label={label}
        placeholder="Choose a day"
        valueFormat="D MMM YYYY"
        popoverProps={{ withinPortal: false, floatingStrategy: "fixed" }}
        value={text || null}
        onChange={(day) => change(day ?? "")}
      />
    );
  return (
    <TextInput
      flex={1}
      aria-label={label}
      placeholder={numeric || isNumber(field) ? `Such as 10000${DECIMAL_MARK}50` : "Any text"}
      value={text}
      onChange={(event) => change(event.target.value)}
    />
  );
}
