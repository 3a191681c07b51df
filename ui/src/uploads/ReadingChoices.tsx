import { Alert, Button, Group, NativeSelect, Text } from "@mantine/core";
import { IconBookmark, IconHelp } from "@tabler/icons-react";
import type { Picker } from "../api/backend";
import type { Column, DateCells, Layout, Preview, Question, Topic, UploadOptions } from "../api/generated";
import { DATE_ORDERS, DECIMAL_MARKS, SEPARATORS } from "../base/words";
import { Choice } from "../components/inputs";

export const SHEET_PICKER: Picker = {
  title: "Choose a spreadsheet",
  kind: "Spreadsheets",
  extensions: ["csv", "tsv", "txt", "xlsx", "xlsm", "xlsb", "xls", "ods", "json", "jsonl", "ndjson"],
};
export const DATE_CELLS: Record<DateCells, string> = {
  as_shown: "Date cells are right",
  swapped: "Swap day and month back",
};

const ENCODINGS: Record<string, string> = {
  "UTF-8": "UTF-8",
  "windows-1252": "Western European (Windows)",
  "windows-1250": "Central European (Windows)",
  "windows-1251": "Cyrillic (Windows)",
  "windows-1253": "Greek (Windows)",
  "windows-1254": "Turkish (Windows)",
  "windows-1255": "Hebrew (Windows)",
  "windows-1256": "Arabic (Windows)",
  "windows-1257": "Baltic (Windows)",
  macintosh: "Western European (Mac)",
  Shift_JIS: "Japanese (Shift JIS)",
  GBK: "Simplified Chinese (GBK)",
  Big5: "Traditional Chinese (Big5)",
  "EUC-KR": "Korean",
  "UTF-16LE": "UTF-16",
  "UTF-16BE": "UTF-16, big-endian",
};

const HEADER_LINES_OFFERED = 30;

/** What options and questions call a column. */
export const labelOf = (column: Column) => column.renamed_from ?? column.name;

export interface UploadOptionsProps {
  options: UploadOptions;
  onChange: (options: UploadOptions) => void;
}

/** Choices about columns belong to the table that they were made for. */
function forAnotherTable(
  { layout, sheet, encoding, separator }: UploadOptions,
  change: UploadOptions,
): UploadOptions {
  return { layout, sheet, encoding, separator, ...change };
}

/** Marks an answer that comes from a saved layout, or from the upload behind a rejects file. */
export function InheritedMark({
  layout,
  topic,
  column = null,
}: {
  layout: Layout;
  topic: Topic;
  column?: string | null;
}) {
  if (!layout.taken_over.some((answer) => answer.topic === topic && answer.column === column)) return null;
  const tip = layout.saved_as ? `From the layout "${layout.saved_as}"` : `As in upload ${layout.rejects_of}`;
  return (
    <Text
      span
      c="blue"
      className="with-icon"
      role="img"
      aria-label={tip}
      data-tip={tip}
      data-taken-over={topic}
    >
      <IconBookmark size={14} fill="currentColor" />
    </Text>
  );
}

type Answer = [label: string, options: UploadOptions];

export function QuestionBox({
  question: { topic, column, message, sheets, lines, orders },
  options,
  onChange,
}: UploadOptionsProps & { question: Question }) {
  const forColumn = (choice: "date_order" | "date_cells" | "decimal_mark", labels: [string, string][]) =>
    labels.map(
      ([value, label]): Answer => [
        label,
        { ...options, [choice]: { ...options[choice], [column ?? "*"]: value } },
      ],
    );
  const answers: Partial<Record<Topic, Answer[]>> = {
    layout: [["Read it without the layout", { ...options, layout: null }]],
    sheet: sheets.map((sheet) => [sheet, forAnotherTable(options, { sheet })]),
    encoding: options.layout && !options.encoding ? [["It is UTF-8", { ...options, encoding: "UTF-8" }]] : [],
    header_row: [
      ...lines.map(
        (line): Answer => [`Line ${line} is the header`, forAnotherTable(options, { header_row: line })],
      ),
      ["There is no header", forAnotherTable(options, { header_row: 0 })],
    ],
    date_order: forColumn(
      "date_order",
      orders.map((order) => [order, DATE_ORDERS[order]]),
    ),
    date_cells: forColumn("date_cells", Object.entries(DATE_CELLS)),
    decimal_mark: forColumn("decimal_mark", Object.entries(DECIMAL_MARKS)),
    doubtful_rows: [
      ["Leave out", { ...options, doubtful_rows: "leave_out" }],
      ["Add as items", { ...options, doubtful_rows: "add" }],
    ],
  };
  return (
    <Alert color="orange" icon={<IconHelp size={18} />} p="xs">
      <Text className="user-text">{message}</Text>
      <Group gap="xs" mt={6}>
        {answers[topic]?.map(([label, answer]) => (
          <Button key={label} variant="default" onClick={() => onChange(answer)}>
            {label}
          </Button>
        ))}
        {topic === "encoding" && (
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

export function ReadingChoices({
  preview: { kind, sheets, layout },
  options,
  onChange,
}: UploadOptionsProps & { preview: Pick<Preview, "kind" | "sheets" | "layout"> }) {
  const change = (change: UploadOptions) => onChange(forAnotherTable(options, change));
  const labelled = (label: string, topic: Topic) => ({
    label,
    leftSection: layout.taken_over.some((answer) => answer.topic === topic) && (
      <InheritedMark layout={layout} topic={topic} />
    ),
    leftSectionPointerEvents: "all" as const,
  });
  const lines = Array.from(
    { length: Math.max(HEADER_LINES_OFFERED, layout.header_row) },
    (_, index) => index + 1,
  );
  return (
    <Group gap="xs" align="flex-end">
      {layout.sheet !== null && (
        <NativeSelect
          {...labelled("Sheet", "sheet")}
          miw={160}
          data={sheets}
          value={layout.sheet}
          onChange={(event) => change({ sheet: event.target.value })}
        />
      )}
      {kind !== "json" && (
        <NativeSelect
          {...labelled("Header row", "header_row")}
          data={[
            { value: "0", label: "None" },
            ...lines.map((line) => ({
              value: String(line),
              label:
                layout.two_row_header && line === layout.header_row
                  ? `Lines ${line} and ${line + 1}`
                  : `Line ${line}`,
            })),
          ]}
          value={layout.header_row}
          onChange={(event) => change({ header_row: Number(event.target.value) })}
        />
      )}
      {layout.separator && (
        <Choice
          label="Separator"
          labels={SEPARATORS}
          value={layout.separator}
          onChange={(separator) => change({ separator })}
        />
      )}
      {layout.encoding && (
        <Choice
          {...labelled("Encoding", "encoding")}
          labels={{ [layout.encoding]: layout.encoding, ...ENCODINGS }}
          value={layout.encoding}
          onChange={(encoding) => change({ encoding })}
        />
      )}
    </Group>
  );
}
