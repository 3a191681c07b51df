// The state of a list of transactions. All of it is in the address, but for one's own choice of columns.

import { useLocalStorage } from "@mantine/hooks";
import type { ItemQuery, ListColumn, Queue, SavedView, Status, SystemColumn } from "../api/generated";
import { useRead } from "../api/hooks";
import { deepEqual, useAddress, useChangeAddress, useDebouncedInput } from "../base/navigation";
import { useSession } from "../base/session";
import type { Sort } from "../components/column";
import { PAGE_SIZE, type Paging, useSelection } from "../components/DataTable";
import { isComplete } from "../data/operators";
import { type ColumnPreset, defaultColumns, keyOf } from "./layout";
import { type ListRow, useRows } from "./rows";
import { useExported } from "./useExported";

export const isSet = (value: unknown) =>
  Array.isArray(value) ? value.length > 0 : value !== null && value !== undefined && value !== "";

/** Drops unset keys, so that equal filters compare equal. */
const tidy = (filter: ItemQuery): ItemQuery =>
  Object.fromEntries(Object.entries(filter).filter(([, value]) => isSet(value)));

const tidyColumns = (columns: ListColumn[]) => columns.map((column) => [keyOf(column), column.width ?? 0]);

/** The items that a list's conditions (true) or the sum of a field (its name) could not read. */
export type Unread = true | string;

/** With none of these, a sum passes over deleted items and earlier tries. */
export const sumsOnlyLive = (query: ItemQuery) => !query.status && !query.figure && !query.needs_attention;

const LIVE: Status[] = ["new", "in_progress", "successful", "failed", "abandoned"];

function leftOutOf(query: ItemQuery, unread: Unread): ItemQuery {
  if (unread === true) return { ...query, unread };
  const where: ItemQuery["where"] = [...(query.where ?? []), { field: unread, op: "not_a_number" }];
  return { ...query, where, ...(sumsOnlyLive(query) && { status: LIVE }) };
}

interface Source {
  /** Each kind of list keeps columns of its own. */
  kind: "transactions" | "next" | "review" | "figure";
  preset: ColumnPreset;
  /** The queue whose fields it shows. */
  queue?: Queue;
  /** What the page itself asks for, beside the person's filter. */
  within: ItemQuery;
  /** The order while no other is chosen. */
  newestFirst?: boolean;
  view?: SavedView;
  /** False while what it depends on is still being read. */
  ready?: boolean;
  /** Goes into the address along with a condition or a sort on a field. */
  pin?: Record<string, unknown>;
}

export function useList({ kind, preset, queue, within, newestFirst, view, ready = true, pin }: Source) {
  const change = useChangeAddress();
  const { name, folder } = useSession();

  const [since] = useAddress<number | undefined>("since", undefined);
  // Changes to a view remember the version that they began from, so that saving them undoes nobody's.
  const edit = (parts: Record<string, unknown>, step?: boolean): void =>
    change({ ...parts, since: viewVersion }, step);

  const fieldRead = useRead("field_list", queue ? { queue: queue.name } : null, { costly: true });
  const fieldList = queue && fieldRead.data;
  const [own, setOwn] = useLocalStorage<Record<string, ListColumn[] | undefined>>({
    key: JSON.stringify(["columns", folder, name]),
    defaultValue: {},
    getInitialValueInEffect: false,
  });
  const ownKey = `${kind} ${queue?.id ?? ""}`;
  const [unsaved] = useAddress<ListColumn[] | undefined>("columns", undefined);
  const chosen = view ? (unsaved ?? view.columns) : own[ownKey];
  const usual = defaultColumns(preset, queue, fieldList);
  const columns = chosen?.length ? chosen : usual;
  const setColumns = (columns: ListColumn[] | undefined) =>
    view ? edit({ columns }, false) : setOwn({ ...own, [ownKey]: columns });

  const saved = tidy({ ...view?.filter, queue: null });
  const [addressed] = useAddress<ItemQuery>("filter", saved);
  const committed = kind === "next" ? {} : tidy(addressed);
  const commit = (filter: ItemQuery) =>
    edit({
      filter: deepEqual(filter, saved) ? undefined : filter,
      page: undefined,
      ...(!deepEqual(filter.where, committed.where) && { unread: undefined }),
      ...((filter.where || filter.sort_field) && pin),
    });
  const [filter, setFilter] = useDebouncedInput(committed, commit);
  const { sort: bySystem, sort_field, descending, ...criteria } = committed;
  const by = sort_field ? keyOf({ field: sort_field }) : bySystem;
  const sort: Sort | null = by ? { by, descending: Boolean(descending) } : null;
  const setSort = (sort: Sort | null) => {
    const field = columns.find((column) => keyOf(column) === sort?.by)?.field;
    const order = { sort_field: field, sort: field ? null : (sort?.by as SystemColumn) };
    commit(tidy({ ...filter, ...order, descending: sort?.descending || null }));
  };
  const chosenFilter = tidy({ ...committed, where: committed.where?.filter(isComplete) });
  const matching = tidy({ ...within, descending: (!sort && newestFirst) || null, ...chosenFilter });
  // It is kept apart from the filter, so that no view saves it.
  const [asked] = useAddress<Unread | undefined>("unread", undefined);
  const unread = kind === "next" || (asked === true && !matching.where) ? undefined : asked;
  const query = unread ? leftOutOf(matching, unread) : matching;
  const setUnread = (unread?: Unread) =>
    kind === "next"
      ? change({ ...RESET_LIST_PARAMS, tab: undefined, filter: { status: within.status }, unread })
      : change({ unread, page: undefined, ...pin });

  const [page] = useAddress("page", 1);
  const [size] = useAddress("size", PAGE_SIZE);
  const paging = { page, size };
  const fields = columns.flatMap(({ field }) => field ?? []).sort();
  const read = useRows(
    { filter: query, fields, next_up: kind === "next", paging },
    ready && (!queue || !fieldRead.isPending),
  );
  // A queue's name is left out, since ticks stay through a change of name.
  const scope = { ...query, queue: query.queue && queue?.id };
  const selection = useSelection<ListRow>([scope, paging], (row) => row);
  const unordered = tidy({ ...query, queue: null, sort: null, sort_field: null, descending: null });
  const { exported, setExported } = useExported([scope.queue ?? null, unordered], {
    ...unordered,
    queue: query.queue,
  });
  const savedSplit = view?.split_by ?? null;
  const [split] = useAddress<string | null>("split", savedSplit);
  const setSplit = (split: string | null) => edit({ split: split === savedSplit ? undefined : split });
  const differs =
    view !== undefined &&
    !(
      deepEqual(chosenFilter, saved) &&
      split === savedSplit &&
      (!unsaved || deepEqual(tidyColumns(unsaved), tidyColumns(view.columns)))
    );
  const viewVersion: number | undefined = (differs ? since : undefined) ?? view?.version;

  return {
    queue,
    fieldList,
    fields: fieldList?.fields ?? [],
    declared: fieldList?.declared ?? 0,
    currency: fieldList?.currency ?? undefined,
    columns,
    setColumns,
    arranged: view ? unsaved !== undefined : columns !== usual,
    /** As it is being typed. */
    filter,
    set: (part: ItemQuery) => setFilter(tidy({ ...filter, ...part })),
    chosenFilter,
    query,
    narrowed: Object.keys(criteria).length > 0 || unread !== undefined,
    /** Set while it lists these in place of its matches. */
    unread,
    setUnread,
    sort,
    setSort,
    paging,
    setPaging: (paging: Paging, step = true) =>
      // Rows that are left from another filter say nothing about how many pages there are.
      (step || !read.isPlaceholderData) && change({ ...paging }, step),
    split,
    setSplit,
    read,
    total: read.data?.total ?? 0,
    /** From the first key of a new filter until its rows have come, the total is the last filter's. */
    counting: read.isPlaceholderData || !deepEqual(filter, committed),
    selection,
    exported,
    setExported,
    /** Whether it is no longer what its view has saved. */
    differs,
    /** The version of its view that its changes began from. */
    viewVersion,
  };
}

export type List = ReturnType<typeof useList>;

/** Clears the address parameters that a list uses. */
export const RESET_LIST_PARAMS = Object.fromEntries(
  ["filter", "columns", "page", "size", "since", "split", "sum", "unread", "view"].map((name) => [
    name,
    undefined,
  ]),
);
