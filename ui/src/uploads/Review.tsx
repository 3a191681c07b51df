import { Button, Checkbox, Group, Radio, Stack, Text } from "@mantine/core";
import { IconFileSpreadsheet } from "@tabler/icons-react";
import { useRef, useState } from "react";
import { asFailure, call } from "../api/backend";
import type {
  Earlier,
  PickedFile,
  Preview,
  PreviewRequest,
  Progress,
  Queue,
  Strategy,
  Uploaded,
  UploadOptions,
} from "../api/generated";
import { useAction } from "../api/hooks";
import { counted } from "../base/words";
import { Footer, useClose } from "../components/dialogs";
import { Notice, Problem, ProgressBar } from "../components/feedback";
import { exactTime } from "../components/Time";
import { Corrections, useRowCorrection } from "./Corrections";
import { FieldsOffer } from "./FieldsOffer";
import { LayoutNotice, SaveLayout } from "./Layouts";
import { PreviewTable, Suggestions } from "./PreviewTable";
import { QuestionBox, ReadingChoices, type UploadOptionsProps } from "./ReadingChoices";
import { LeftOutList, ProblemList, Sums } from "./RowLists";
import { usePreview } from "./usePreview";

interface Props {
  queue: Queue;
  file: PickedFile;
  layout?: string | null;
  onPick: () => void;
  onBusy: (busy: boolean) => void;
  onDone: (uploaded: Uploaded) => void;
}

/** The preview of a file, and its upload. */
export function Review({ queue: target, file: { id: file, name }, layout, onPick, onBusy, onDone }: Props) {
  const queue = target.name;
  const close = useClose();
  const action = useAction();
  const [request, setRequest] = useState<PreviewRequest>({ queue, file, options: { layout } });
  const [strategy, setStrategy] = useState<Strategy>("independent");
  const [layoutName, setLayoutName] = useState<string | null>(null);
  const [progress, setProgress] = useState<Progress | null>(null);
  const [changed, setChanged] = useState(false);
  const stop = useRef(new AbortController());
  const { preview, loading, failure, progress: reading } = usePreview(request);
  const options = request.options ?? {};
  const optionsProps = { options, onChange: (options: UploadOptions) => setRequest({ ...request, options }) };
  const resuming = preview?.earlier?.kind === "resumable" && !request.again;

  // What was decided about single rows belongs to the content that was shown.
  const readAfresh = () => {
    setChanged(true);
    setRequest({
      queue,
      file,
      options: { ...options, corrections: [], add_lines: [], doubtful_rows: null, date_cells: {} },
    });
  };
  // The queue's name and its fields may change while the preview is open.
  const settings = JSON.stringify([queue, target.version]);
  const [previewedWith, setPreviewedWith] = useState(settings);
  if (settings !== previewedWith) {
    setPreviewedWith(settings);
    setRequest({ ...request, queue });
  }
  const [shown, setShown] = useState<string>();
  if (preview && preview.digest !== shown) {
    setShown(preview.digest);
    if (shown) readAfresh();
  } else if (failure?.field === "corrections" && failure.code === "conflict") readAfresh();

  const upload = async () => {
    stop.current = new AbortController();
    setProgress(null);
    onBusy(true);
    const whole = {
      ...request,
      strategy: resuming ? null : strategy,
      save_layout: layoutName,
      previewed: shown,
    };
    await action.run(async () => {
      try {
        onDone(await call("upload", whole, { onProgress: setProgress, signal: stop.current.signal }));
      } catch (thrown) {
        const { field } = asFailure(thrown);
        if (field === "previewed" || field === "corrections") return readAfresh();
        // It may have added some rows, or somebody else may have.
        setRequest({ ...request, again: false });
        throw thrown;
      }
    });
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
  const added = judged && !refused ? judged.new + judged.finished + judged.resubmitted : 0;
  const failed = judged ? judged.already_failed + judged.resubmitted : 0;
  const unconfirmed = judged?.earlier && (judged.earlier.kind === "running" || (!resuming && !request.again));
  return (
    <>
      <Stack gap="sm">
        <Group gap="xs">
          <IconFileSpreadsheet size={18} />
          <Text fw={600}>{name}</Text>
          <Button variant="subtle" size="compact-sm" onClick={onPick}>
            Choose another…
          </Button>
        </Group>
        {changed && (
          <Notice>
            The file has changed since it was first previewed. Check it again before you upload it.
          </Notice>
        )}
        {preview?.earlier && (
          <EarlierNotice
            earlier={preview.earlier}
            again={Boolean(request.again)}
            onAgain={(again) => setRequest({ ...request, again })}
          />
        )}
        <FieldsOffer queue={target} file={file} options={options} ready={judged !== null} />
        {preview && <LayoutNotice preview={preview} {...optionsProps} />}
        {preview?.questions.map((question) => (
          <QuestionBox key={question.message} question={question} {...optionsProps} />
        ))}
        {preview && !judged && (
          <LeftOutList
            label="Rows in doubt"
            lines={preview.left_out_lines.filter(() => preview.questions[0]?.topic === "doubtful_rows")}
          />
        )}
        {preview && !resuming && <Suggestions layout={preview.layout} {...optionsProps} />}
        <Problem failure={failure} />
        {preview && preview.layout.columns.length > 0 && (
          <fieldset disabled={resuming} className="plain-fieldset">
            <ReadingChoices preview={preview} {...optionsProps} />
            <PreviewTable preview={preview} {...optionsProps} />
          </fieldset>
        )}
        {loading && (!preview || preview.rows > 5_000) && <ProgressBar progress={reading} />}
        <Corrections {...optionsProps} />
        {judged && (
          <>
            <PreviewSummary preview={judged} resuming={resuming} {...optionsProps} />
            {failed > 0 && strategy === "independent" && (
              <Checkbox
                label={`Correct and resubmit ${counted(failed, "failed item")} with this file's data`}
                checked={Boolean(request.resubmit_failed)}
                onChange={(event) => setRequest({ ...request, resubmit_failed: event.target.checked })}
              />
            )}
            {!resuming && (
              <Radio.Group
                aria-label="If some rows are wrong"
                value={strategy}
                onChange={(chosen) => {
                  setStrategy(chosen as Strategy);
                  if (request.resubmit_failed) setRequest({ ...request, resubmit_failed: false });
                }}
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
            {judged.layout.rejects_of === null && (
              <SaveLayout
                queue={queue}
                inUse={judged.layout.saved_as}
                name={layoutName}
                onChange={setLayoutName}
              />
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
          disabled={!judged || loading || refused || Boolean(unconfirmed) || layoutName?.trim() === ""}
          onClick={upload}
        >
          {added > 0 ? `Upload ${counted(added, "item")}` : "Upload"}
        </Button>
      </Footer>
    </>
  );
}

/** What would become of each line. */
function PreviewSummary({
  preview,
  resuming,
  ...optionsProps
}: UploadOptionsProps & { preview: Preview; resuming: boolean }) {
  const { options, onChange } = optionsProps;
  const correct = useRowCorrection(preview, optionsProps);
  const added = options.add_lines ?? [];
  const add = (line: number) => onChange({ ...options, add_lines: [...added, line] });
  const decided = !resuming && (options.doubtful_rows || added.length > 0);
  return (
    <>
      <div>
        <Text fw={600} role="status">
          {preview.summary}
        </Text>
        {preview.layout.orchestrator && (
          <Text c="dimmed">
            This is an export from Orchestrator. Its New rows become work. The others come in as history, and
            those that were in progress as Abandoned, for somebody to check.
          </Text>
        )}
        <Sums sums={preview.sums} />
      </div>
      <ProblemList
        problems={preview.problems}
        total={preview.wrong + preview.already_here}
        onCorrect={correct}
      />
      <LeftOutList
        lines={preview.left_out_lines}
        total={preview.left_out}
        addAfter={resuming || preview.layout.orchestrator ? undefined : preview.layout.header_row}
        onAdd={add}
      />
      {decided && (
        <Group gap="xs">
          <Text c="dimmed">
            {options.doubtful_rows === "add" && "The rows in doubt are added. "}
            {options.doubtful_rows === "leave_out" && "The rows in doubt are left out. "}
            {added.length > 0 && `Added by hand: line ${added.join(", ")}.`}
          </Text>
          <Button
            variant="subtle"
            size="compact-sm"
            onClick={() => onChange({ ...options, doubtful_rows: null, add_lines: [] })}
          >
            Decide again
          </Button>
        </Group>
      )}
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
  const past = `${upload.actor} uploaded all or most of these rows on ${exactTime(upload.created)}`;
  if (kind === "running") return <Notice>{past}, and that upload is still running.</Notice>;
  return (
    <Notice>
      {kind === "resumable"
        ? `${past}, and stopped after ${counted(upload.added, "item")}. This upload goes on from there.`
        : `${past}, adding ${counted(upload.added, "item")}. Uploading them again could have the same cases worked twice.`}
      <Checkbox
        mt={6}
        label="Upload the whole file again"
        checked={again}
        onChange={(event) => onAgain(event.target.checked)}
      />
    </Notice>
  );
}
