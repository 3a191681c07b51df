import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { call } from "../api/backend";
import type { Failure, ItemQuery, Row } from "../api/generated";
import type { Paging } from "../components/DataTable";
import { keyOf } from "./layout";

export type ListRow = Row & {
  /** By column key, so that rows which are still on screen never show under another heading. */
  values: Record<string, string | null>;
  /** The keys of the values that the engine reads as numbers. */
  numbers: string[];
  /** In the whole list, from 1. */
  place: number;
};

interface PageRequest {
  filter: ItemQuery;
  fields: string[];
  next_up: boolean;
  paging: Paging;
}

/** A reply of large rows may be short. The page is then filled from its cursor, so that no row is skipped. */
async function readPage({ filter, fields, next_up, paging: { page, size } }: PageRequest) {
  const offset = (page - 1) * size;
  const ask = (part: ItemQuery) => call("row_list", { filter: { ...filter, ...part }, fields, next_up });
  let reply = await ask({ offset, limit: size });
  const { total, unread } = reply;
  const found = new Map(reply.rows.map((row) => [row.id, row]));
  while (found.size < size && reply.next_cursor && reply.rows.length > 0) {
    reply = await ask({ cursor: reply.next_cursor, limit: size - found.size });
    for (const row of reply.rows) found.set(row.id, row);
  }
  const rows = [...found.values()].map(
    (row, index): ListRow => ({
      ...row,
      place: offset + index + 1,
      values: Object.fromEntries(fields.map((field, at) => [keyOf({ field }), row.cells[at] ?? null])),
      numbers: fields.filter((_, at) => row.is_number[at]).map((field) => keyOf({ field })),
    }),
  );
  return { rows, total, unread };
}

export function useRows(request: PageRequest, enabled: boolean) {
  return useQuery<Awaited<ReturnType<typeof readPage>>, Failure>({
    queryKey: ["row_list", request],
    queryFn: () => readPage(request),
    placeholderData: keepPreviousData,
    gcTime: 0,
    enabled,
  });
}
