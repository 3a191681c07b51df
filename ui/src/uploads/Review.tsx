import { Button, Checkbox, Group, Radio, Stack, Text } from "@mantine/core";
import { IconClipboardText, IconFileSpreadsheet } from "@tabler/icons-react";
import { useRef, useState } from "react";
import { asFailure, call } from "../api/backend";
import type { Progress, Queue, Strategy, Uploaded } from "../api/generated";
import { useAction } from "../api/hooks";
import { counted } from "../base/words";
import { Footer, useClose } from "../components/dialogs";
import { Problem, ProgressBar } from "../components/feedback";
import { useShownFields } from "../data/fields";
import { Corrections } from "./Corrections";
import { EarlierNotice } from "./EarlierNotice";
import { FieldsOffer } from "./FieldsOffer";
import { LackingColumns } from "./Lacking";
import { LayoutChoice, LayoutNotice, SaveLayout } from "./Layouts";
import { PreviewFailure } from "./PreviewFailure";
import { PreviewSummary, rejectedIn } from "./PreviewSummary";
import { PreviewTable } from "./PreviewTable";
import { AS_PASTED, headerQuestion, type Source } from "./paste";
import { QuestionBox } from "./QuestionBox";
import { ReadingChoices } from "./ReadingChoices";
import { LeftOutList } from "./RowLists";
import { TakenBack } from "./TakenBack";
import { usePreview } from "./usePreview";

interface Props {
  queue: Queue;
  source: Source;
  layout?: string | null;
  onPick: () => void;
  /** Asks for the same file under a new id. */
  onRenew: () => void;
  onBusy: (busy: boolean) => void;
  onDone: (uploaded: Uploaded) => void;
}

/** The preview of a file, and its upload. */
export function Review({ queue: target, source, layout, onPick, onRenew, onBusy, onDone }: Props) {
  const queue = target.name;
  const { id: file, name } = source.file;
  const pasted = source.pasted !== undefined;
  const close = useClose();
  const action = useAction();
  const [strategy, setStrategy] = useState<Strategy>("independent");
  const [layoutName, setLayoutName] = useState<string | null>(null);
  const [progress, setProgress] = useState<Progress | null>(null);
  const stop = useRef(new AbortController());
  const reading = usePreview({ queue, file, options: { layout, ...(pasted && AS_PASTED) } });
  const { request, setRequest, options, preview, loading, failure } = reading;
  const optionsProps = { options, onChange: reading.setOptions };
  const resuming = preview?.earlier?.kind === "resumable" && !request.again;
  const fields = useShownFields(queue)?.fields.map(({ name }) => name) ?? [];

  // The queue's name and its fields may change while the preview is open, and so may the file's id.
  const settings = JSON.stringify([queue, target.version, file]);
  const [previewedWith, setPreviewedWith] = useState(settings);
  if (settings !== previewedWith) {
    setPreviewedWith(settings);
    setRequest({ ...request, queue, file });
  }

  const upload = async () => {
    stop.current = new AbortController();
    setProgress(null);
    onBusy(true);
    const whole = {
      ...request,
      strategy: resuming ? null : strategy,
      save_layout: layoutName,
      previewed: preview?.digest,
    };
    await action.run(async () => {
      try {
        onDone(await call("upload", whole, { onProgress: setProgress, signal: stop.current.signal }));
      } catch (thrown) {
        const { field } = asFailure(thrown);
        if (field === "previewed" || field === "corrections") return reading.readAfresh();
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

  const isRead = preview ? !resuming : failure?.code === "invalid" && failure.field === "file";
  const aboutHeader =
    source.pasted && isRead ? headerQuestion(source.pasted, preview, options, fields) : null;
  const questions = aboutHeader ? [aboutHeader] : (preview?.questions ?? []);
  const judged = preview && !failure && questions.length === 0 ? preview : null;
  const rejected = judged ? rejectedIn(judged) : 0;
  const refused = strategy === "all_or_nothing" && rejected > 0 && !resuming;
  const added = judged && !refused ? judged.new + judged.finished + judged.resubmitted : 0;
  const failed = judged ? judged.already_failed + judged.resubmitted : 0;
  const unconfirmed = judged?.earlier && (judged.earlier.kind === "running" || (!resuming && !request.again));
  const layoutChoice = <LayoutChoice queue={queue} {...optionsProps} />;
  // Beside the button that it disables, however long the preview is.
  const trouble = (
    <>
      <Problem failure={action.failure} />
      {failure && !(aboutHeader && !preview) && (
        <PreviewFailure failure={failure} pasted={pasted} onRetry={reading.retry} onRenew={onRenew} />
      )}
    </>
  );
  return (
    <>
      <Stack gap="sm">
        <Group gap="xs">
          {pasted ? <IconClipboardText size={18} /> : <IconFileSpreadsheet size={18} />}
          <Text fw={600}>{pasted ? "Pasted rows" : name}</Text>
          <Button variant="subtle" size="compact-sm" onClick={onPick}>
            {pasted ? "Choose a file instead…" : "Choose another…"}
          </Button>
        </Group>
        <TakenBack fileChanged={reading.changed} lost={reading.lost} onDismiss={reading.dismissLost} />
        {preview?.earlier && (
          <EarlierNotice
            earlier={preview.earlier}
            again={Boolean(request.again)}
            onAgain={(again) => setRequest({ ...request, again })}
            onRetry={reading.retry}
          />
        )}
        <FieldsOffer queue={target} file={file} options={options} ready={judged !== null} />
        {preview && <LayoutNotice preview={preview} {...optionsProps} />}
        {questions.map((question) => (
          <QuestionBox key={question.message} question={question} {...optionsProps} />
        ))}
        {preview && !judged && (
          <LeftOutList
            label="Rows in doubt"
            lines={preview.left_out_lines.filter(() => questions[0]?.topic === "doubtful_rows")}
          />
        )}
        {preview && questions[0]?.topic !== "header_row" && (
          <LackingColumns preview={preview} settled={resuming} {...optionsProps} />
        )}
        {preview?.layout.columns.length ? (
          <fieldset disabled={resuming} className="plain-fieldset">
            <ReadingChoices preview={preview} pasted={pasted} {...optionsProps}>
              {layoutChoice}
            </ReadingChoices>
            <PreviewTable preview={preview} {...optionsProps} />
          </fieldset>
        ) : (
          (preview || !loading) && layoutChoice
        )}
        {loading && (!preview || preview.rows > 5_000) && <ProgressBar progress={reading.progress} />}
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
                options={options}
                name={layoutName}
                onChange={setLayoutName}
              />
            )}
          </>
        )}
      </Stack>
      <Footer notes={trouble}>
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
