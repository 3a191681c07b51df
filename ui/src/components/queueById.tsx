// The window holds queues by id, since a name can change and then pass to another queue.
// Operations take names, so each is looked up at the moment that it is sent.

import { NativeSelect, type NativeSelectProps, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { call } from "../api/backend";
import type { Failure, Queue } from "../api/generated";
import { useRead } from "../api/hooks";
import { Dialog } from "./dialogs";

const GONE: Failure = { code: "not_found", message: "That queue has been deleted." };

export const useQueues = () => useRead("queue_list", {}).data?.queues;

export async function fetchQueueName(id: number): Promise<string> {
  const queue = (await call("queue_list", {})).queues.find((queue) => queue.id === id);
  if (!queue) throw GONE;
  return queue.name;
}

/** Keeps a dialog on its queue through a change of name. */
export function WithQueue({ id, dialog }: { id: number; dialog: (queue: Queue) => ReactNode }) {
  const queues = useQueues();
  const queue = queues?.find((queue) => queue.id === id);
  if (queue) return dialog(queue);
  return (
    queues && (
      <Dialog title={GONE.message}>
        <Text>It can be restored from the Queues page.</Text>
      </Dialog>
    )
  );
}

export const optionsOf = (queues: Queue[]) =>
  queues.map(({ id, name }) => ({ value: String(id), label: name }));

interface ChoiceProps extends Omit<NativeSelectProps, "value" | "onChange" | "data"> {
  queues: Queue[];
  /** The words for choosing no queue. */
  none: string;
  value: number | null;
  onChange: (id: number | null) => void;
}

export function QueueChoice({ queues, none, value, onChange, ...rest }: ChoiceProps) {
  const gone = value !== null && !queues.some(({ id }) => id === value);
  return (
    <NativeSelect
      {...rest}
      data={[
        { value: "", label: none },
        ...optionsOf(queues),
        ...(gone ? [{ value: String(value), label: "(deleted)" }] : []),
      ]}
      value={value ?? ""}
      onChange={(event) => onChange(Number(event.target.value) || null)}
    />
  );
}
