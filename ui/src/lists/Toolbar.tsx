import { Button } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { number } from "../base/words";
import { useOpen } from "../components/dialogs";
import { BulkButtons, MatchingMenu } from "../transactions/BulkButtons";
import { ColumnPicker } from "./ColumnPicker";
import { ExportDialog } from "./ExportDialog";
import type { List } from "./useList";

interface Props {
  list: List;
  /** Offers actions on all that match. */
  offerAll: boolean;
  inView?: boolean;
  verb?: string;
  /** The filters. What can be done to ticked rows takes their place, so that the rows stay where they are. */
  children: ReactNode;
}

export function Toolbar({ list, offerAll, inView, verb, children }: Props) {
  const open = useOpen();
  const { selection, total, query } = list;
  // Until the rows have come, their count is the last filter's.
  const counting = list.read.isPlaceholderData;
  return (
    <div className="toolbar">
      {selection.rows.length > 0 ? (
        <>
          <BulkButtons items={selection.rows} onDone={selection.clear} verb={verb} />
          <Button variant="subtle" onClick={selection.clear}>
            Untick
          </Button>
        </>
      ) : (
        <>
          {children}
          <div style={{ flex: 1 }} />
          {offerAll && total > 0 && (
            <MatchingMenu filter={query} of="all that match" label={`All ${number(total)}`} verb={verb} />
          )}
          <ColumnPicker list={list} />
          <Button
            variant="default"
            className="sheds-words"
            aria-label="Export"
            data-tip="Export"
            leftSection={<IconDownload size={15} />}
            disabled={total === 0 || counting}
            onClick={() => open(<ExportDialog list={list} asShown={inView || list.arranged} />)}
          >
            Export
          </Button>
        </>
      )}
    </div>
  );
}
