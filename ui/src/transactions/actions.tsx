// The confirmations of what can be done to one item or to many.

import { Checkbox, Group, NativeSelect, Text, Textarea } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useState } from "react";
import { asFailure, call } from "../api/backend";
import {
  ALLOWS,
  type Changed,
  type EditMany,
  type Listed,
  type Selection,
  type Skipped,
  STOPS,
} from "../api/generated";
import { invalid, notifySuccess, useRead } from "../api/hooks";
import { useSession } from "../base/session";
import { counted, itemName, number, PRIORITY } from "../base/words";
import { PostponeInput } from "../calendar/PostponeInput";
import { FormDialog } from "../components/dialogs";
import { Notice } from "../components/feedback";
import { Choice, TimeInput } from "../components/inputs";
import { fetchQueueName, QueueChoice, useQueues } from "../components/queueById";
import { PriorityNote } from "./PriorityNote";

const REASONS_SHOWN = 5;
const NAMES_SHOWN = 8;
/** Small enough that robots never wait long behind one step. */
const IDS_PER_CALL = 200;
/** The most that one request takes. Deleting and restoring need it, so that an item's tries come together. */
export const MOST_IDS_PER_CALL = 15_000;

/** Enough for the names that a message shows. */
const REFERENCES_READ = 100;

type Named = Pick<Listed, "id" | "reference">;

/** Such as "A, B and 3 more". */
export function namesOf(items: Named[]): string {
  const names = [...new Set(items.map(itemName))];
  const more = names.length - NAMES_SHOWN;
  return names.slice(0, NAMES_SHOWN).join(", ") + (more > 0 ? ` and ${number(more)} more` : "");
}

/** Of the first of them. One that cannot be read goes by its number. */
export async function referencesOf(ids: number[], known: Named[] = []) {
  const references = new Map(known.map(({ id, reference }) => [id, reference]));
  const unknown = ids.filter((id) => !references.has(id)).slice(0, REFERENCES_READ);
  if (unknown.length === 0) return references;
  const read = await call("item_list", { ids: unknown, limit: REFERENCES_READ }).catch(() => null);
  for (const { id, reference } of read?.items ?? []) references.set(id, reference);
  return references;
}

/** The engine's reasons go by an item's number, and lists by its reference. */
export const byReference = (reason: string, { id, reference }: Named) =>
  reference ? reason.replace(new RegExp(`\\b[Ii]tem ${id}\\b`), () => reference) : reason;

/** Of many, those that differ only in their numbers are given once. */
export function reasonsFor(skipped: (Skipped & Partial<Named>)[]): string {
  const alike = new Map<string, { reason: string; others: Named[] }>();
  for (const { id, reason, reference = null } of skipped) {
    const pattern = skipped.length > REASONS_SHOWN ? reason.replace(/\d+/g, "#") : reason;
    const first = alike.get(pattern);
    const named = byReference(reason, { id, reference });
    if (first) first.others.push({ id, reference });
    else
      alike.set(pattern, {
        reason: reference && named === reason ? `${reference}: ${reason}` : named,
        others: [],
      });
  }
  const reasons = [...alike.values()].map(({ reason, others }) =>
    others.length > 0 ? `${reason} (Likewise ${namesOf(others)}.)` : reason,
  );
  return reasons.slice(0, REASONS_SHOWN).join("\n") + (reasons.length > REASONS_SHOWN ? "\n…" : "");
}

export const staleFailure = (how: string) =>
  invalid("versions", `${how}\nNothing was done. Look at how things stand now, and then choose again.`);

/** Says what an action on many items did, and what it skipped and why. Throws if it did nothing. */
export function report(did: string, { changed, skipped }: Changed) {
  const message = reasonsFor(skipped);
  if (changed === 0 && skipped.length > 0 && skipped.every(({ field }) => field === "versions"))
    throw staleFailure(message);
  if (changed === 0) throw invalid("ids", message || "No item matches any more.");
  const done = `${did} ${counted(changed, "item")}.`;
  if (skipped.length === 0) return notifySuccess(done);
  notifications.show({
    title: `${done} Skipped ${number(skipped.length)}.`,
    message,
    color: "orange",
    autoClose: false,
    className: "user-text",
  });
}

/** The rows that an action will touch, in the versions that its person saw. No later read changes it. */
export interface Target extends Selection {
  /** The rows themselves, if they were picked one by one. */
  items?: Listed[];
  /** Their queue, if they are known to share one. */
  queue?: string | null;
  anyAbandoned: boolean;
  /** It is given those that were not skipped, in the versions that they had. */
  onDone?: (acted: Selection) => unknown;
}

export const targetOf = (items: Listed[], onDone?: Target["onDone"]): Target => ({
  ids: items.map((item) => item.id),
  versions: items.map((item) => item.version),
  items,
  queue: items.every(({ queue }) => queue === items[0]?.queue) ? items[0]?.queue : null,
  anyAbandoned: items.some(({ status }) => status === "abandoned"),
  onDone,
});

export const someOf = ({ ids, versions }: Selection, keep: (id: number, version: number) => boolean) => ({
  ids: ids.filter((id, at) => keep(id, versions[at] ?? 0)),
  versions: versions.filter((version, at) => keep(ids[at] ?? 0, version)),
});

export function actedOn(target: Selection, { skipped }: Changed): Selection {
  const left = new Set(skipped.map(({ id }) => id));
  return someOf(target, (id) => !left.has(id));
}

type BatchAction = (seen: Selection) => Promise<Changed>;

export async function inBatches(
  { ids, versions, items = [] }: Pick<Target, "ids" | "versions" | "items">,
  did: string,
  action: BatchAction,
  perCall = IDS_PER_CALL,
) {
  const all: Changed = { changed: 0, skipped: [] };
  for (let start = 0; start < ids.length; start += perCall) {
    const part = (numbers: number[]) => numbers.slice(start, start + perCall);
    const { changed, skipped } = await action({ ids: part(ids), versions: part(versions) }).catch(
      (thrown) => {
        const failure = asFailure(thrown);
        throw all.changed
          ? { ...failure, message: `${did} ${counted(all.changed, "item")}, and then: ${failure.message}` }
          : failure;
      },
    );
    all.changed += changed;
    all.skipped.push(...skipped);
  }
  const references = await referencesOf(
    all.skipped.map(({ id }) => id),
    items,
  );
  return { ...all, skipped: all.skipped.map((it) => ({ ...it, reference: references.get(it.id) })) };
}

/** It tells the person last, since they may then reload or leave. */
export async function conclude(target: Target, did: string, outcome: Changed) {
  if (outcome.changed > 0) await target.onDone?.(actedOn(target, outcome));
  report(did, outcome);
}

export function batchedAction(target: Target, did: string, action: BatchAction, perCall?: number) {
  return async () => {
    const outcome = await inBatches(target, did, action, perCall);
    await conclude(target, did, outcome);
  };
}

export const howMany = ({ ids }: Target) => counted(ids.length, "item");

/** Names the rows, since the list behind the dialog moves on. */
export function Chosen({ items = [] }: Pick<Target, "items">) {
  return (
    items.length > 0 && (
      <Text fw={600} className="user-text">
        {namesOf(items)}
      </Text>
    )
  );
}

export function RedoCheckbox({
  checked,
  onChange,
}: {
  checked: boolean;
  onChange: (checked: boolean) => void;
}) {
  return (
    <Checkbox
      label="Do the work again"
      description="The work on this item was done; only its result was refused."
      checked={checked}
      onChange={(event) => onChange(event.target.checked)}
    />
  );
}

export const MayHaveBeenWorked = () => (
  <Notice>
    An abandoned item may have been worked after all. Check the other system first, or it could be worked
    twice.
  </Notice>
);

export const restoring = (target: Target, did = "Restored") =>
  batchedAction(target, did, (seen) => call("item_restore", seen), MOST_IDS_PER_CALL);

export function RestoreItems(target: Target) {
  return (
    <FormDialog title={`Restore ${howMany(target)}?`} confirm="Restore" onSubmit={restoring(target)}>
      <Chosen {...target} />
      <Text>
        Each gets back the status that it had, with all its tries. One that was waiting will be worked, even
        if its case was stopped.
      </Text>
    </FormDialog>
  );
}

export const canResubmit = (item: Listed) => ALLOWS.resubmit(item) && !item.stopped;

export const canMove = (item: Listed) => ALLOWS.move(item) && !item.stopped;

/** Lifting the stop of a success would pass nothing on. */
export const canGoOn = ({ stopped, status }: Listed) =>
  Boolean(stopped) && stopped !== "erased" && status !== "successful" && status !== "retried";

function onceItGoesOn({ status, work_done }: Listed): string {
  if (status === "deleted")
    return "It gets back the status that it had. If it was waiting, it will be worked.";
  if (status === "in_progress") return "Whoever has it finishes it as usual, and it is passed on as usual.";
  return work_done
    ? "It stays in Review. Its work is done, so choose Done by hand to pass it on."
    : "It stays in Review, and can then be resubmitted.";
}

export function LetGoOn({ items, onDone }: { items: Listed[]; onDone?: Target["onDone"] }) {
  const goOn = restoring(targetOf(items, onDone), "Lifted the stop on");
  const each = (words: (item: Listed) => string | null) => [...new Set(items.map(words))];
  return (
    <FormDialog
      title={`Let ${items.length === 1 ? "this case" : counted(items.length, "case")} go on?`}
      confirm="Let it go on"
      onSubmit={goOn}
    >
      <Chosen items={items} />
      <Text>Why it was stopped: {each(({ stopped }) => stopped && STOPS[stopped]).join(" ")}</Text>
      {each(onceItGoesOn).map((text) => (
        <Text key={text}>{text}</Text>
      ))}
    </FormDialog>
  );
}

export function ResubmitItems(target: Target) {
  const { ids, items } = target;
  const [again, setAgain] = useState(false);
  const resubmit = batchedAction(target, "Resubmitted", (seen) =>
    call("item_resubmit", { ...seen, even_if_work_done: again }),
  );
  return (
    <FormDialog title={`Resubmit ${howMany(target)}?`} confirm="Resubmit" onSubmit={resubmit}>
      <Chosen {...target} />
      <Text>
        Each gets a new try, with its retries counted from zero.{" "}
        {ids.length > 1 && "Any whose work was done is skipped."}
      </Text>
      {target.anyAbandoned && <MayHaveBeenWorked />}
      {ids.length === 1 && items?.[0]?.work_done && <RedoCheckbox checked={again} onChange={setAgain} />}
    </FormDialog>
  );
}

export function MoveItems(target: Target) {
  const others = useQueues()?.filter(({ name, standard }) => !standard && name !== target.queue) ?? [];
  const [queue, setQueue] = useState<number | null>(null);
  const move = batchedAction(target, "Moved", async (seen) => {
    if (!queue) throw invalid("queue", others.length > 0 ? "Choose a queue." : "There is no other queue.");
    return call("item_move", { ...seen, queue: await fetchQueueName(queue) });
  });
  return (
    <FormDialog title={`Move ${howMany(target)}`} confirm="Move" fields={["queue"]} onSubmit={move}>
      {({ errorAt }) => (
        <>
          <Chosen {...target} />
          <QueueChoice
            data-autofocus
            label="To queue"
            description="Each arrives there as new, under that queue's rules."
            queues={others}
            none=""
            value={queue}
            error={errorAt("queue")}
            onChange={setQueue}
          />
        </>
      )}
    </FormDialog>
  );
}

export const canVerify = (item: Listed) =>
  ALLOWS.clear_double_work(item) ||
  (ALLOWS.review(item) && (item.double_work || item.revision !== "verified"));

export function VerifyItems(target: Target) {
  const [note, setNote] = useState("");
  const verify = batchedAction(target, "Verified", (seen) =>
    call("item_review", { ...seen, revision: "verified", note: note.trim() || null }),
  );
  return (
    <FormDialog title={`Verify ${howMany(target)}?`} confirm="Verify" onSubmit={verify}>
      <Chosen {...target} />
      <Text>
        This says that it has been looked into and needs nothing more. It keeps its status, and no longer
        needs attention.
      </Text>
      <Textarea
        data-autofocus
        autosize
        label="Note"
        description="What you found. It is kept in the item's history."
        value={note}
        onChange={(event) => setNote(event.target.value)}
      />
    </FormDialog>
  );
}

export function AssignItems(target: Target) {
  const { name } = useSession();
  const [reviewer, setReviewer] = useState("");
  const names = useRead("reviewer_list", {}).data?.reviewers.map(({ name }) => name) ?? [];
  const assign = batchedAction(target, "Assigned", async (seen) => {
    if (!reviewer) throw invalid("reviewer", "Choose a reviewer.");
    return call("item_review", { ...seen, revision: "in_review", reviewer });
  });
  return (
    <FormDialog
      title={`Assign ${howMany(target)} to a reviewer`}
      confirm="Assign"
      fields={["reviewer"]}
      onSubmit={assign}
    >
      {({ errorAt }) => (
        <>
          <Chosen {...target} />
          <NativeSelect
            data-autofocus
            required
            label="Reviewer"
            description="It shows on their Work page, as a review request."
            data={[...new Set(["", name, ...names])]}
            value={reviewer}
            error={errorAt("reviewer")}
            onChange={(event) => setReviewer(event.target.value)}
          />
        </>
      )}
    </FormDialog>
  );
}

type Changes = Omit<EditMany, keyof Selection>;

export function ChangeItems(target: Target) {
  const [{ priority, deadline, postpone }, setChanges] = useState<Changes>({});
  const set = (change: Changes) => setChanges({ priority, deadline, postpone, ...change });
  const undated = deadline === undefined ? (target.items?.some((item) => !item.deadline) ?? true) : !deadline;
  const stops = useQueues()?.some(
    ({ name, stop_at_deadline }) => stop_at_deadline && name === (target.queue ?? name),
  );
  const change = batchedAction(target, "Changed", async (seen) => {
    if ([priority, deadline, postpone].every((value) => value === undefined))
      throw invalid("ids", "Tick what to change.");
    return call("item_edit_many", { ...seen, priority, deadline, postpone });
  });
  return (
    <FormDialog title={`Change ${howMany(target)}`} confirm="Change" onSubmit={change}>
      <Chosen {...target} />
      <Group grow align="flex-start">
        <Checkbox
          label="Change priority"
          checked={priority !== undefined}
          onChange={(event) => set({ priority: event.target.checked ? "high" : undefined })}
        />
        <div>
          {priority && (
            <Choice
              aria-label="Priority"
              labels={PRIORITY}
              value={priority}
              onChange={(priority) => set({ priority })}
            />
          )}
        </div>
      </Group>
      {priority && <PriorityNote queue={target.queue} undated={undated} />}
      <Group grow align="flex-start">
        <Checkbox
          label="Change deadline"
          checked={deadline !== undefined}
          onChange={(event) => set({ deadline: event.target.checked ? null : undefined })}
        />
        <div>
          {deadline !== undefined && (
            <TimeInput
              label="Deadline"
              defaultTime="23:59"
              value={deadline}
              onChange={(deadline) => set({ deadline })}
            />
          )}
        </div>
      </Group>
      <Group grow align="flex-start">
        <Checkbox
          label="Change postpone"
          checked={postpone !== undefined}
          onChange={(event) => set({ postpone: event.target.checked ? null : undefined })}
        />
        <div>
          {postpone !== undefined && (
            <PostponeInput
              label="Postpone until"
              value={postpone}
              onChange={(postpone) => set({ postpone })}
            />
          )}
        </div>
      </Group>
      {postpone && stops && (
        <Notice>
          In a queue that stops at the deadline, an item whose deadline comes before this time goes to Review
          then, and does not come back.
        </Notice>
      )}
    </FormDialog>
  );
}

export function TakeBack(target: Target) {
  const takeBack = batchedAction(target, "Took back", (seen) => call("item_take_back", seen));
  return (
    <FormDialog
      title={`Take this item back from ${target.items?.[0]?.agent}?`}
      confirm="Take back"
      danger
      onSubmit={takeBack}
    >
      <Chosen {...target} />
      <Text>
        It becomes Abandoned, because the work may already have been done. A queue that retries abandoned
        items may hand it out again. If its agent is still at work and reports before you change the item,
        that report counts.
      </Text>
    </FormDialog>
  );
}
