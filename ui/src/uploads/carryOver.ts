// Answers name columns by their labels, which another encoding or layout may spell differently.

import type { Correction, Layout, UploadOptions } from "../api/generated";
import { labelOf } from "./options";
import { haveSameLines, respell } from "./respell";

const BY_LABEL = ["roles", "renames", "date_order", "date_cells", "decimal_mark", "corrections"] as const;

export const namesColumns = (options: UploadOptions) =>
  BY_LABEL.some((answer) => Object.keys(options[answer] ?? {}).length > 0);

const haveSameCells = (one: Layout, other: Layout) =>
  one.sheet === other.sheet &&
  one.separator === other.separator &&
  one.width === other.width &&
  haveSameLines(one.encoding, other.encoding);

/** Moves the answers for one reading of a file to another, by each column's place and each cell's line. */
export function carryOver(options: UploadOptions, from: Layout, to: Layout) {
  const isSameTable = haveSameCells(from, to);
  const labelNow = (label: string) => {
    const before = from.columns.find((column) => labelOf(column) === label);
    const now = isSameTable && to.columns.find(({ index }) => index === before?.index);
    return now ? labelOf(now) : null;
  };
  const moved = <T>(answers: Record<string, T> = {}, valueNow = (value: T, _: string, __: string) => value) =>
    Object.fromEntries(
      Object.entries(answers).flatMap(([label, value]) => {
        const now = label === "*" ? label : labelNow(label);
        return now === null ? [] : [[now, valueNow(value, label, now)] as const];
      }),
    );
  // "The file does not have it" is said to one layout, and must not leave out a column that turns up.
  const labels = [...from.columns, ...to.columns].map(labelOf);
  const lacked = Object.entries(options.roles ?? {}).filter(
    ([label, role]) => role === "leave_out" && from.saved_as === to.saved_as && !labels.includes(label),
  );

  const corrections: Correction[] = [];
  const lost: Correction[] = [];
  for (const correction of options.corrections ?? []) {
    const column = labelNow(correction.column);
    // The back end still checks `was`, so a wrong spelling is refused and lands nowhere.
    const was = respell(correction.was ?? "", from.encoding, to.encoding);
    if (column === null || was === null) lost.push(correction);
    else corrections.push({ ...correction, column, was });
  }
  const carried: UploadOptions = {
    ...options,
    roles: { ...moved(options.roles), ...Object.fromEntries(lacked) },
    // A column that is stored under its own name goes on being so.
    renames: moved(options.renames, (field, label, now) => (field === label ? now : field)),
    date_order: moved(options.date_order),
    date_cells: moved(options.date_cells),
    decimal_mark: moved(options.decimal_mark),
    ...(!isSameTable && { add_lines: [], doubtful_rows: null }),
    corrections,
  };
  return { options: carried, lost };
}
