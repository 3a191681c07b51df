import { Button, Checkbox, Group, Radio, Stack, Text } from "@mantine/core";
import { IconFileSpreadsheet } from "@tabler/icons-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { asFailure, call, onFileDrag, pickFile } from "../api/backend";
import type {
  Earlier,
  Failure,
  Preview,
  Progress,
  Queue,
  Strategy,
  Uploaded,
  UploadOptions,
} from "../api/generated";
import { useAction } from "../api/hooks";
import { Dialog, Footer, useClose, useCovered, useOpen } from "../components/dialogs";
import { Empty, Notice, Problem, ProgressBar } from "../components/Page";
import { exactTime } from "../components/Time";
import { counted, fileName } from "../components/words";
import { PreviewTable, ProblemList } from "./PreviewTable";
import { QuestionBox, ReadingChoices, SHEET_PICKER } from "./ReadingChoices";
import { UploadOutcome } from "./UploadOutcome";

/** Lets a file that is dropped on a queue's page start an upload. */
export function UploadOnDrop({ queue }: { queue: Queue }) {
  const open = useOpen();
  const covered = useCovered();
  const onDrop = useEffectEvent(([file]: string[]) => {
    if (file && !covered) open(<UploadDialog queue={queue} dropped={file} />);
  });
  useEffect(() => onFileDrag(() => {}, onDrop), []);
  return null;
}

export function UploadDialog({ queue, dropped }: { queue: Queue; dropped?: string }) {
  // Counted, so that choosing the same file after fixing it reads it afresh.
  const [chosen, setChosen] = useState(dropped ? { file: dropped, count: 0 } : null);
  const [over, setOver] = useState(false);
  const [uploading, setUploading] = useState(false);
  const [uploaded, setUploaded] = useState<Uploaded | null>(null);
  const accepting = !uploading && !uploaded;

  useEffect(() => {
    if (!accepting) return;
    return onFileDrag(
      setOver,
      ([file]) => file && setChosen((last) => ({ file, count: (last?.count ?? 0) + 1 })),
    );
  }, [accepting]);
  const pick = async () => {
    const file = await pickFile(SHEET_PICKER);
    if (file) setChosen({ file, count: (chosen?.count ?? 0) + 1 });
  };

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
          queue={queue.name}
          file={chosen.file}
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

function usePreview(queue: string, file: string, options: UploadOptions, again: boolean) {
  const [preview, setPreview] = useState<Preview | null>(null);
  const [state, setState] = useState<{ loading: boolean; failure?: Failure; progress?: Progress }>({
    loading: true,
  });
  useEffect(() => {
    const stop = new AbortController();
    const { signal } = stop;
    let settled = false;
    setState({ loading: true });
    const onProgress = (progress: Progress) =>
      signal.aborted || settled || setState({ loading: true, progress });
    const settle = (preview: Preview | null, failure?: Failure) => {
      settled = true;
      if (signal.aborted) return;
      if (preview) setPreview(preview);
      setState({ loading: false, failure });
    };
    call("upload_preview", { queue, file, options, again }, { signal, onProgress }).then(settle, (thrown) =>
      settle(null, asFailure(thrown)),
    );
    return () => stop.abort();
  }, [queue, file, options, again]);
  return { preview, ...state };
}

interface ReviewProps {
  queue: string;
  file: string;
  onPick: () => void;
  onBusy: (busy: boolean) => void;
  onDone: (uploaded: Uploaded) => void;
}

function Review({ queue, file, onPick, onBusy, onDone }: ReviewProps) {
  const close = useClose();
  const action = useAction();
  const [options, setOptions] = useState<UploadOptions>({});
  const [strategy, setStrategy] = useState<Strategy>("independent");
  const [again, setAgain] = useState(false);
  const [progress, setProgress] = useState<Progress | null>(null);
  const stop = useRef(new AbortController());
  const { preview, loading, failure, progress: reading } = usePreview(queue, file, options, again);
  const resuming = preview?.earlier?.kind === "resumable" && !again;

  const upload = async () => {
    stop.current = new AbortController();
    onBusy(true);
    const request = { queue, file, options, again, strategy: resuming ? null : strategy };
    await action.run(async () =>
      onDone(await call("upload", request, { onProgress: setProgress, signal: stop.current.signal })),
    );
    onBusy(false);
  };

  if (action.busy) {
    return (
      <>
        <ProgressBar progress={progress} />
        <Footer>
          <Button
            variant="default"
            disabled={progress?.stage === "finishing"}
            onClick={() => stop.current.abort()}
          >
            Cancel
          </Button>
        </Footer>
      </>
    );
  }

  const judged = preview && !failure && preview.questions.length === 0 ? preview : null;
  const rejected = judged ? judged.wrong + judged.already_here : 0;
  const refused = strategy === "all_or_nothing" && rejected > 0 && !resuming;
  const hasTotals = options.keep_totals || judged?.problems.some(({ cause }) => cause.includes("totals row"));
  const choosing = { options, onChange: setOptions };
  return (
    <>
      <Stack gap="sm">
        <Group gap="xs">
          <IconFileSpreadsheet size={18} />
          <Text fw={600}>{fileName(file)}</Text>
          <Button variant="subtle" size="compact-sm" onClick={onPick}>
            Choose another…
          </Button>
        </Group>
        {preview?.earlier && <EarlierNotice earlier={preview.earlier} again={again} onAgain={setAgain} />}
        {preview?.questions.map((question) => (
          <QuestionBox
            key={question.message}
            question={question}
            headerRow={preview.layout.header_row}
            {...choosing}
          />
        ))}
        {preview && preview.layout.columns.length > 0 && (
          <fieldset disabled={resuming} className="plain-fieldset">
            <ReadingChoices preview={preview} {...choosing} />
            <PreviewTable preview={preview} {...choosing} />
          </fieldset>
        )}
        <Problem failure={failure} />
        {loading && (!preview || preview.rows > 5_000) && <ProgressBar progress={reading ?? null} />}
        {judged && (
          <>
            <Text fw={600} role="status">
              {judged.summary}
            </Text>
            <ProblemList problems={judged.problems} total={rejected} />
            {hasTotals && (
              <Checkbox
                label="Those are not totals: add them as items"
                checked={Boolean(options.keep_totals)}
                onChange={(event) => setOptions({ ...options, keep_totals: event.target.checked })}
              />
            )}
            {!resuming && (
              <Radio.Group
                aria-label="If some rows are wrong"
                value={strategy}
                onChange={(chosen) => setStrategy(chosen as Strategy)}
              >
                <Group gap="xl">
                  <Radio
                    value="independent"
                    label="Process All Independently"
                    description="Add the good rows. Save the others to fix and upload later."
                  />
                  <Radio
                    value="all_or_nothing"
                    label="All or Nothing"
                    description="Add no row unless every row can be added."
                  />
                </Group>
              </Radio.Group>
            )}
          </>
        )}
      </Stack>
      <Footer failure={action.failure}>
        {refused && (
          <Text data-tone="warn" mr="auto">
            With {counted(rejected, "row")} rejected, All or Nothing would add no item.
          </Text>
        )}
        <Button variant="default" onClick={close}>
          Cancel
        </Button>
        <Button
          disabled={!judged || loading || refused || Boolean(judged.earlier && !resuming && !again)}
          onClick={upload}
        >
          {judged && judged.new > 0 && !refused ? `Upload ${counted(judged.new, "item")}` : "Upload"}
        </Button>
      </Footer>
    </>
  );
}

function EarlierNotice({
  earlier: { kind, upload },
  again,
  onAgain,
}: {
  earlier: Earlier;
  again: boolean;
  onAgain: (again: boolean) => void;
}) {
  const past = `${upload.actor} uploaded this file on ${exactTime(upload.created)}`;
  if (kind === "running") return <Notice>{past}, and that upload is still running.</Notice>;
  return (
    <Notice>
      {kind === "resumable"
        ? `${past}, and stopped after ${counted(upload.added, "item")}. This upload goes on from there.`
        : `${past}, adding ${counted(upload.added, "item")}. Uploading it again could have the same cases worked twice.`}
      <Checkbox
        mt={6}
        label="Upload the whole file again"
        checked={again}
        onChange={(event) => onAgain(event.target.checked)}
      />
    </Notice>
  );
}
