import { NativeSelect, Text, Textarea } from "@mantine/core";
import { useState } from "react";
import { call } from "../api/backend";
import type { Decision, Item, Json, Queue } from "../api/generated";
import { invalid } from "../api/hooks";
import { itemName } from "../base/words";
import { FormDialog } from "../components/dialogs";
import { Notice } from "../components/feedback";
import { useQueues } from "../components/queueById";
import { Section } from "../components/Section";
import { CaseNotices, fixedValues, useControls } from "../data/controls";
import { DataForm, useDataForm } from "../data/DataForm";
import { Values } from "../data/Values";
import { batchedAction, Chosen, howMany, type Target } from "./actions";
import { type Cases, CasesToDecide, fetchCases } from "./Deciding";

/** A transaction as it is now, with the queue that it is in now. */
export async function fetchItem(id: number): Promise<{ item: Item; queue: Queue }> {
  const item = await call("item_get", { id });
  return { item, queue: await call("queue_get", { queue: item.queue }) };
}

/**
 * The dialog. One item's output can be corrected in it; many keep each its own.
 * It keeps to the version that was chosen, as a newer one would come up under a note about the older.
 */
export async function doneByHand(target: Target) {
  const [id, ...more] = target.ids;
  if (id === undefined || more.length > 0)
    return <DoneByHand target={target} cases={await fetchCases(target)} />;
  const { item, queue } = await fetchItem(id);
  return (
    <DoneByHand
      target={{ ...target, items: [item], queue: queue.name }}
      item={item}
      schema={queue.output_schema}
    />
  );
}

const leadsTo = ({ to, routed }: Decision) =>
  routed ? "goes by the routes" : to === null ? "ends the case" : `goes to ${to}`;

interface Props {
  target: Target;
  /** If it is only one, with the schema of its output. */
  item?: Item;
  schema?: Json | null;
  /** If they are several. */
  cases?: Cases;
}

function DoneByHand({ target, item, schema = null, cases }: Props) {
  const [note, setNote] = useState("");
  const [decision, setDecision] = useState("");
  const queue = useQueues()?.find(({ name }) => name === target.queue);
  const controls = useControls(item?.id).data;
  const fixed = fixedValues(controls, item?.data ?? null);
  const form = useDataForm(item?.output ?? null, schema, { queue, fixed });
  const decisions = queue?.decisions ?? [];
  const stopped = target.items?.filter((item) => item.stopped) ?? [];
  const isStopped = stopped.length === target.ids.length;
  const decided = decisions.filter(({ name }) => name === decision);
  const exits =
    decisions.length === 0 || decided[0]?.routed
      ? [...(queue?.routes ?? []), { to: queue?.next_queue }]
      : decided;
  // A note alone may stand for the work, unless the next queue counts on its output.
  const needed = Boolean(item?.output || (schema && !isStopped && exits.some(({ to }) => to)));
  const done = batchedAction(target, "Finished", async (seen) => {
    if (decisions.length > 0 && !decision) throw invalid("decision", "Choose a decision.");
    const hasOutput = needed || form.entries.some((entry) => entry.text !== "");
    return call("item_done_by_hand", {
      ...seen,
      note,
      decision: decision || null,
      output: hasOutput ? await form.checked() : null,
    });
  });
  return (
    <FormDialog
      title={`Mark ${howMany(target)} as done by hand?`}
      size={560}
      confirm="Mark as done"
      fields={["note", "decision"]}
      onSubmit={done}
    >
      {({ errorAt }) => (
        <>
          <Chosen {...target} />
          {stopped.length > 0 && (
            <Notice
              title={
                target.ids.length === 1
                  ? "This case is stopped"
                  : `Stopped: ${stopped.map(itemName).join(", ")}`
              }
            >
              The work is recorded, but a stopped case goes no further. To have it passed on, a manager must
              first let it go on.
            </Notice>
          )}
          <CaseNotices controls={controls} />
          {item && controls && (controls.is_control || controls.changes.length > 0) && (
            <Values
              json={item.data}
              schema={queue?.specific_schema}
              queue={item.queue}
              changes={controls.changes}
              empty=""
            />
          )}
          {cases && <CasesToDecide {...cases} />}
          {decisions.length > 0 && (
            <NativeSelect
              required
              label="Decision"
              data={[
                { value: "", label: "Choose…" },
                ...decisions.map((it) => ({
                  value: it.name,
                  label: isStopped ? it.name : `${it.name} (${leadsTo(it)})`,
                })),
              ]}
              value={decision}
              error={errorAt("decision")}
              onChange={(event) => setDecision(event.target.value)}
            />
          )}
          <Textarea
            data-autofocus
            required
            autosize
            label="Note"
            description={`How the work was done${decisions.length > 0 ? ", and the reason for the decision" : ""}. It counts as Successful, marked as manual.`}
            value={note}
            error={errorAt("note")}
            onChange={(event) => setNote(event.target.value)}
          />
          {item ? (
            <Section title={needed ? "Output" : "Output (optional)"}>
              <DataForm form={form} />
            </Section>
          ) : (
            <Text c="dimmed">
              Each keeps the output that its try reported. Any whose output does not fit its queue's output
              fields is skipped: mark that one by itself to correct it.
              {!target.items && " A stopped case goes no further."}
            </Text>
          )}
        </>
      )}
    </FormDialog>
  );
}
