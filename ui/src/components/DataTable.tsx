import { ActionIcon, Button, Checkbox, Group, Menu, NativeSelect, Pagination, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { type Icon, IconChevronDown, IconDots } from "@tabler/icons-react";
import { replaceEqualDeep } from "@tanstack/react-query";
import { memo, type ReactNode, useCallback, useEffect, useLayoutEffect, useState } from "react";
import type { Name } from "../api/backend";
import type { Listed } from "../api/generated";
import { useCan } from "../base/session";
import { counted, itemName, number } from "../base/words";
import type { Column, Sort } from "./column";
import { useCovered } from "./dialogs";
import { type Arrange, fixedTo, Heading } from "./Heading";

type Keyed = { id: number | string };

const NOTHING = { ticked: [], outdated: [] };

/**
 * The ticked rows, as their table shows them now. A tick lasts through refreshes, until its row
 * leaves the table, `scope` (the filter and page) changes, or the row's item gets another version.
 */
export function useSelection<Row extends Keyed>(scope: unknown, itemOf?: (row: Row) => Listed) {
  const key = JSON.stringify(scope);
  const [lastKey, setLastKey] = useState(key);
  const [item] = useState(() => itemOf);
  const [{ ticked, outdated }, setState] = useState<{ ticked: Row[]; outdated: Listed[] }>(NOTHING);
  if (lastKey !== key) {
    setLastKey(key);
    setState(NOTHING);
  }
  const set = useCallback(
    (rows: Row[], on: boolean) =>
      setState((before) => ({
        ...before,
        ticked: [...before.ticked.filter((row) => !containsRow(rows, row)), ...(on ? rows : [])],
      })),
    [],
  );
  const keepTo = useCallback(
    (shown: Row[]) =>
      setState((before) => {
        const isAsTicked = (row: Row) =>
          before.ticked.some((it) => it.id === row.id && item?.(it).version === item?.(row).version);
        const changed = shown.filter((row) => containsRow(before.ticked, row) && !isAsTicked(row));
        const outdated = [...before.outdated, ...(item ? changed.map(item) : [])];
        return replaceEqualDeep(before, { ticked: shown.filter(isAsTicked), outdated });
      }),
    [item],
  );
  // Under a dialog the change may be the person's own action, which ends by clearing the ticks.
  const isCovered = useCovered();
  useEffect(() => {
    if (isCovered || outdated.length === 0) return;
    notifications.show({
      title: `Unticked ${counted(outdated.length, "item")} that changed after you ticked`,
      message: outdated.map(itemName).join(", "),
      color: "orange",
      autoClose: 12_000,
      className: "user-text",
    });
    setState((before) => ({ ...before, outdated: [] }));
  }, [isCovered, outdated]);
  return {
    rows: ticked,
    has: (row: Row) => containsRow(ticked, row),
    set,
    keepTo,
    clear: () => setState(NOTHING),
  };
}

const containsRow = (rows: Keyed[], row: Keyed) => rows.some(({ id }) => id === row.id);

interface Props<Row extends Keyed> {
  label: string;
  rows: Row[];
  columns: Column<Row>[];
  /** Names a row for screen readers. */
  nameOf?: (row: Row) => string;
  selection?: ReturnType<typeof useSelection<Row>>;
  sort?: Sort | null;
  /** A third click on a heading gives null: the usual order again. */
  onSort?: (sort: Sort | null) => void;
  arrange?: Arrange;
  actions?: (row: Row) => ReactNode;
  onOpen?: (row: Row) => void;
  dimmed?: (row: Row) => boolean;
  empty?: ReactNode;
}

export function DataTable<Row extends Keyed>(props: Props<Row>) {
  const { label, rows, columns, nameOf, selection, arrange, actions, onOpen, dimmed, empty } = props;
  // A data field may have the same name as another column.
  const idOf = (column: Column<Row>, index: number) => column.key ?? `${index} ${column.title}`;
  const [resizing, setResizing] = useState<{ id: string; width: number } | null>(null);
  const keyed = columns.map((column, index) => {
    const id = idOf(column, index);
    return { ...column, id, width: resizing?.id === id ? resizing.width : column.width };
  });
  const ticked = rows.filter((row) => selection?.has(row)).length;
  const keepTo = selection?.keepTo;
  const anyTicked = Boolean(selection?.rows.length);
  useLayoutEffect(() => void (anyTicked && keepTo?.(rows)), [anyTicked, keepTo, rows]);
  useLayoutEffect(() => () => keepTo?.([]), [keepTo]);
  return (
    <div className="table-frame">
      <table className="data-table" aria-label={label} data-arranged={arrange && true}>
        <thead>
          <tr>
            {selection && (
              <th className="tick">
                <Checkbox
                  size="xs"
                  aria-label="Select the displayed rows"
                  checked={ticked > 0 && ticked === rows.length}
                  indeterminate={ticked > 0 && ticked < rows.length}
                  onChange={() => (ticked < rows.length ? selection.set(rows, true) : selection.clear())}
                />
              </th>
            )}
            {keyed.map((column) => (
              <Heading
                key={column.id}
                {...{ column, arrange }}
                sort={props.sort}
                onSort={props.onSort}
                onResizing={(width) => setResizing(width === null ? null : { id: column.id, width })}
              />
            ))}
            {arrange && <th className="spare" />}
            {actions && <th className="actions" aria-label="Actions" />}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr
              key={row.id}
              data-selected={selection?.has(row) || undefined}
              data-dimmed={dimmed?.(row) || undefined}
              onDoubleClick={({ target }) => (target as Element).closest("button, input") ?? onOpen?.(row)}
            >
              {selection && (
                <RowCheckbox row={row} name={nameOf?.(row)} ticked={selection.has(row)} set={selection.set} />
              )}
              {keyed.map(({ id, title, cell, tip, numeric, share, width }) => (
                <Cell
                  key={id}
                  {...{ row, title, cell, tip, numeric, share, width }}
                  arranged={Boolean(arrange)}
                />
              ))}
              {arrange && <td className="spare" />}
              {actions && (
                <td className="actions">
                  <div className="row-actions">{actions(row)}</div>
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length === 0 && empty}
    </div>
  );
}

/** Robots refresh a page twice a second. What has not changed in a row is not drawn again. */
const genericMemo = memo as <Component>(component: Component) => Component;

interface RowCheckboxProps<Row> {
  row: Row;
  name?: string;
  ticked: boolean;
  set: (rows: Row[], on: boolean) => void;
}

const RowCheckbox = genericMemo(<Row,>({ row, name, ticked, set }: RowCheckboxProps<Row>) => (
  <td className="tick">
    <Checkbox
      size="xs"
      aria-label={`Select ${name}`}
      checked={ticked}
      onChange={(event) => set([row], event.target.checked)}
    />
  </td>
));

type CellProps<Row> = Column<Row> & { row: Row; arranged: boolean };

const Cell = genericMemo(
  <Row,>({ row, title, cell, tip, numeric, share, width, arranged }: CellProps<Row>) => {
    const content = cell(row);
    const whole = (share || arranged) && typeof content === "string" ? content : undefined;
    return (
      <td
        data-column={title}
        data-numeric={numeric}
        data-cut={share && true}
        data-tip={whole ?? (arranged ? undefined : tip)}
        style={fixedTo(width)}
      >
        {content}
      </td>
    );
  },
);

export interface Command {
  label: string;
  icon: Icon;
  run: () => void;
  danger?: boolean;
  /** It is hidden from roles that may not call this. */
  needs?: Name;
}

export function RowButton({ label, icon: Glyph, run, needs, of }: Command & { of: string }) {
  if (!useCan()(needs)) return null;
  return (
    <ActionIcon aria-label={`${label}: ${of}`} data-tip={label} onClick={run}>
      <Glyph size={16} />
    </ActionIcon>
  );
}

interface MenuProps {
  of: string;
  commands: (Command | false)[];
  large?: boolean;
  /** Makes it a button with these words. */
  label?: string;
  /** Told when it opens and closes. */
  onChange?: (opened: boolean) => void;
}

export function MoreMenu({ of, commands, large, label, onChange }: MenuProps) {
  const can = useCan();
  const offered = commands.filter((command): command is Command => command !== false && can(command.needs));
  if (offered.length === 0) return null;
  return (
    <Menu position="bottom-end" shadow="md" returnFocus={false} onChange={onChange}>
      <Menu.Target>
        {label ? (
          <Button flex="none" variant="default" rightSection={<IconChevronDown size={14} />}>
            {label}
          </Button>
        ) : (
          <ActionIcon aria-label={`More actions: ${of}`} {...(large && { variant: "default", size: 32 })}>
            <IconDots size={16} />
          </ActionIcon>
        )}
      </Menu.Target>
      <Menu.Dropdown>
        {offered.map(({ label, icon: Glyph, run, danger }) => (
          <Menu.Item
            key={label}
            c={danger ? "var(--bad)" : undefined}
            leftSection={<Glyph size={15} />}
            onClick={run}
          >
            {label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

export const PAGE_SIZE = 25;

export interface Paging {
  page: number;
  size: number;
}

export function Pager({
  total,
  paging: { page, size },
  onChange,
}: {
  total: number;
  paging: Paging;
  /** Only what the person does is a `step` that Back undoes. */
  onChange: (paging: Paging, step?: boolean) => void;
}) {
  const pages = Math.max(1, Math.ceil(total / size));
  // Work can empty the page that is being looked at.
  if (page > pages) queueMicrotask(() => onChange({ page: pages, size }, false));
  if (total === 0) return null;
  return (
    <Group justify="space-between" flex="none">
      <Text c="dimmed" role="status">
        {`${number((page - 1) * size + 1)}–${number(Math.min(page * size, total))} of ${number(total)}`}
      </Text>
      <Group gap="sm">
        <Pagination
          size="sm"
          hideWithOnePage
          total={pages}
          value={page}
          onChange={(page) => onChange({ page, size })}
          getControlProps={(control) => ({ "aria-label": `${control} page` })}
        />
        <NativeSelect
          aria-label="Page size"
          data={[10, 25, 50, 100].map((rows) => ({ value: String(rows), label: `${rows} per page` }))}
          value={size}
          onChange={(event) => onChange({ page: 1, size: Number(event.target.value) })}
        />
      </Group>
    </Group>
  );
}
