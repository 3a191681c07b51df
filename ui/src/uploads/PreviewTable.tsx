import { Autocomplete, Group, Stack, Text } from "@mantine/core";
import { IconPencil } from "@tabler/icons-react";
import { useState } from "react";
import type {
  Column,
  ColumnRole,
  Layout,
  Preview,
  PreviewedItem,
  Topic,
  UploadOptions,
} from "../api/generated";
import { isJsonNumber, membersOf, plain } from "../api/json";
import { decimalsAmong } from "../base/numbers";
import { DATE_ORDERS, DECIMAL_MARKS, FIELD_KIND, PRIORITY, STATUS } from "../base/words";
import { Amount } from "../components/Amount";
import { RowButton } from "../components/DataTable";
import { FormDialog, useOpen } from "../components/dialogs";
import { Choice } from "../components/inputs";
import { exactTime } from "../components/Time";
import { useRowCorrection } from "./Corrections";
import { labelOf, type UploadOptionsProps, withRename } from "./options";
import { DATE_CELLS, InheritedMark } from "./ReadingChoices";

type Role = Exclude<ColumnRole, "record"> | "part";

const ROLES: Record<Role, string> = {
  data: "Data",
  reference: "Reference",
  part: "Add to reference",
  priority: "Priority",
  deadline: "Deadline",
  postpone: "Postpone",
  leave_out: "Leave out",
};

const ROWS_SHOWN = 5;

const without = (labels: Record<string, string>, unwanted: string) =>
  Object.fromEntries(Object.entries(labels).filter(([value]) => value !== unwanted));

const rawOf = ({ item }: Pick<PreviewedItem, "item">, name: string) =>
  membersOf(item.data).find((member) => member.name === name)?.raw ?? "";

/** A column of whole numbers may hold codes, which are not grouped. */
function decimalsIn({ first_items, sums }: Preview, { name, kind, decimal_mark }: Column) {
  // Without decimals, 12.500 would look the same whichever mark is chosen.
  if (kind === "number" && decimal_mark) return 2;
  const totals = sums.filter(({ column }) => column === name).map(({ sum }) => sum);
  if (kind !== "number" && decimalsAmong(totals) === 0) return undefined;
  return decimalsAmong([...totals, ...first_items.map((row) => rawOf(row, name)).filter(isJsonNumber)]);
}

function stored({ item, status }: PreviewedItem, { role, name }: Column, joined: boolean): string | null {
  switch (role === "reference" && joined ? "data" : role) {
    case "data":
      return plain(rawOf({ item }, name));
    case "reference":
      return item.reference;
    case "priority":
      return PRIORITY[item.priority];
    case "deadline":
      return item.deadline && exactTime(item.deadline);
    case "postpone":
      return item.postpone && exactTime(item.postpone);
    case "record":
      return name.toLowerCase() === "status" ? STATUS[status] : item.data.$json;
    case "leave_out":
      return null;
  }
}

const roleOf = (column: Column, { roles = {} }: UploadOptions) =>
  Object.entries(roles).find(([label]) => label === labelOf(column))?.[1] ?? column.role;

/** The roles after one column is given another. A reference's parts keep their order. */
function reassigned({ columns, reference }: Layout, options: UploadOptions, label: string, role: Role) {
  const roles = new Map(Object.entries(options.roles ?? {}));
  // An open question may have stopped the reading before the chosen roles were given out.
  const chosenParts = [...roles.keys()].filter((part) => roles.get(part) === "reference");
  const others = (reference.length > 0 ? reference : chosenParts).filter((part) => part !== label);
  const parts = role === "part" ? [...others, label] : role === "reference" ? [label] : others;
  // Only one column can be the priority, and so on: the one that was becomes data.
  const exclusive = role !== "data" && role !== "leave_out";
  for (const column of columns)
    if (exclusive && roleOf(column, options) === role) roles.set(labelOf(column), "data");
  if (role !== "part") roles.set(label, role);
  for (const part of parts) roles.delete(part);
  for (const part of parts) roles.set(part, "reference");
  return { ...options, roles: Object.fromEntries(roles) };
}

/** The first rows as they will be stored, under what each column becomes. */
export function PreviewTable({ preview, ...optionsProps }: UploadOptionsProps & { preview: Preview }) {
  const { layout, first_items } = preview;
  const correct = useRowCorrection(preview, optionsProps);
  const isShown = ({ role, name }: Column) =>
    !layout.orchestrator ||
    (role === "record" ? /^(status|specific data)$/i.test(name) : role !== "leave_out");
  const columns = layout.columns.filter(isShown);
  const joined = layout.reference.length > 1;
  // A question is easier to answer with the rows in sight, as the file has them.
  const unread = preview.questions.length > 0 ? preview.cells : [];
  return (
    <div className="table-frame">
      <table className="data-table" aria-label="First rows">
        <thead>
          <tr>
            <th scope="col" style={{ width: 44, verticalAlign: "top", paddingTop: 11 }}>
              Line
            </th>
            {joined && (
              <th scope="col" style={{ verticalAlign: "top", paddingTop: 11 }}>
                Reference
              </th>
            )}
            {columns.map((column) => (
              <th key={column.index} scope="col" style={{ verticalAlign: "top" }}>
                <Heading preview={preview} column={column} {...optionsProps} />
              </th>
            ))}
            <th className="actions" aria-label="Actions" />
          </tr>
        </thead>
        <tbody>
          {unread.slice(0, ROWS_SHOWN).map(({ line, cells }) => (
            <tr key={line} data-tone="quiet">
              <td>{line}</td>
              {joined && <td />}
              {columns.map((column) => (
                <td key={column.index}>
                  <Text inherit truncate maw={220}>
                    {cells[layout.columns.indexOf(column)]}
                  </Text>
                </td>
              ))}
              <td />
            </tr>
          ))}
          {first_items.slice(0, ROWS_SHOWN).map((row) => (
            <tr key={row.line}>
              <td data-tone="quiet">{row.line}</td>
              {joined && <td data-column="Reference">{row.item.reference}</td>}
              {columns.map((column) => {
                const text = stored(row, column, joined);
                const numeric = column.role === "data" && isJsonNumber(rawOf(row, column.name));
                return (
                  <td key={column.index} data-column={column.name} data-numeric={numeric || undefined}>
                    {numeric ? (
                      <Amount stored={text ?? ""} decimals={decimalsIn(preview, column)} />
                    ) : (
                      <Text inherit truncate maw={220} data-tip={text}>
                        {text}
                      </Text>
                    )}
                  </td>
                );
              })}
              <td className="actions">
                <div className="row-actions">
                  <RowButton
                    of={`line ${row.line}`}
                    label="Correct"
                    icon={IconPencil}
                    run={() => correct(row.line)}
                  />
                </div>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Heading({
  preview,
  column,
  options,
  onChange,
}: UploadOptionsProps & { preview: Preview; column: Column }) {
  const open = useOpen();
  const { layout } = preview;
  const { name, kind, renamed_from, date_order, date_cells, decimal_mark } = column;
  const label = labelOf(column);
  const marked = (topic: Topic) => ({
    size: "xs" as const,
    leftSection: layout.taken_over.some((answer) => answer.topic === topic && answer.column === label) && (
      <InheritedMark layout={layout} topic={topic} column={label} />
    ),
    leftSectionPointerEvents: "all" as const,
  });
  const answer = (topic: "date_order" | "date_cells" | "decimal_mark") => (value: string) =>
    onChange({ ...options, [topic]: { ...options[topic], [label]: value } });
  const place = layout.reference.indexOf(label);
  const joined =
    layout.reference.length > 1 && place >= 0 ? { reference: `Reference, part ${place + 1}` } : {};
  return (
    <Stack gap={4} py={2} miw={128} maw={220} fw={400}>
      <Group gap={2} wrap="nowrap" h={22}>
        <InheritedMark layout={layout} topic="renames" column={label} />
        <Text size="xs" fw={600} c="var(--mantine-color-text)" truncate>
          {renamed_from !== null && `${renamed_from} → `}
          {name}{" "}
          {kind && (
            <Text span size="xs" fw={400} c="dimmed">
              {FIELD_KIND[kind].toLowerCase()}
            </Text>
          )}
        </Text>
        {!layout.orchestrator && (
          <RowButton
            of={label}
            label="Store as"
            icon={IconPencil}
            run={() =>
              open(<Rename preview={preview} column={column} options={options} onChange={onChange} />)
            }
          />
        )}
      </Group>
      {!layout.orchestrator && (
        <Choice<string>
          {...marked("roles")}
          aria-label={`${label} becomes`}
          labels={{ ...ROLES, ...joined }}
          value={roleOf(column, options)}
          onChange={(role) => onChange(reassigned(layout, options, label, role as Role))}
        />
      )}
      {date_order && (
        <Choice<string>
          {...marked("date_order")}
          miw={170}
          aria-label={`Dates in ${label}`}
          labels={date_order === "year_first" ? DATE_ORDERS : without(DATE_ORDERS, "year_first")}
          value={date_order}
          onChange={answer("date_order")}
        />
      )}
      {date_cells && (
        <Choice
          size="xs"
          miw={170}
          aria-label={`Date cells in ${label}`}
          labels={DATE_CELLS}
          value={date_cells}
          onChange={answer("date_cells")}
        />
      )}
      {decimal_mark && (kind === "number" || kind === "integer") && (
        <Choice
          {...marked("decimal_mark")}
          miw={170}
          aria-label={`Decimals in ${label}`}
          labels={DECIMAL_MARKS}
          value={decimal_mark}
          onChange={answer("decimal_mark")}
        />
      )}
    </Stack>
  );
}

function Rename({
  preview,
  column,
  options,
  onChange,
}: UploadOptionsProps & { preview: Preview; column: Column }) {
  const label = labelOf(column);
  const [name, setName] = useState(column.renamed_from === null ? "" : column.name);
  const free = preview.fields.filter(
    (field) => !preview.layout.columns.some((other) => other.name === field),
  );
  const rename = async () => onChange(withRename(options, label, name.trim() || label));
  return (
    <FormDialog title={`Store "${label}" as`} confirm="Use this name" onSubmit={rename}>
      <Autocomplete
        data-autofocus
        label="Field"
        description="One of the queue's fields, or any other name."
        placeholder={label}
        data={free}
        value={name}
        onChange={setName}
      />
    </FormDialog>
  );
}
