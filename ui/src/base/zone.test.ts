import { expect, test } from "vitest";
import { clockAt, setZone, timeAt } from "./zone";

test.each([
  ["Asia/Kathmandu", "2026-07-01 00:00", "2026-06-30T18:15:00Z"],
  ["America/St_Johns", "2026-01-05 23:59", "2026-01-06T03:29:00Z"],
  ["Europe/London", "2026-01-05 09:00", "2026-01-05T09:00:00Z"],
  ["Europe/Berlin", "2026-03-29 03:00", "2026-03-29T01:00:00Z"],
  ["Europe/Berlin", "2026-10-25 02:30", "2026-10-25T00:30:00Z"],
  ["Europe/Berlin", "2026-10-25 03:00", "2026-10-25T02:00:00Z"],
])("in %s the clock reads %s at %s", (zone, clock, time) => {
  setZone(zone);
  expect([clockAt(time).format("YYYY-MM-DD HH:mm"), timeAt(clock)]).toEqual([clock, time]);
});

test("a day whose midnight is skipped begins at one, and ends at the next midnight", () => {
  setZone("America/Santiago");
  const day = clockAt("2026-09-06T15:00:00Z").startOf("day");
  expect([timeAt(day), timeAt(day.add(1, "day"))]).toEqual(["2026-09-06T04:00:00Z", "2026-09-07T03:00:00Z"]);
});
