// Which columns a list of transactions shows, and in which order and width.

import type { Field, FieldList, ListColumn, Queue, SystemColumn } from "../api/generated";
import { sameName } from "../data/fields";

const LEADING_FIELDS = 5;

export const keyOf = ({ field, system }: ListColumn) => system ?? `field:${field}`;

/** The system columns that a kind of list shows around the team's fields, unless they are empty. */
export interface ColumnPreset {
  before: SystemColumn[];
  after: SystemColumn[];
}

export function defaultColumns(
  { before, after }: ColumnPreset,
  queue?: Queue,
  list?: FieldList,
): ListColumn[] {
  const systems = (names: SystemColumn[]) => names.map((system) => ({ system }));
  // Each queue has fields of its own.
  if (!queue || !list) return systems([...before, "specific_data", ...after]);
  const { fields, used } = list;
  const money = list.amount ? [list.amount, list.currency] : [];
  const leads = (field: Field, index: number) =>
    index < LEADING_FIELDS || money.some((name) => name && sameName(name, field.name));
  const filled = (system: SystemColumn) =>
    system !== "queue" && (system === "status" || system === "created" || used.includes(system));
  return [
    ...systems(before.filter(filled)),
    ...fields.filter(leads).map(({ name }) => ({ field: name })),
    ...systems(after.filter(filled)),
  ];
}

/** Puts a column where `target` is. */
export function moved(columns: ListColumn[], key: string, target: string): ListColumn[] {
  const [from, to] = [key, target].map((key) => columns.findIndex((column) => keyOf(column) === key));
  const column = columns[from ?? -1];
  return column && to !== undefined && to >= 0
    ? columns.filter((other) => other !== column).toSpliced(to, 0, column)
    : columns;
}

/** A field joins the other fields, where it is visible. */
export function added(columns: ListColumn[], column: ListColumn): ListColumn[] {
  const lastField = column.field ? columns.findLastIndex(({ field }) => field) : -1;
  return columns.toSpliced(lastField < 0 ? columns.length : lastField + 1, 0, column);
}

export const resized = (columns: ListColumn[], key: string, width: number | undefined) =>
  columns.map((column) => (keyOf(column) === key ? { ...column, width } : column));
