import { Button, Text } from "@mantine/core";
import { IconFileSpreadsheet } from "@tabler/icons-react";
import { useEffect, useEffectEvent, useState } from "react";
import { onFileDrag, pickFile } from "../api/backend";
import type { PickedFile, Queue, Uploaded } from "../api/generated";
import { Dialog, useCovered, useOpen } from "../components/dialogs";
import { Empty } from "../components/feedback";
import { WithQueue } from "../components/queueById";
import { whyNoAdds } from "../data/controls";
import { SHEET_PICKER } from "./ReadingChoices";
import { Review } from "./Review";
import { UploadOutcome } from "./UploadOutcome";

/** Lets a file that is dropped on a queue's page start an upload. */
export function UploadOnDrop({ queue }: { queue: Queue }) {
  const open = useOpen();
  const covered = useCovered();
  const onDrop = useEffectEvent((file: PickedFile) => {
    open(<WithQueue id={queue.id} dialog={(queue) => <UploadDialog queue={queue} dropped={file} />} />);
  });
  useEffect(() => (covered ? undefined : onFileDrag(() => {}, onDrop)), [covered]);
  return null;
}

interface Props {
  queue: Queue;
  dropped?: PickedFile;
  layout?: string | null;
}

/** With `dropped`, it opens on the preview of that file, read with `layout`. */
export function UploadDialog({ queue, dropped, layout }: Props) {
  // Counted, so that choosing the same file after fixing it reads it afresh.
  const [chosen, setChosen] = useState(dropped ? { file: dropped, count: 0 } : null);
  const [over, setOver] = useState(false);
  const [uploading, setUploading] = useState(false);
  const [uploaded, setUploaded] = useState<Uploaded | null>(null);
  const accepting = !uploading && !uploaded;

  useEffect(() => {
    if (!accepting) return;
    return onFileDrag(setOver, (file) => setChosen((last) => ({ file, count: (last?.count ?? 0) + 1 })));
  }, [accepting]);
  const pick = async () => {
    const file = await pickFile(SHEET_PICKER);
    if (file) setChosen({ file, count: (chosen?.count ?? 0) + 1 });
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
          file={chosen.file}
          layout={chosen.count === 0 ? layout : null}
          onPick={pick}
          onBusy={setUploading}
          onDone={setUploaded}
        />
      ) : (
        <div className="drop-zone" data-over={over || undefined}>
          <Empty
            icon={IconFileSpreadsheet}
            title="Drop a spreadsheet here"
            about="CSV, Excel, OpenDocument or JSON. The columns Reference, Priority, Deadline and Postpone set those fields, and the rest become each item's data. You see a preview first."
          >
            <Button data-autofocus onClick={pick}>
              Choose file…
            </Button>
          </Empty>
        </div>
      )}
    </Dialog>
  );
}
