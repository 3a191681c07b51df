import { Alert, Button, Group, Text } from "@mantine/core";
import { IconHelp } from "@tabler/icons-react";
import type { ColumnRole, Question, UploadOptions } from "../api/generated";
import { DATE_ORDERS, DECIMAL_MARKS } from "../base/words";
import { Choice } from "../components/inputs";
import { forAnotherTable, type UploadOptionsProps, withRename, withRole } from "./options";
import { DATE_CELLS, ENCODINGS } from "./ReadingChoices";

type Answer = [label: string, options: UploadOptions, variant?: "filled" | "subtle"];

export const roleButtonLabel = (column: string, role: ColumnRole) =>
  role === "leave_out"
    ? `Leave ${column} out`
    : `Use ${column} as ${role === "data" ? "data" : `the ${role}`}`;

/** For a role that no column has, or a layout's column that the file lacks. */
function columnAnswers({ topic, column, columns, role }: Question, options: UploadOptions): Answer[] {
  const lacked = topic === "layout" ? column : null;
  const chosen = columns.flatMap((label, place): Answer[] => {
    if (role)
      return [[roleButtonLabel(label, role), withRole(options, label, role), place ? undefined : "filled"]];
    return lacked === null ? [] : [[`It is now ${label}`, withRename(options, label, lacked)]];
  });
  return lacked === null
    ? chosen
    : [...chosen, ["The file does not have it", withRole(options, lacked, "leave_out")]];
}

function answersTo(question: Question, options: UploadOptions): Answer[] {
  const { topic, column, sheets, lines, orders } = question;
  const forColumn = (choice: "date_order" | "date_cells" | "decimal_mark", labels: [string, string][]) =>
    labels.map(
      ([value, label]): Answer => [
        label,
        { ...options, [choice]: { ...options[choice], [column ?? "*"]: value } },
      ],
    );
  switch (topic) {
    case "layout": {
      const others = columnAnswers(question, options);
      const variant = others.length > 0 ? "subtle" : undefined;
      return [...others, ["Read it without the layout", { ...options, layout: null }, variant]];
    }
    case "roles":
      return columnAnswers(question, options);
    case "sheet":
      return sheets.map((sheet) => [sheet, forAnotherTable(options, { sheet })]);
    case "encoding":
      return options.layout && !options.encoding ? [["It is UTF-8", { ...options, encoding: "UTF-8" }]] : [];
    case "header_row":
      return [
        ...lines.map(
          (line): Answer => [`Line ${line} is the header`, forAnotherTable(options, { header_row: line })],
        ),
        ["There is no header", forAnotherTable(options, { header_row: 0 })],
      ];
    case "date_order":
      return forColumn(
        topic,
        orders.map((order) => [order, DATE_ORDERS[order]]),
      );
    case "date_cells":
      return forColumn(topic, Object.entries(DATE_CELLS));
    case "decimal_mark":
      return forColumn(topic, Object.entries(DECIMAL_MARKS));
    case "doubtful_rows":
      return [
        ["Leave out", { ...options, doubtful_rows: "leave_out" }],
        ["Add as items", { ...options, doubtful_rows: "add" }],
      ];
    default:
      return [];
  }
}

export function QuestionBox({ question, options, onChange }: UploadOptionsProps & { question: Question }) {
  return (
    <Alert color="orange" icon={<IconHelp size={18} />} p="xs">
      <Text className="user-text">{question.message}</Text>
      <Group gap="xs" mt={6}>
        {answersTo(question, options).map(([label, answer, variant = "default"]) => (
          <Button key={label} variant={variant} onClick={() => onChange(answer)}>
            {label}
          </Button>
        ))}
        {question.topic === "encoding" && (
          <>
            <Choice
              aria-label="Saved in"
              labels={ENCODINGS}
              value={options.encoding ?? "UTF-8"}
              onChange={(encoding) => onChange({ ...options, encoding })}
            />
            <Text c="dimmed">Excel's plain CSV is usually Western European (Windows).</Text>
          </>
        )}
      </Group>
    </Alert>
  );
}
