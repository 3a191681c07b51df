// Charts and reports cut days in the workstation's zone, so every desk shows and takes times in it.

import dayjs, { type Dayjs } from "dayjs";
import utc from "dayjs/plugin/utc";

dayjs.extend(utc);

const DAY_MS = 86_400_000;

const offsetsIn = (timeZone?: string) =>
  new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });

const own = offsetsIn();
let shown = own;

export function setZone(zone: string) {
  try {
    shown = offsetsIn(zone);
  } catch {
    // This browser is older than the zone's name.
    shown = own;
  }
}

/** Day.js's own plugin for zones goes wrong around the changes of the desk's clocks. */
function offsetAt(time: number, zone = shown): number {
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(zone.format(time)) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

/** What the workstation's clock reads at a time, to format or to count days from. `timeAt` is the inverse. */
export function clockAt(time: string | number | Date = Date.now()): Dayjs {
  const instant = new Date(time).getTime();
  return dayjs.utc(Number.isNaN(instant) ? instant : instant + offsetAt(instant));
}

/** The RFC 3339 time at which the workstation's clock reads this: the first of two, or the next if it skips it. */
export function timeAt(clock: Dayjs | string): string {
  const reading = dayjs.utc(clock).valueOf();
  const [before, after] = [offsetAt(reading - DAY_MS), offsetAt(reading + DAY_MS)];
  const offset = [before, after].find((offset) => offsetAt(reading - offset) === offset) ?? before;
  return dayjs.utc(reading - offset).format();
}

/** Whether this computer's clock reads otherwise, now or in another season. */
export const zoneDiffers = () =>
  [0, 90, 180, 270]
    .map((days) => Date.now() + days * DAY_MS)
    .some((time) => offsetAt(time) !== offsetAt(time, own));
