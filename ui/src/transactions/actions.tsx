import { Checkbox, NativeSelect, Text, Textarea, TextInput } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useState } from "react";
import { call } from "../api/backend";
import type { Changed, Item, Json } from "../api/generated";
import { invalid, tell, useRead } from "../api/hooks";
import { FormDialog } from "../components/dialogs";
import { Notice, Section } from "../components/Page";
import { counted, number } from "../components/words";
import { DataForm, useDataForm } from "../data/DataForm";

const REASONS_SHOWN = 5;

/** Says what an action on many items did, and what it skipped and why. Throws if it did nothing. */
export function report(did: string, { changed, skipped }: Changed) {
  const reasons = skipped.slice(0, REASONS_SHOWN).map(({ reason }) => reason);
  if (skipped.length > REASONS_SHOWN) reasons.push(`…and ${number(skipped.length - REASONS_SHOWN)} more.`);
  if (changed === 0) throw invalid("ids", reasons.join("\n"));
  const done = `${did} ${counted(changed, "item")}.`;
  if (skipped.length === 0) return tell(done);
  const title = `${done} Skipped ${number(skipped.length)}.`;
  notifications.show({
    title,
    message: reasons.join("\n"),
    color: "orange",
    autoClose: false,
    className: "user-text",
  });
}

interface Props {
  items: Item[];
  onDone?: () => void;
}

function acting({ items, onDone }: Props, did: string, action: (ids: number[]) => Promise<Changed>) {
  return async () => {
    report(did, await action(items.map((item) => item.id)));
    onDone?.();
  };
}

export function DeleteItems(props: Props) {
  const [reason, setReason] = useState("");
  const remove = acting(props, "Deleted", (ids) => call("item_remove", { ids, reason }));
  return (
    <FormDialog
      title={`Delete ${counted(props.items.length, "item")}?`}
      confirm="Delete"
      danger
      fields={["reason"]}
      onSubmit={remove}
    >
      {({ errorAt }) => (
        <>
          <Text>Each goes with all its tries. It stays in the list as Deleted, and can be restored.</Text>
          <TextInput
            data-autofocus
            required
            label="Reason"
            value={reason}
            error={errorAt("reason")}
            onChange={(event) => setReason(event.target.value)}
          />
        </>
      )}
    </FormDialog>
  );
}

export function ResubmitItems(props: Props) {
  const { items } = props;
  const [again, setAgain] = useState(false);
  const resubmit = acting(props, "Resubmitted", (ids) =>
    call("item_resubmit", { ids, even_if_work_done: again }),
  );
  const workDone = items.some((item) => item.work_done);
  return (
    <FormDialog title={`Resubmit ${counted(items.length, "item")}?`} confirm="Resubmit" onSubmit={resubmit}>
      <Text>Each gets a new try, with its retries counted from zero.</Text>
      {items.some((item) => item.status === "abandoned") && (
        <Notice>
          An abandoned item may have been worked after all. Check the other system first, or it could be
          worked twice.
        </Notice>
      )}
      {workDone && items.length > 1 && <Notice>Items whose work was done are skipped.</Notice>}
      {workDone && items.length === 1 && (
        <Checkbox
          label="Do the work again"
          description="The work on this item was done; only its result was refused."
          checked={again}
          onChange={(event) => setAgain(event.target.checked)}
        />
      )}
    </FormDialog>
  );
}

export function MoveItems(props: Props) {
  const names = useRead("queue_list", {}).data?.queues.map((queue) => queue.name) ?? [];
  const others = names.filter((name) => name !== props.items[0]?.queue);
  const [queue, setQueue] = useState("");
  const move = acting(props, "Moved", async (ids) => {
    if (!queue) throw invalid("queue", others.length > 0 ? "Choose a queue." : "There is no other queue.");
    return call("item_move", { ids, queue });
  });
  return (
    <FormDialog
      title={`Move ${counted(props.items.length, "item")}`}
      confirm="Move"
      fields={["queue"]}
      onSubmit={move}
    >
      {({ errorAt }) => (
        <NativeSelect
          data-autofocus
          label="To queue"
          description="It arrives there as new, under that queue's rules."
          data={["", ...others]}
          value={queue}
          error={errorAt("queue")}
          onChange={(event) => setQueue(event.target.value)}
        />
      )}
    </FormDialog>
  );
}

export function DoneByHand({ schema, ...props }: Props & { schema: Json | null }) {
  const [note, setNote] = useState("");
  const form = useDataForm(null, schema);
  const done = acting(props, "Marked as done", async (ids) => {
    const output = form.entries.some((entry) => entry.text !== "") ? await form.checked() : null;
    return call("item_done_by_hand", { ids, note, output });
  });
  return (
    <FormDialog
      title={`Mark ${counted(props.items.length, "item")} as done by hand?`}
      size={560}
      confirm="Mark as done"
      fields={["note"]}
      onSubmit={done}
    >
      {({ errorAt }) => (
        <>
          <Textarea
            data-autofocus
            required
            autosize
            label="Note"
            description="How the work was done. It counts as Successful, marked as manual."
            value={note}
            error={errorAt("note")}
            onChange={(event) => setNote(event.target.value)}
          />
          <Section title="Output (optional)">
            <DataForm form={form} />
          </Section>
        </>
      )}
    </FormDialog>
  );
}

export function TakeBack({ item }: { item: Item }) {
  const takeBack = acting({ items: [item] }, "Took back", (ids) => call("item_take_back", { ids }));
  return (
    <FormDialog
      title={`Take this item back from ${item.agent}?`}
      confirm="Take back"
      danger
      onSubmit={takeBack}
    >
      <Text>
        It becomes Abandoned, because the work may already have been done. If its agent is still at work and
        reports before you change the item, that report counts.
      </Text>
    </FormDialog>
  );
}
