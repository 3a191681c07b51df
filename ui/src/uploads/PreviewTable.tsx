import { Stack, Text } from "@mantine/core";
import type { Column, ColumnRole, NewItem, Preview, Problem } from "../api/generated";
import { DataTable } from "../components/DataTable";
import { Choice } from "../components/inputs";
import { exactTime } from "../components/Time";
import { FIELD_KIND, number, PRIORITY } from "../components/words";
import { membersOf, plain } from "../data/json";
import { type Choosing, DATE_ORDERS, DECIMAL_MARKS } from "./ReadingChoices";

const ROLES: Record<ColumnRole, string> = {
  data: "Data",
  reference: "Reference",
  priority: "Priority",
  deadline: "Deadline",
  postpone: "Postpone",
  leave_out: "Leave out",
};

const ROWS_SHOWN = 5;

function stored(item: NewItem, { role, name }: Column): string | null {
  switch (role) {
    case "data":
      return plain(membersOf(item.data).find((member) => member.name === name)?.raw ?? "");
    case "reference":
      return item.reference;
    case "priority":
      return PRIORITY[item.priority];
    case "deadline":
    case "postpone":
      return item[role] && exactTime(item[role]);
    case "leave_out":
      return null;
  }
}

/** The first rows as they will be stored, under what each column becomes. */
export function PreviewTable({
  preview: { layout, first_items },
  options,
  onChange,
}: Choosing & { preview: Preview }) {
  const setRole = (column: Column, role: ColumnRole) => {
    // Only one column can be the reference, and so on: the one that was becomes data.
    const exclusive = role !== "data" && role !== "leave_out";
    const displaced = layout.columns
      .filter((other) => exclusive && other.role === role)
      .map((other) => [other.name, "data"]);
    onChange({
      ...options,
      roles: { ...options.roles, ...Object.fromEntries(displaced), [column.name]: role },
    });
  };
  return (
    <div className="table-frame">
      <table className="data-table" aria-label="First rows">
        <thead>
          <tr>
            <th scope="col" style={{ width: 44, verticalAlign: "top", paddingTop: 7 }}>
              Line
            </th>
            {layout.columns.map((column) => {
              const { name, role, kind, date_order, decimal_mark } = column;
              return (
                <th key={name} scope="col" style={{ verticalAlign: "top" }}>
                  <Stack gap={4} py={2} miw={108} maw={200} fw={400}>
                    <Text size="xs" fw={600} c="var(--mantine-color-text)" truncate>
                      {name}{" "}
                      {kind && (
                        <Text span size="xs" fw={400} c="dimmed">
                          {FIELD_KIND[kind].toLowerCase()}
                        </Text>
                      )}
                    </Text>
                    <Choice
                      size="xs"
                      aria-label={`${name} becomes`}
                      labels={ROLES}
                      value={role}
                      onChange={(role) => setRole(column, role)}
                    />
                    {date_order && (
                      <Choice
                        size="xs"
                        miw={150}
                        aria-label={`Dates in ${name}`}
                        labels={DATE_ORDERS}
                        value={date_order}
                        onChange={(order) =>
                          onChange({ ...options, date_order: { ...options.date_order, [name]: order } })
                        }
                      />
                    )}
                    {decimal_mark && (
                      <Choice
                        size="xs"
                        miw={150}
                        aria-label={`Decimals in ${name}`}
                        labels={DECIMAL_MARKS}
                        value={decimal_mark}
                        onChange={(mark) =>
                          onChange({ ...options, decimal_mark: { ...options.decimal_mark, [name]: mark } })
                        }
                      />
                    )}
                  </Stack>
                </th>
              );
            })}
          </tr>
        </thead>
        <tbody>
          {first_items.slice(0, ROWS_SHOWN).map(({ line, item }) => (
            <tr key={line}>
              <td data-tone="quiet">{line}</td>
              {layout.columns.map((column) => (
                <td key={column.name} data-column={column.name}>
                  <Text inherit truncate maw={220} data-tip={stored(item, column)}>
                    {stored(item, column)}
                  </Text>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function ProblemList({ problems, total }: { problems: Problem[]; total: number }) {
  if (problems.length === 0) return null;
  return (
    <Stack gap={4} mah={230}>
      <DataTable
        label="Rejected rows"
        rows={problems.map((problem) => ({ ...problem, id: problem.line }))}
        columns={[
          { title: "Line", cell: ({ line }) => line },
          { title: "Column", share: 18, cell: ({ column }) => column },
          { title: "Cause", share: 80, cell: ({ cause }) => cause },
        ]}
      />
      {total > problems.length && (
        <Text size="xs" c="dimmed">
          …and {number(total - problems.length)} more.
        </Text>
      )}
    </Stack>
  );
}
