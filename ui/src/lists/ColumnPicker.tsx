import { ActionIcon, Button, Checkbox, Group, Popover, Stack, Text } from "@mantine/core";
import { IconArrowDown, IconArrowUp, IconColumns3 } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { ListColumn, SystemColumn } from "../api/generated";
import { RowButton } from "../components/DataTable";
import { fieldNamed } from "../data/fields";
import { SYSTEM_COLUMNS, tableColumn } from "./cells";
import { added, keyOf, moved } from "./layout";
import type { List } from "./useList";

export function ColumnPicker({ list }: { list: List }) {
  return (
    <Popover position="bottom-end" shadow="md" trapFocus returnFocus>
      <Popover.Target>
        <ActionIcon variant="default" size={32} aria-label="Columns" data-tip="Columns">
          <IconColumns3 size={16} />
        </ActionIcon>
      </Popover.Target>
      <Popover.Dropdown>
        <Choices list={list} />
      </Popover.Dropdown>
    </Popover>
  );
}

function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Stack gap={6} w={180} role="group" aria-label={title}>
      <Text fw={600}>{title}</Text>
      <div className="column-choices">{children}</div>
    </Stack>
  );
}

function Choices({ list: { columns, setColumns, fields, arranged, queue } }: { list: List }) {
  const title = (column: ListColumn) => tableColumn(column, fields).title;
  const tick = (column: ListColumn) => {
    const shown = columns.find(({ field, system }) =>
      field ? (fieldNamed(fields, field)?.name ?? field) === column.field : system === column.system,
    );
    return (
      <Checkbox
        key={keyOf(column)}
        size="xs"
        label={title(column)}
        checked={shown !== undefined}
        disabled={shown && columns.length === 1}
        onChange={() =>
          setColumns(shown ? columns.filter((other) => other !== shown) : added(columns, column))
        }
      />
    );
  };
  const gone = columns.filter(({ field }) => field && !fieldNamed(fields, field));
  const step = (column: ListColumn, neighbour?: ListColumn) => () =>
    neighbour && setColumns(moved(columns, keyOf(column), keyOf(neighbour)));
  return (
    <Stack gap="xs">
      <Group align="flex-start" gap="md" wrap="nowrap">
        <Part title="Fields">
          {[...fields.map(({ name }) => ({ field: name })), ...gone].map(tick)}
          {fields.length === 0 && (
            <Text c="dimmed">{queue ? "There are none yet." : "Choose a queue to see its fields."}</Text>
          )}
        </Part>
        <Part title="Worktray's columns">
          {Object.keys(SYSTEM_COLUMNS).map((system) => tick({ system: system as SystemColumn }))}
        </Part>
        <Part title="Order">
          {columns.map((column, index) => (
            <Group key={keyOf(column)} gap={0} wrap="nowrap" my={-4}>
              <Text size="xs" truncate flex={1}>
                {title(column)}
              </Text>
              <RowButton
                of={title(column)}
                label="Move earlier"
                icon={IconArrowUp}
                run={step(column, columns[index - 1])}
              />
              <RowButton
                of={title(column)}
                label="Move later"
                icon={IconArrowDown}
                run={step(column, columns[index + 1])}
              />
            </Group>
          ))}
        </Part>
      </Group>
      <Group justify="space-between">
        <Text size="xs" c="dimmed">
          In the list, drag a heading to move it, or its edge to resize it.
        </Text>
        <Button variant="subtle" size="compact-sm" disabled={!arranged} onClick={() => setColumns(undefined)}>
          Reset columns
        </Button>
      </Group>
    </Stack>
  );
}
