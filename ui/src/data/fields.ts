import type { Field } from "../api/generated";

/** Field names match in any case. */
export const sameName = (one: string, other: string) => one.toLowerCase() === other.toLowerCase();

export const fieldNamed = (fields: Field[], name: string | null | undefined) =>
  fields.find((field) => field.name === name) ?? fields.find((field) => sameName(field.name, name ?? ""));

export const labelOf = (fields: Field[], name: string) => fieldNamed(fields, name)?.title ?? name;

export const isNumber = (field?: Field) => field?.kind === "number" || field?.kind === "integer";
