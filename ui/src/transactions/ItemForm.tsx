import { SimpleGrid, Stack, Text, Textarea, TextInput } from "@mantine/core";
import { useState } from "react";
import { asFailure, call } from "../api/backend";
import type { Item, Json, Queue } from "../api/generated";
import { invalid, notifySuccess } from "../api/hooks";
import { itemName, PRIORITY } from "../base/words";
import { PostponeInput } from "../calendar/PostponeInput";
import { FormDialog } from "../components/dialogs";
import { Explained } from "../components/Explained";
import { Notice } from "../components/feedback";
import { Choice, TimeInput } from "../components/inputs";
import { fetchQueueName, useQueues } from "../components/queueById";
import { Section } from "../components/Section";
import { isPastControl, listed, useControls } from "../data/controls";
import { DataForm, useDataForm } from "../data/DataForm";
import { sameName } from "../data/fields";
import { byReference, MayHaveBeenWorked, RedoCheckbox, report } from "./actions";
import { EditNotice, nowWaits, UseEdit, useEditPreview, whither } from "./editPreview";
import { PriorityNote } from "./PriorityNote";
import { headline } from "./reasons";

const PURPOSES = {
  add: { title: "Add", confirm: "Add" },
  clone: { title: "Clone", confirm: "Add" },
  edit: { title: "Edit", confirm: "Save" },
  correct: { title: "Correct", confirm: "Resubmit" },
};

/** That of a notice with a title and one line. */
const NOTICE_HEIGHT = 74;

const ifAhead = (time?: string | null) => (time && Date.parse(time) > Date.now() ? time : null);

export function ItemForm({
  queue: opened,
  from,
  purpose: openedFor = "add",
}: {
  queue: Queue;
  from?: Item;
  purpose?: keyof typeof PURPOSES;
}) {
  const queue = useQueues()?.find(({ id }) => id === opened.id) ?? opened;
  const [purpose, setPurpose] = useState(openedFor);
  const [reference, setReference] = useState((queue.unique_reference ? "" : from?.reference) ?? "");
  // A clone is a new case: times that have passed are not its own, and an SLA counts from now.
  const cloning = purpose === "clone";
  const bySla = queue.sla_minutes !== null && (cloning || purpose === "add");
  const [fields, setFields] = useState({
    priority: from?.priority ?? "normal",
    deadline: bySla ? null : cloning ? ifAhead(from?.deadline) : (from?.deadline ?? null),
    postpone: cloning ? ifAhead(from?.postpone) : (from?.postpone ?? null),
  });
  const [again, setAgain] = useState(false);
  const form = useDataForm(from?.data ?? null, queue.specific_schema, { queue });
  const controls = useControls(from?.id).data;
  const [reason, setReason] = useState("");
  const editing = purpose === "edit";
  const isChange = editing || purpose === "correct";
  const { preview, ask, seen } = useEditPreview(isChange ? from : undefined, form);
  const guarded = preview.needs_reason;
  const needsReason = editing && guarded.length > 0;
  const needsEdit = purpose === "correct" && guarded.length > 0;
  const isPast = isPastControl(controls, queue);
  const [protectedFields, guardedFields] = [
    controls?.protected_fields ?? [],
    (isPast && controls?.guarded_fields) || [],
  ];
  const noteFor = (name: string) => {
    const has = (fields: string[]) => fields.some((field) => sameName(field, name.trim()));
    const kind = has(protectedFields) ? "Protected" : has(guardedFields) && "Guarded";
    return kind && `${kind}: ${editing ? "a change needs a reason" : "only Edit can change it"}.`;
  };
  // The box and the notice's room are there from the start, so that Save stays where it is.
  const hasReasonBox =
    needsReason || (editing && (isPast || protectedFields.length > 0 || openedFor === "correct"));
  const { title, confirm } = PURPOSES[purpose];

  const edit = async (item: Item, data: Json, warnedOf: string | null) => {
    const { id, version } = item;
    const { goes_to, needs_approval, refusal, needs_reason } = await ask(data);
    if (refusal) throw invalid("preview", refusal);
    if (goes_to && goes_to !== warnedOf)
      throw invalid("data", "Nothing is saved yet. Read the notice first.");
    if (needs_reason.length > 0 && !reason.trim()) throw invalid("reason", "Give a reason.");
    const request = { ...fields, data, id, version, reason: hasReasonBox ? reason : "" };
    const saved = await call("item_edit", request).catch((thrown) => {
      const failure = asFailure(thrown);
      throw { ...failure, message: byReference(failure.message, item) };
    });
    const went = saved.queue === queue.name ? "" : ` ${nowWaits(saved.queue, needs_approval)}`;
    const toDo = openedFor === "correct" && saved.status !== "new" ? " It still has to be resubmitted." : "";
    notifySuccess(`Saved ${itemName(saved)}.${went}${toDo}`);
  };
  const save = async () => {
    const warnedOf = seen();
    const data = await form.checked({ asChange: isChange });
    if (!from)
      return notifySuccess(
        `Added ${itemName(await call("add", { ...fields, data, reference, queue: await fetchQueueName(queue.id) }))}.`,
      );
    const { id, version } = from;
    if (purpose === "clone")
      return notifySuccess(
        `Added ${itemName(await call("item_clone", { ...fields, data, reference, id }))}.`,
      );
    if (editing) return edit(from, data, warnedOf);
    const { refusal, needs_reason } = await ask(data);
    if (refusal || needs_reason.length > 0)
      throw invalid("preview", refusal ?? "Only Edit can make this change.");
    const { changed, skipped } = await call("item_resubmit", {
      ids: [id],
      version,
      data,
      even_if_work_done: again,
    });
    report("Resubmitted", {
      changed,
      skipped: skipped.map((it) => ({ ...it, reason: byReference(it.reason, from) })),
    });
  };

  const notice = <EditNotice preview={preview} wasDecided={Boolean(controls?.sent)} />;
  return (
    <FormDialog
      title={`${title} ${from ? itemName(from) : "item"}`}
      size={660}
      confirm={
        editing && preview.goes_to
          ? `Save and send ${whither(preview.goes_to, preview.needs_approval)}`
          : confirm
      }
      notes={
        editing && isPast ? (
          <Stack mih={NOTICE_HEIGHT} justify="center">
            {preview.goes_to || preview.refusal ? (
              notice
            ) : (
              <Text c="dimmed">
                If a change means that the case needs approval, you are told here before you save.
              </Text>
            )}
          </Stack>
        ) : editing || preview.refusal ? (
          notice
        ) : (
          needsEdit && <UseEdit fields={guarded} onEdit={() => setPurpose("edit")} />
        )
      }
      fields={["reference", "preview", ...(hasReasonBox ? ["reason"] : [])]}
      onSubmit={save}
    >
      {({ errorAt }) => (
        <>
          {controls?.may_edit === false && !cloning && (
            <Notice title="Somebody else must make this change">{controls.barred}</Notice>
          )}
          {(purpose === "add" || purpose === "clone") && (
            <TextInput
              data-autofocus
              label="Reference"
              required={queue.unique_reference}
              description={
                queue.unique_reference
                  ? "No other item in this queue may have it."
                  : "What people know the case by, such as an order number."
              }
              value={reference}
              error={errorAt("reference")}
              onChange={(event) => setReference(event.target.value)}
            />
          )}
          {purpose === "correct" ? (
            <>
              <Text fw={600} className="user-text">
                {headline(from?.exception?.reason ?? from?.abandoned_reason ?? "")}
              </Text>
              {from?.status === "abandoned" && <MayHaveBeenWorked />}
            </>
          ) : (
            <SimpleGrid cols={3} spacing="xs">
              <Choice
                label="Priority"
                labels={PRIORITY}
                value={fields.priority}
                onChange={(priority) => setFields({ ...fields, priority })}
              />
              <TimeInput
                label="Deadline"
                placeholder={bySla ? "Set by the SLA" : "None"}
                defaultTime="23:59"
                value={fields.deadline}
                onChange={(deadline) => setFields({ ...fields, deadline })}
              />
              <PostponeInput
                label="Postpone until"
                value={fields.postpone}
                stopsAt={queue.stop_at_deadline ? fields.deadline : null}
                onChange={(postpone) => setFields({ ...fields, postpone })}
              />
            </SimpleGrid>
          )}
          {fields.priority !== (from?.priority ?? "normal") && (
            <PriorityNote queue={queue.name} undated={!fields.deadline && !bySla} />
          )}
          <Section title={<Explained term="Specific data" />}>
            <DataForm form={form} noteFor={noteFor} />
          </Section>
          {hasReasonBox && (
            <Textarea
              autoFocus={openedFor === "correct"}
              required={needsReason}
              autosize
              label="Reason for the change"
              description={`${needsReason ? `Needed, since you change ${listed(guarded)}. ` : ""}Whoever works the case next sees it.`}
              value={reason}
              error={errorAt("reason")}
              onChange={(event) => setReason(event.target.value)}
            />
          )}
          {from && !cloning && queue.different_person && controls?.barred === null && (
            <Text c="dimmed">If you change its data, somebody else must work this item.</Text>
          )}
          {purpose === "correct" && from?.work_done && <RedoCheckbox checked={again} onChange={setAgain} />}
        </>
      )}
    </FormDialog>
  );
}
