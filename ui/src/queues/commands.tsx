import { List, Text, TextInput } from "@mantine/core";
import {
  IconBolt,
  IconListDetails,
  IconPencil,
  IconPlayerPause,
  IconPlayerPlay,
  IconTrash,
  IconUpload,
} from "@tabler/icons-react";
import { useState } from "react";
import { asFailure, call } from "../api/backend";
import type { Queue } from "../api/generated";
import { attempt, invalid, notifySuccess } from "../api/hooks";
import { counted } from "../base/words";
import type { Command } from "../components/DataTable";
import { FormDialog, useOpen } from "../components/dialogs";
import { fetchQueueName, useQueues, WithQueue } from "../components/queueById";
import { TriggerForm } from "../processes/TriggerForm";
import { FieldsDialog } from "../schemas/FieldsDialog";
import { UploadDialog } from "../uploads/UploadDialog";
import { QueueForm } from "./QueueForm";

/** What can be done to a queue, from its row or its page. */
export function useQueueCommands() {
  const open = useOpen();
  return (queue: Queue, onDeleted?: () => void) =>
    ({
      edit: {
        label: "Edit",
        needs: "queue_update",
        icon: IconPencil,
        run: () => open(<QueueForm queue={queue} />),
      },
      fields: {
        label: "Fields",
        needs: "fields_make",
        icon: IconListDetails,
        run: () => open(<FieldsDialog queue={queue} />),
      },
      upload: queue.takes_adds && {
        label: "Upload Items",
        needs: "upload",
        icon: IconUpload,
        run: () => open(<WithQueue id={queue.id} dialog={(queue) => <UploadDialog queue={queue} />} />),
      },
      trigger: {
        label: queue.trigger ? "Edit Trigger" : "Add Trigger",
        needs: "trigger_set",
        icon: IconBolt,
        run: () => open(<WithQueue id={queue.id} dialog={(queue) => <TriggerForm queue={queue} />} />),
      },
      pause: {
        label: queue.paused ? "Resume" : "Pause",
        needs: "queue_pause",
        icon: queue.paused ? IconPlayerPlay : IconPlayerPause,
        run: () =>
          attempt(async () =>
            call(queue.paused ? "queue_resume" : "queue_pause", { queue: await fetchQueueName(queue.id) }),
          ),
      },
      remove: {
        label: "Delete",
        needs: "queue_delete",
        icon: IconTrash,
        danger: true,
        run: () => open(<DeleteQueues queues={[queue]} onDone={onDeleted} />),
      },
    }) satisfies Record<string, Command | false>;
}

/** Deletes what it can, and gives the reasons for the rest. */
async function deleteAll(queues: Queue[]): Promise<Map<Queue, string>> {
  const refused = new Map<Queue, string>();
  for (const queue of queues) {
    await fetchQueueName(queue.id)
      .then((name) => call("queue_delete", { queue: name }))
      .catch((thrown) => refused.set(queue, asFailure(thrown).message));
  }
  // Deleting a queue may free the one that it routed to, so the refused ones are tried again.
  return refused.size > 0 && refused.size < queues.length ? deleteAll([...refused.keys()]) : refused;
}

export function DeleteQueues({ queues, onDone }: { queues: Queue[]; onDone?: () => void }) {
  const [chosen, setLeft] = useState(queues);
  const current = useQueues();
  const left = chosen.map((queue) => current?.find(({ id }) => id === queue.id) ?? queue);
  const remove = async () => {
    const refused = await deleteAll(left);
    if (refused.size < left.length) {
      notifySuccess(`Deleted ${counted(left.length - refused.size, "queue")}.`);
      onDone?.();
    }
    if (refused.size === 0) return;
    setLeft([...refused.keys()]);
    throw invalid("queues", [...refused.values()].join("\n"));
  };
  return (
    <FormDialog title={`Delete ${counted(left.length, "queue")}?`} confirm="Delete" danger onSubmit={remove}>
      <List className="user-text">
        {left.map((queue) => (
          <List.Item key={queue.id}>
            <b>{queue.name}</b>, with {counted(queue.remaining, "item")} still waiting
          </List.Item>
        ))}
      </List>
      <Text c="dimmed">
        A deleted queue and its items are hidden, not erased. To restore it, choose Deleted under Filter on
        the Queues page.
      </Text>
    </FormDialog>
  );
}

export function RestoreQueue({ queue }: { queue: Queue }) {
  const [name, setName] = useState(queue.name);
  const restore = async () =>
    notifySuccess(`Restored "${(await call("queue_restore", { id: queue.id, name })).name}".`);
  return (
    <FormDialog title="Restore queue" confirm="Restore" fields={["name"]} onSubmit={restore}>
      {({ errorAt }) => (
        <TextInput
          data-autofocus
          label="Name"
          description="It comes back with its items as they were."
          value={name}
          error={errorAt("name")}
          onChange={(event) => setName(event.target.value)}
        />
      )}
    </FormDialog>
  );
}

export function EraseQueue({ queue }: { queue: Queue }) {
  const [name, setName] = useState("");
  const erase = async () => {
    if (name !== queue.name) throw invalid("name", "That is not the queue's name.");
    await call("queue_erase", { id: queue.id });
    notifySuccess(`Erased "${queue.name}".`);
  };
  return (
    <FormDialog title="Erase queue for good?" confirm="Erase" danger fields={["name"]} onSubmit={erase}>
      {({ errorAt }) => (
        <>
          <Text className="user-text">
            <b>{queue.name}</b> and all its items, data and files are erased. This cannot be undone. Backups
            keep their copy until they are rotated away.
          </Text>
          <TextInput
            data-autofocus
            label="Type the queue's name to confirm"
            value={name}
            error={errorAt("name")}
            onChange={(event) => setName(event.target.value)}
          />
        </>
      )}
    </FormDialog>
  );
}
