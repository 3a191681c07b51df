import { Button, Text } from "@mantine/core";
import { IconFileSpreadsheet } from "@tabler/icons-react";
import { useEffect, useEffectEvent, useState } from "react";
import { onFileDrag, pickFile } from "../api/backend";
import type { PickedFile, Queue, Uploaded } from "../api/generated";
import { Dialog, useCovered, useOnTop, useOpen } from "../components/dialogs";
import { Empty } from "../components/feedback";
import { WithQueue } from "../components/queueById";
import { whyNoAdds } from "../data/controls";
import { discardRows, keepRows, type Source, usePastedRows } from "./paste";
import { SHEET_PICKER } from "./ReadingChoices";
import { Review } from "./Review";
import { UploadOutcome } from "./UploadOutcome";

/** Lets a file that is dropped on a queue's page, or rows that are pasted there, start an upload. */
export function UploadOnDrop({ queue }: { queue: Queue }) {
  const open = useOpen();
  const covered = useCovered();
  const start = (source: Source) =>
    open(<WithQueue id={queue.id} dialog={(queue) => <UploadDialog queue={queue} source={source} />} />);
  const onDrop = useEffectEvent((file: PickedFile) => start({ file }));
  useEffect(() => (covered ? undefined : onFileDrag(() => {}, onDrop)), [covered]);
  usePastedRows(!covered, start);
  return null;
}

const PASTE_KEYS = navigator.userAgent.includes("Mac") ? "⌘V" : "Ctrl+V";

interface Props {
  queue: Queue;
  source?: Source;
  layout?: string | null;
}

/** With `source`, it opens on the preview of that file, read with `layout`. */
export function UploadDialog({ queue, source, layout }: Props) {
  // Counted, so that choosing the same file after fixing it reads it afresh.
  const [chosen, setChosen] = useState(source ? { ...source, count: 0 } : null);
  const [over, setOver] = useState(false);
  const [pastedOther, setPastedOther] = useState(false);
  const [uploading, setUploading] = useState(false);
  const [uploaded, setUploaded] = useState<Uploaded | null>(null);
  const accepting = !uploading && !uploaded;

  const choose = (source: Source) => setChosen((last) => ({ ...source, count: (last?.count ?? 0) + 1 }));
  const onDrop = useEffectEvent((file: PickedFile) => choose({ file }));
  useEffect(() => (accepting ? onFileDrag(setOver, onDrop) : undefined), [accepting]);
  usePastedRows(useOnTop() && accepting && queue.takes_adds, choose, () => setPastedOther(true));
  const kept = chosen?.pasted && !uploaded ? chosen.file : null;
  useEffect(() => (kept ? () => discardRows(kept) : undefined), [kept]);

  const pick = async () => {
    const file = await pickFile(SHEET_PICKER);
    if (file) choose({ file });
  };
  // The count stays, and with it the answers.
  const renew = async () => {
    const file = chosen?.pasted ? (await keepRows(chosen.pasted))?.file : await pickFile(SHEET_PICKER);
    if (file) setChosen((last) => (last && last === chosen ? { ...last, file } : last));
  };

  // A file can be dropped on any queue's page.
  if (accepting && !queue.takes_adds)
    return (
      <Dialog title={`Nothing can be uploaded to ${queue.name}`}>
        <Text className="user-text">{whyNoAdds(queue)}</Text>
      </Dialog>
    );
  return (
    <Dialog
      title={`Upload Items to ${queue.name}`}
      size={!chosen ? 620 : uploaded || uploading ? 780 : 1080}
      locked={uploading}
    >
      {uploaded ? (
        <UploadOutcome uploaded={uploaded} />
      ) : chosen ? (
        <Review
          key={chosen.count}
          queue={queue}
          source={chosen}
          layout={chosen.count === 0 ? layout : null}
          onPick={pick}
          onRenew={renew}
          onBusy={setUploading}
          onDone={setUploaded}
        />
      ) : (
        <div className="drop-zone" data-over={over || undefined}>
          <Empty
            icon={IconFileSpreadsheet}
            title="Drop a spreadsheet here, or paste rows"
            about={`CSV, Excel, OpenDocument or JSON. Or copy rows with their header in Excel, and press ${PASTE_KEYS}. The columns Reference, Priority, Deadline and Postpone set those fields, and the rest become each item's data. You see a preview first.`}
          >
            <Button data-autofocus onClick={pick}>
              Choose file…
            </Button>
          </Empty>
          {pastedOther && (
            <Text role="status" data-tone="warn" ta="center" mt={-36} mb="md">
              There were no rows to paste. Select them in the spreadsheet, and copy them first.
            </Text>
          )}
        </div>
      )}
    </Dialog>
  );
}
