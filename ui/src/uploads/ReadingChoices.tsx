import { Alert, Button, Group, NativeSelect, Text } from "@mantine/core";
import { IconHelp } from "@tabler/icons-react";
import type { Picker } from "../api/backend";
import type { DateOrder, DecimalMark, Preview, Question, Separator, UploadOptions } from "../api/generated";
import { Choice } from "../components/inputs";

export const SHEET_PICKER: Picker = {
  title: "Choose a spreadsheet",
  kind: "Spreadsheets",
  extensions: ["csv", "tsv", "txt", "xlsx", "xlsm", "xls", "ods", "json", "jsonl", "ndjson"],
};

export const SEPARATORS: Record<Separator, string> = {
  comma: "Comma",
  semicolon: "Semicolon",
  tab: "Tab",
  bar: "Bar",
};
export const DATE_ORDERS: Record<DateOrder, string> = {
  day_first: "Day first (25/03)",
  month_first: "Month first (03/25)",
};
export const DECIMAL_MARKS: Record<DecimalMark, string> = {
  point: "Point (1,234.50)",
  comma: "Comma (1.234,50)",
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

export interface Choosing {
  options: UploadOptions;
  onChange: (options: UploadOptions) => void;
}

/** Choices about columns belong to the table that they were made for. */
function forAnotherTable(
  { sheet, encoding, separator }: UploadOptions,
  change: UploadOptions,
): UploadOptions {
  return { sheet, encoding, separator, ...change };
}

export function QuestionBox({
  question: { topic, column, message, sheets },
  options,
  onChange,
  headerRow,
}: Choosing & { question: Question; headerRow?: number }) {
  const forColumn = (choice: "date_order" | "decimal_mark", labels: Record<string, string>) =>
    Object.entries(labels).map(([value, label]): [string, UploadOptions] => [
      label,
      { [choice]: { ...options[choice], [column ?? ""]: value } },
    ]);
  const answers: Record<Question["topic"], [string, UploadOptions][]> = {
    sheet: sheets.map((sheet) => [sheet, { sheet }]),
    encoding: [],
    header_row: [
      ["It is the header", { header_row: headerRow }],
      ["There is no header", { header_row: 0 }],
    ],
    date_order: forColumn("date_order", DATE_ORDERS),
    decimal_mark: forColumn("decimal_mark", DECIMAL_MARKS),
  };
  return (
    <Alert color="orange" icon={<IconHelp size={18} />} p="xs">
      <Text className="user-text">{message}</Text>
      <Group gap="xs" mt={6}>
        {answers[topic].map(([label, answer]) => (
          <Button key={label} variant="default" onClick={() => onChange({ ...options, ...answer })}>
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
}: Choosing & { preview: Preview }) {
  const change = (change: UploadOptions) => onChange(forAnotherTable(options, change));
  const lines = Array.from(
    { length: Math.max(HEADER_LINES_OFFERED, layout.header_row) },
    (_, index) => index + 1,
  );
  return (
    <Group gap="xs" align="flex-end">
      {layout.sheet !== null && (
        <NativeSelect
          label="Sheet"
          miw={160}
          data={sheets}
          value={layout.sheet}
          onChange={(event) => change({ sheet: event.target.value })}
        />
      )}
      {kind !== "json" && (
        <NativeSelect
          label="Header row"
          data={[
            { value: "0", label: "None" },
            ...lines.map((line) => ({ value: String(line), label: `Line ${line}` })),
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
          label="Encoding"
          labels={{ [layout.encoding]: layout.encoding, ...ENCODINGS }}
          value={layout.encoding}
          onChange={(encoding) => change({ encoding })}
        />
      )}
      {layout.title_lines.length > 0 && (
        <Text c="dimmed" pb={6}>
          Left out above the header: line {layout.title_lines.join(", ")}.
        </Text>
      )}
    </Group>
  );
}
