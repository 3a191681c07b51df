import { Button } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { Failure, Selection } from "../api/generated";
import { attempt } from "../api/hooks";
import { useOpen } from "../components/dialogs";
import { BulkButtons } from "../transactions/BulkButtons";
import { MatchingMenu, matching } from "../transactions/MatchingMenu";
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

export function AllMenu({ list, verb }: Pick<Props, "list" | "verb">) {
  const { query, total, read, exported } = list;
  return (
    total > 0 && <MatchingMenu filter={query} count={total} rows={read.data?.rows} {...{ exported, verb }} />
  );
}

/** More than can be acted on at once can still be exported. */
function unlessTooMany(failure: Failure): undefined {
  if (failure.code !== "too_large") throw failure;
}

export function Toolbar({ list, offerAll, inView, verb, children }: Props) {
  const open = useOpen();
  const { selection, total, query, counting } = list;
  const startExport = async () => {
    const target = offerAll ? await matching(query, list.read.data?.rows).catch(unlessTooMany) : undefined;
    open(<ExportDialog {...{ list, target }} asShown={inView || list.arranged} />);
  };
  const onDone = (acted: Selection) => {
    selection.clear();
    return list.exported?.target.onDone(acted);
  };
  return (
    <div className="toolbar">
      {selection.rows.length > 0 ? (
        <>
          <BulkButtons items={selection.rows} onDone={onDone} verb={verb} />
          <Button variant="subtle" onClick={selection.clear}>
            Untick
          </Button>
        </>
      ) : (
        <>
          {children}
          <div style={{ flex: 1 }} />
          {offerAll && <AllMenu {...{ list, verb }} />}
          <ColumnPicker list={list} />
          <Button
            variant="default"
            className="sheds-words"
            aria-label="Export"
            data-tip="Export"
            leftSection={<IconDownload size={15} />}
            disabled={total === 0 || counting}
            onClick={() => attempt(startExport)}
          >
            Export
          </Button>
        </>
      )}
    </div>
  );
}
