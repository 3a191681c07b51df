import { skipToken, useQuery } from "@tanstack/react-query";
import { call } from "../api/backend";
import type { Field, FieldList } from "../api/generated";

/** Field names match in any case. */
export const sameName = (one: string, other: string) => one.toLowerCase() === other.toLowerCase();

export const fieldNamed = (fields: Field[], name: string | null | undefined) =>
  fields.find((field) => field.name === name) ?? fields.find((field) => sameName(field.name, name ?? ""));

export const labelOf = (fields: Field[], name: string) => fieldNamed(fields, name)?.title ?? name;

export const isNumber = (field?: Pick<Field, "kind">) =>
  field?.kind === "number" || field?.kind === "integer";

/** A field's usual decimals, if it is shown as an amount. */
export const decimalsOf = (list: Pick<FieldList, "decimals"> | undefined, name?: string | null) =>
  Object.entries(list?.decimals ?? {}).find(([field]) => sameName(field, name ?? ""))?.[1];

const REREAD_MS = 30_000;

/** A queue's fields, for showing values. A page may ask for many queues', so they do not follow each write. */
export function useShownFields(queue: string | undefined): FieldList | undefined {
  return useQuery({
    queryKey: ["shown fields", queue],
    queryFn: queue === undefined ? skipToken : () => call("field_list", { queue }),
    meta: { once: true },
    refetchInterval: REREAD_MS,
    gcTime: 0,
  }).data;
}
