import { Radio, SimpleGrid, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { call } from "../api/backend";
import type { DecimalMark, ExportFormat, Separator } from "../api/generated";
import { DECIMAL_MARK } from "../base/numbers";
import { counted, SEPARATORS } from "../base/words";
import { FormDialog } from "../components/dialogs";
import { Notice } from "../components/feedback";
import { Choice } from "../components/inputs";
import { fetchQueueName } from "../components/queueById";
import { useSaveFile } from "../components/SaveFile";
import type { Target } from "../transactions/actions";
import { recounted } from "../transactions/MatchingMenu";
import { tableColumn } from "./cells";
import type { List } from "./useList";

const FORMATS: Record<ExportFormat, string> = {
  xlsx: "Excel workbook (xlsx)",
  csv: "CSV",
  jsonl: "JSON Lines",
};

const MARKS: Record<DecimalMark, string> = { point: "Point (1234.50)", comma: "Comma (1234,50)" };

/** A spreadsheet program that splits at semicolons does so because its numbers have a comma. */
const dialectOf = (separator: Separator): { separator: Separator; decimal_mark: DecimalMark } => ({
  separator,
  decimal_mark: separator === "semicolon" ? "comma" : "point",
});

interface Props {
  list: List;
  /** Where the list offers All: the items to export, which All then keeps to. */
  target?: Target;
  /** Starts it on the list's own columns. */
  asShown: boolean;
}

export function ExportDialog({ list, target, asShown }: Props) {
  const { queue, columns, fields } = list;
  const { sort, sort_field, descending } = list.query;
  const query = target
    ? { queue: list.query.queue, ids: target.ids, sort, sort_field, descending }
    : list.query;
  const total = target?.ids.length ?? list.total;
  const saveFile = useSaveFile();
  const [format, setFormat] = useState<ExportFormat>("xlsx");
  const [dialect, setDialect] = useState(dialectOf(DECIMAL_MARK === "," ? "semicolon" : "comma"));
  const [which, setWhich] = useState(asShown ? "shown" : "all");
  const save = () =>
    saveFile("Export transactions", `${queue?.name ?? "Items"}.${format}`, async (file, options) => {
      const filter = queue && query.queue ? { ...query, queue: await fetchQueueName(queue.id) } : query;
      const request = {
        filter,
        format,
        ...(format === "csv" && dialect),
        file,
        columns: which === "shown" ? columns : undefined,
      };
      await call("export", request, options);
      if (target) list.setExported(target);
    });
  return (
    <FormDialog title={`Export ${counted(total, "transaction")}`} confirm="Export…" onSubmit={save}>
      {total !== list.total && <Notice>{recounted(list.total, total)}</Notice>}
      <Text>All that match the filter, in the order of the list.</Text>
      <Choice data-autofocus label="Format" labels={FORMATS} value={format} onChange={setFormat} />
      {format === "csv" && (
        <div>
          <SimpleGrid cols={2} spacing="xs">
            <Choice
              label="Separator"
              labels={SEPARATORS}
              value={dialect.separator}
              onChange={(separator) => setDialect(dialectOf(separator))}
            />
            <Choice
              label="Decimal mark"
              labels={MARKS}
              value={dialect.decimal_mark}
              onChange={(decimal_mark) => setDialect({ ...dialect, decimal_mark })}
            />
          </SimpleGrid>
          <Text size="xs" c="dimmed" mt={6}>
            Semicolons come with a decimal comma, as Excel expects where amounts are written 1.234,50.
          </Text>
        </div>
      )}
      <Radio.Group label="Columns" value={which} onChange={setWhich}>
        <Stack gap={8} mt={6}>
          <Radio
            value="shown"
            label="The columns shown"
            description={columns.map((column) => tableColumn(column, fields).title).join(", ")}
          />
          <Radio value="all" label="All columns" description="Every field, and all of Worktray's columns" />
        </Stack>
      </Radio.Group>
    </FormDialog>
  );
}
