import { Group, NativeSelect, Text } from "@mantine/core";
import { IconBookmark } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { Picker } from "../api/backend";
import type { DateCells, Layout, Preview, Topic, UploadOptions } from "../api/generated";
import { SEPARATORS } from "../base/words";
import { Choice } from "../components/inputs";
import { forAnotherTable, type UploadOptionsProps } from "./options";

export const SHEET_PICKER: Picker = {
  title: "Choose a spreadsheet",
  kind: "Spreadsheets",
  extensions: ["csv", "tsv", "txt", "xlsx", "xlsm", "xlsb", "xls", "ods", "json", "jsonl", "ndjson"],
};
export const DATE_CELLS: Record<DateCells, string> = {
  as_shown: "Date cells are right",
  swapped: "Swap day and month back",
};

export const ENCODINGS: Record<string, string> = {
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

interface Props extends UploadOptionsProps {
  preview: Pick<Preview, "kind" | "sheets" | "layout">;
  /** Pasted rows have no encoding to choose. */
  pasted?: boolean;
  /** Further choices, which come first. */
  children?: ReactNode;
}

export function ReadingChoices({
  preview: { kind, sheets, layout },
  pasted,
  children,
  options,
  onChange,
}: Props) {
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
      {children}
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
      {layout.encoding && !pasted && (
        <Choice
          {...labelled("Encoding", "encoding")}
          labels={{ [layout.encoding]: layout.encoding, ...ENCODINGS }}
          value={options.encoding ?? layout.encoding}
          onChange={(encoding) => onChange({ ...options, encoding })}
        />
      )}
    </Group>
  );
}
