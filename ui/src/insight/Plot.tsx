import { Paper, SegmentedControl, Text, useComputedColorScheme } from "@mantine/core";
import { useDebouncedValue, useElementSize } from "@mantine/hooks";
import dayjs from "dayjs";
import { type KeyboardEvent, type MouseEvent, useState } from "react";
import type { Drawing, Period } from "../api/generated";
import { choices, number } from "../base/words";
import { clockAt } from "../base/zone";

const PERIODS: Record<Period, string> = {
  hour: "Last hour",
  day: "Last day",
  week: "Last week",
  month: "Last 30 days",
};

export function PeriodChoice({ value, onChange }: { value: Period; onChange: (period: Period) => void }) {
  return <SegmentedControl aria-label="Period" data={choices(PERIODS)} value={value} onChange={onChange} />;
}

/** The theme and width in which the back end is to draw, for the element given `ref`. */
export function useLook() {
  const { ref, width } = useElementSize<HTMLDivElement>();
  const [debounced] = useDebouncedValue(Math.round(width), 100);
  return { ref, look: { theme: useComputedColorScheme(), width: debounced || Math.round(width) || null } };
}

export function bucketName({ at, until }: { at: string; until: string }): string {
  const isDay = dayjs(until).diff(at, "hour") > 2;
  return isDay
    ? clockAt(at).format("ddd D MMM")
    : `${clockAt(at).format("D MMM, HH:mm")}–${clockAt(until).format("HH:mm")}`;
}

interface Props<Point> {
  label: string;
  drawing: Drawing | null;
  points: Point[];
  figures: (point: Point) => [name: string, value: number][];
  onPick?: (point: Point) => void;
}

/** The back end's drawing, with each bucket's figures under the pointer or the arrow keys. */
export function Plot<Point extends { at: string; until: string }>({
  label,
  drawing,
  points,
  figures,
  onPick,
}: Props<Point>) {
  const [index, setIndex] = useState<number | null>(null);
  if (!drawing) return null;
  const point = index === null ? undefined : points[index];
  const share = (drawing.xs[index ?? 0] ?? 0) / drawing.width;
  const nearest = ({ clientX, currentTarget }: MouseEvent) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    const distances = drawing.xs.map((x) => Math.abs(x - ((clientX - left) * drawing.width) / width));
    setIndex(distances.indexOf(Math.min(...distances)));
  };
  const step = ({ key }: KeyboardEvent) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (by) setIndex(Math.max(0, Math.min(points.length - 1, (index ?? points.length) + by)));
  };
  return (
    <button
      type="button"
      className="plot"
      aria-label={label}
      style={{ cursor: onPick ? "pointer" : "default" }}
      onMouseMove={nearest}
      onMouseLeave={() => setIndex(null)}
      onBlur={() => setIndex(null)}
      onKeyDown={step}
      onClick={() => point && onPick?.(point)}
    >
      <img alt="" draggable={false} src={`data:image/svg+xml,${encodeURIComponent(drawing.svg)}`} />
      {point && (
        <>
          <span className="plot-line" style={{ left: `${share * 100}%` }} />
          <Paper
            withBorder
            shadow="md"
            p="xs"
            role="status"
            className="plot-figures"
            style={
              share > 0.5
                ? { right: `calc(${100 - share * 100}% + 10px)` }
                : { left: `calc(${share * 100}% + 10px)` }
            }
          >
            <Text fw={600} size="xs">
              {bucketName(point)}
            </Text>
            {figures(point).map(([name, value]) => (
              <Text key={name} size="xs">
                {name}: <b>{number(value)}</b>
              </Text>
            ))}
          </Paper>
        </>
      )}
    </button>
  );
}
