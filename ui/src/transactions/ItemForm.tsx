import { SimpleGrid, Text, Textarea, TextInput } from "@mantine/core";
import { useState } from "react";
import { call } from "../api/backend";
import type { Item, Queue } from "../api/generated";
import { notifySuccess } from "../api/hooks";
import { itemName, PRIORITY } from "../base/words";
import { PostponeInput } from "../calendar/PostponeInput";
import { FormDialog } from "../components/dialogs";
import { Explained } from "../components/Explained";
import { Notice } from "../components/feedback";
import { Choice, TimeInput } from "../components/inputs";
import { fetchQueueName, useQueues } from "../components/queueById";
import { Section } from "../components/Section";
import { isProtected, useControls } from "../data/controls";
import { DataForm, useDataForm } from "../data/DataForm";
import { MayHaveBeenWorked, RedoCheckbox, report } from "./actions";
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
  purpose = "add",
}: {
  queue: Queue;
  from?: Item;
  purpose?: keyof typeof PURPOSES;
}) {
  const queue = useQueues()?.find(({ id }) => id === opened.id) ?? opened;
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
  const needsReason = editing && Boolean(controls?.protected_fields.length);
  const protection = editing ? "Protected: a change needs a reason." : "Protected: only Edit can change it.";
  const { title, confirm } = PURPOSES[purpose];

  const save = async () => {
    const data = await form.checked({ asChange: editing || purpose === "correct" });
    if (!from)
      return notifySuccess(
        `Added ${itemName(await call("add", { ...fields, data, reference, queue: await fetchQueueName(queue.id) }))}.`,
      );
    const { id, version } = from;
    if (purpose === "clone")
      return notifySuccess(
        `Added ${itemName(await call("item_clone", { ...fields, data, reference, id }))}.`,
      );
    if (editing)
      return notifySuccess(
        `Saved ${itemName(await call("item_edit", { ...fields, data, id, version, reason }))}.`,
      );
    report(
      "Resubmitted",
      await call("item_resubmit", { ids: [id], version, data, even_if_work_done: again }),
    );
  };

  return (
    <FormDialog
      title={`${title} ${from ? itemName(from) : "item"}`}
      size={660}
      confirm={confirm}
      fields={needsReason ? ["reference", "reason"] : ["reference"]}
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
              autosize
              label="Reason for the change"
              description="Needed if you change a protected field. Whoever works the case next sees it."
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
