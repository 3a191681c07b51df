import { SimpleGrid, TextInput } from "@mantine/core";
import { useState } from "react";
import { call } from "../api/backend";
import type { Item, Queue } from "../api/generated";
import { tell } from "../api/hooks";
import { FormDialog } from "../components/dialogs";
import { Choice, TimeInput } from "../components/inputs";
import { Section } from "../components/Page";
import { PRIORITY } from "../components/words";
import { DataForm, useDataForm } from "../data/DataForm";
import { itemName } from "./columns";

/** Adds an item, unless it is given one to edit or to clone. */
export function ItemForm({ queue, edit, clone }: { queue: Queue; edit?: Item; clone?: Item }) {
  const from = edit ?? clone;
  const [reference, setReference] = useState((clone && queue.unique_reference ? "" : from?.reference) ?? "");
  const [fields, setFields] = useState({
    priority: from?.priority ?? "normal",
    deadline: from?.deadline ?? null,
    postpone: from?.postpone ?? null,
  });
  const form = useDataForm(from?.data ?? null, queue.specific_schema);

  const save = async () => {
    const item = { ...fields, data: await form.checked() };
    if (edit)
      return tell(
        `Saved ${itemName(await call("item_edit", { ...item, id: edit.id, version: edit.version }))}.`,
      );
    const added = await (clone
      ? call("item_clone", { ...item, reference, id: clone.id })
      : call("add", { ...item, reference, queue: queue.name }));
    tell(`Added ${itemName(added)}.`);
  };

  return (
    <FormDialog
      title={from ? `${edit ? "Edit" : "Clone"} ${itemName(from)}` : "Add item"}
      size={660}
      confirm={edit ? "Save" : "Add"}
      fields={["reference"]}
      onSubmit={save}
    >
      {({ errorAt }) => (
        <>
          {!edit && (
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
          <SimpleGrid cols={3} spacing="xs">
            <Choice
              label="Priority"
              labels={PRIORITY}
              value={fields.priority}
              onChange={(priority) => setFields({ ...fields, priority })}
            />
            <TimeInput
              label="Deadline"
              defaultTime="23:59"
              value={fields.deadline}
              onChange={(deadline) => setFields({ ...fields, deadline })}
            />
            <TimeInput
              label="Postpone until"
              value={fields.postpone}
              onChange={(postpone) => setFields({ ...fields, postpone })}
            />
          </SimpleGrid>
          <Section title="Specific data">
            <DataForm form={form} />
          </Section>
        </>
      )}
    </FormDialog>
  );
}
