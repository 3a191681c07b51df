// What typed text means as a number. The engine alone decides, and the person where it finds two meanings.

import { Chip, Group, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { type ReactNode, useId } from "react";
import { call } from "../api/backend";
import { useRead } from "../api/hooks";
import { DECIMAL_MARK } from "../base/numbers";

/** So that 1.250 raises no question on the way to 1.250,75. */
const PAUSE_MS = 500;

/** A chosen reading's zeros are those that made it look like thousands. */
export const shortest = (raw: string) => (raw.includes(".") ? raw.replace(/\.?0+$/, "") : raw);

/** A number in JSON's spelling, as it is typed at this desk. */
export const typedNumber = (raw: string) => raw.replace(".", DECIMAL_MARK);

/** By text, the none, one or two numbers that it can be, in JSON's spelling. */
export type Readings = Map<string, string[]>;

export async function fetchReadings(texts: string[]): Promise<Readings> {
  const { readings } = texts.length > 0 ? await call("number_read", { texts }) : { readings: [] };
  return new Map(texts.map((text, index) => [text, readings[index] ?? []]));
}

/** One of two readings, in words that depend on no mark. The float only tells its size. */
export function readingInWords(raw: string): string {
  const short = shortest(raw);
  const size = Math.abs(Number(raw));
  const [below, rest] = [Math.floor(Number(raw)), size % 1_000];
  if (size < 1_000)
    return short.includes(".")
      ? `${typedNumber(short)} (between ${below} and ${below + 1})`
      : `${short} (just ${short})`;
  return `${short} (${Math.trunc(Number(raw) / 1_000)} thousand${rest ? ` ${rest}` : ""})`;
}

interface Props {
  /** Null where there is nothing to ask about. */
  text: string | null;
  chosen?: string;
  indent?: number;
  /** Shown while there is no question. */
  otherwise?: ReactNode;
  onChoose: (number: string) => void;
}

/** Goes under a box, and shows only if its text has two readings. */
export function WhichNumber({ text, chosen, indent, otherwise, onChoose }: Props) {
  const [paused] = useDebouncedValue(text, PAUSE_MS);
  const read = useRead("number_read", paused ? { texts: [paused] } : null, { once: true, hint: true });
  const readings = (paused === text && !read.isPlaceholderData && read.data?.readings[0]) || [];
  const name = useId();
  const question = `Which number is ${text}?`;
  if (readings.length < 2) return otherwise;
  return (
    <Group role="radiogroup" aria-label={question} gap={6} mt={6} ml={indent}>
      <Text role="status" fw={chosen ? undefined : 600} c={chosen && "dimmed"}>
        {question}
      </Text>
      <Group gap={6}>
        {readings
          .toSorted((one, other) => Math.abs(Number(other)) - Math.abs(Number(one)))
          .map((number) => (
            <Chip
              key={number}
              type="radio"
              name={name}
              radius="sm"
              variant="outline"
              checked={number === chosen}
              onChange={() => onChoose(number)}
            >
              {readingInWords(number)}
            </Chip>
          ))}
      </Group>
    </Group>
  );
}
