import { useSyncExternalStore } from "react";
import { clockAt } from "../base/zone";

export const exactTime = (time: string) => clockAt(time).format("D MMM YYYY, HH:mm:ss");

const UNITS: [seconds: number, name: string][] = [
  [365 * 86_400, "y"],
  [86_400, "d"],
  [3_600, "h"],
  [60, "min"],
];

export function relativeTime(time: string): string {
  const seconds = (Date.parse(time) - Date.now()) / 1_000;
  const unit = UNITS.find(([size]) => Math.abs(seconds) >= size);
  if (!unit) return seconds > 2 ? "in <1 min" : "just now";
  const span = `${Math.floor(Math.abs(seconds) / unit[0])} ${unit[1]}`;
  return seconds < 0 ? `${span} ago` : `in ${span}`;
}

// One timer for all times on screen.
let ticks = 0;
const listeners = new Set<() => void>();
setInterval(() => {
  ticks += 1;
  for (const listener of listeners) listener();
}, 30_000);

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** Relative, and exact on hover. */
export function Time({ at }: { at: string | null }) {
  useSyncExternalStore(subscribe, () => ticks);
  return (
    at && (
      <time dateTime={at} data-tip={exactTime(at)}>
        {relativeTime(at)}
      </time>
    )
  );
}
