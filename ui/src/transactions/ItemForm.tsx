import { SimpleGrid, Text, Textarea, TextInput } from "@mantine/core";
import { useState } from "react";
import { call } from "../api/backend";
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
import { isProtected, listed, useControls } from "../data/controls";
import { DataForm, useDataForm } from "../data/DataForm";
import { MayHaveBeenWorked, RedoCheckbox, report } from "./actions";
import { EditNotice, UseEdit, useEditPreview } from "./editPreview";
import { PriorityNote } from "./PriorityNote";
import { headline } from "./reasons";

const PURPOSES = {
  add: { title: "Add", confirm: "Add" },
  clone: { title: "Clone", confirm: "Add" },
  edit: { title: "Edit", confirm: "Save" },
  correct: { title: "Correct", confirm: "Resubmit" },
};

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
  const protection = editing ? "Protected: a change needs a reason." : "Protected: only Edit can change it.";
  const { title, confirm } = PURPOSES[purpose];

  const edit = async ({ id, version }: Item, data: Json, warnedOf: string | null) => {
    const { goes_to, needs_approval, refusal, needs_reason } = await ask(data);
    if (refusal) throw invalid("preview", refusal);
    if (goes_to && goes_to !== warnedOf)
      throw invalid("data", "Nothing is saved yet. Read the notice first.");
    const why = needs_reason.length > 0 ? reason : "";
    const saved = await call("item_edit", { ...fields, data, id, version, reason: why });
    const waits = needs_approval ? "waits for approval" : "waits";
    const went = saved.queue === queue.name ? "" : ` It now ${waits} in ${saved.queue}.`;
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
    report(
      "Resubmitted",
      await call("item_resubmit", { ids: [id], version, data, even_if_work_done: again }),
    );
  };

  return (
    <FormDialog
      title={`${title} ${from ? itemName(from) : "item"}`}
      size={660}
      confirm={editing && preview.goes_to ? `Save and send to ${preview.goes_to}` : confirm}
      notes={
        editing || preview.refusal ? (
          <EditNotice preview={preview} />
        ) : (
          needsEdit && <UseEdit fields={guarded} onEdit={() => setPurpose("edit")} />
        )
      }
      fields={["reference", "preview", ...(needsReason ? ["reason"] : [])]}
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
            <DataForm form={form} noteFor={(name) => isProtected(controls, name) && protection} />
          </Section>
          {needsReason && (
            <Textarea
              required
              autosize
              label="Reason for the change"
              description={`Needed, since you change ${listed(guarded)}. Whoever works the case next sees it.`}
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
