import { Button, Radio, SimpleGrid, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { call } from "../api/backend";
import type { DecimalMark, ExportFormat, ItemQuery, Separator } from "../api/generated";
import { DECIMAL_MARK } from "../base/numbers";
import { counted, SEPARATORS } from "../base/words";
import { Dialog, Footer, FormDialog, useClose, useOpen } from "../components/dialogs";
import { Notice } from "../components/feedback";
import { Choice } from "../components/inputs";
import { fetchQueueName } from "../components/queueById";
import { useSaveFile } from "../components/SaveFile";
import { namesOf, referencesOf, someOf, type Target } from "../transactions/actions";
import { matching, recounted } from "../transactions/MatchingMenu";
import { tableColumn } from "./cells";
import { versionsNow } from "./useExported";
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

/** Those that still match, in the version that was seen. */
async function unchanged(seen: Target, filter: ItemQuery): Promise<Target> {
  const now = await versionsNow(filter, seen);
  return { ...seen, ...someOf(seen, (id, version) => now.get(id) === version) };
}

interface Props {
  list: List;
  /** Where the list offers All: the items to export, which All then keeps to. */
  target?: Target;
  /** Starts it on the list's own columns. */
  asShown: boolean;
}

export function ExportDialog({ list, target, asShown }: Props) {
  const { queue, query, columns, fields } = list;
  const open = useOpen();
  const total = target?.ids.length ?? list.total;
  const saveFile = useSaveFile();
  const [format, setFormat] = useState<ExportFormat>("xlsx");
  const [dialect, setDialect] = useState(dialectOf(DECIMAL_MARK === "," ? "semicolon" : "comma"));
  const [which, setWhich] = useState(asShown ? "shown" : "all");
  /** `choose` gives the items just before they are written. */
  const save = (choose?: (filter: ItemQuery) => Target | Promise<Target>): Promise<void> =>
    saveFile("Export transactions", `${queue?.name ?? "Items"}.${format}`, async (file, options) => {
      const filter = queue && query.queue ? { ...query, queue: await fetchQueueName(queue.id) } : query;
      const request = {
        format,
        ...(format === "csv" && dialect),
        file,
        columns: which === "shown" ? columns : undefined,
      };
      if (!choose) return call("export", { ...request, filter }, options);
      const seen = await choose(filter);
      let kept = await unchanged(seen, filter);
      const { rows } = await call("export", { ...request, filter: { ...filter, ids: kept.ids } }, options);
      // Some left the filter at the last moment.
      if (rows !== kept.ids.length) kept = await unchanged(kept, filter);
      list.setExported(kept);
      if (rows === seen.ids.length) return;
      const written = new Set(kept.ids);
      const ids = seen.ids.filter((id) => !written.has(id));
      const references = await referencesOf(ids);
      const names = namesOf(ids.map((id) => ({ id, reference: references.get(id) ?? null })));
      open(<LeftOut rows={rows} of={seen.ids.length} names={names} onAgain={() => save(matching)} />);
    });
  return (
    <FormDialog
      title={`Export ${counted(total, "transaction")}`}
      confirm="Export…"
      onSubmit={() => save(target && (() => target))}
    >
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

function LeftOut({
  rows,
  of,
  names,
  onAgain,
}: {
  rows: number;
  of: number;
  names: string;
  onAgain: () => void;
}) {
  const close = useClose();
  return (
    <Dialog title={`The file leaves out ${counted(of - rows, "item")}`}>
      <Stack gap="sm">
        <Text>It has {counted(rows, "row")}. These changed or left the list after you chose Export:</Text>
        <Text fw={600} className="user-text">
          {names}
        </Text>
      </Stack>
      <Footer>
        <Button
          variant="default"
          onClick={() => {
            close();
            onAgain();
          }}
        >
          Export the list as it is now…
        </Button>
        <Button data-autofocus onClick={close}>
          Keep this file
        </Button>
      </Footer>
    </Dialog>
  );
}
