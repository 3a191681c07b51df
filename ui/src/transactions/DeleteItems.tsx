import { Checkbox, Stack, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { call } from "../api/backend";
import type { Changed, Skipped } from "../api/generated";
import { counted, itemName, number } from "../base/words";
import { DataTable } from "../components/DataTable";
import { FormDialog, useOpen } from "../components/dialogs";
import { Notice } from "../components/feedback";
import { whereNow } from "../components/Standing";
import { Wrapped } from "../components/Wrapped";
import {
  actedOn,
  Chosen,
  conclude,
  howMany,
  inBatches,
  MOST_IDS_PER_CALL,
  reasonsFor,
  report,
  someOf,
  type Target,
} from "./actions";

const CASES_SHOWN = 50;

const hasGoneOn = ({ field }: Skipped) => field === "stop";

export function DeleteItems({ verb = "Delete", ...target }: Target & { verb?: string }) {
  const [reason, setReason] = useState("");
  const [successful, setSuccessful] = useState(false);
  const open = useOpen();
  const remove = async () => {
    const outcome = await inBatches(
      target,
      `${verb}d`,
      (seen) => call("item_remove", { ...seen, reason, successful }),
      MOST_IDS_PER_CALL,
    );
    const goneOn = outcome.skipped.filter(hasGoneOn);
    if (goneOn.length === 0) return conclude(target, `${verb}d`, outcome);
    open(<StopAndDelete cases={await located(goneOn)} {...{ target, verb, reason, outcome }} />);
    await target.onDone?.(actedOn(target, outcome));
  };
  const mayHaveSucceeded =
    target.items?.some(({ status }) => status === "successful" || status === "retried") ?? true;
  return (
    <FormDialog
      title={`${verb} ${howMany(target)}?`}
      confirm={verb}
      danger
      fields={["reason"]}
      onSubmit={remove}
    >
      {({ errorAt }) => (
        <>
          <Chosen {...target} />
          <Text>
            Each goes with all its tries. It stays in its queue's list as Deleted, and can be restored.
          </Text>
          <TextInput
            data-autofocus
            required
            label="Reason"
            value={reason}
            error={errorAt("reason")}
            onChange={(event) => setReason(event.target.value)}
          />
          {(mayHaveSucceeded || successful || errorAt("ids")) && (
            <Checkbox
              label={`${verb} successful tries too`}
              description="Without this, an item that has succeeded is skipped."
              checked={successful}
              onChange={(event) => setSuccessful(event.target.checked)}
            />
          )}
        </>
      )}
    </FormDialog>
  );
}

interface Located {
  id: number;
  name: string;
  where: string;
}

/** The engine's own sentence stands in where the item does not say. */
async function located(skipped: Skipped[]): Promise<Located[]> {
  const locate = async ({ id, reason }: Skipped) => {
    const item = await call("item_get", { id }).catch(() => null);
    return { id, name: itemName(item ?? { id, reference: null }), where: (item && whereNow(item)) ?? reason };
  };
  return Promise.all(skipped.slice(0, CASES_SHOWN).map(locate));
}

interface StopProps {
  target: Target;
  verb: string;
  reason: string;
  /** Of deleting without stopping. */
  outcome: Changed;
  cases: Located[];
}

function StopAndDelete({ target, verb, reason, outcome: { changed, skipped }, cases }: StopProps) {
  const did = `${verb}d`;
  const goneOn = new Set(skipped.filter(hasGoneOn).map(({ id }) => id));
  const { ids, versions } = someOf(target, (id) => goneOn.has(id));
  const others = skipped.filter((it) => !hasGoneOn(it));
  const stop = async () =>
    report(
      `Stopped and ${did.toLowerCase()}`,
      await inBatches(
        { ...target, ids, versions },
        did,
        (seen) => call("item_remove", { ...seen, reason, stop: true }),
        MOST_IDS_PER_CALL,
      ),
    );
  const isOne = ids.length === 1;
  return (
    <FormDialog
      title={
        isOne ? "This case has gone on. Stop it?" : `${number(ids.length)} cases have gone on. Stop them?`
      }
      size={560}
      confirm={`Stop and ${verb.toLowerCase()}`}
      danger
      onSubmit={stop}
    >
      <Text>
        {changed > 0 && `${did} ${counted(changed, "item")}. `}
        {isOne ? "The item below was" : "The items below were"} skipped, as the work goes on in a later queue.
      </Text>
      <Stack mah={260}>
        <DataTable
          label="Cases that have gone on"
          rows={cases}
          columns={[
            { title: "Item", share: 35, cell: ({ name }) => name },
            { title: "Its case is now", cell: ({ where }) => <Wrapped>{where}</Wrapped> },
          ]}
        />
      </Stack>
      {ids.length > cases.length && <Text c="dimmed">And {number(ids.length - cases.length)} more.</Text>}
      <Text>
        Stopping deletes what waits there. Whoever is working on it is told, and it goes no further. Work that
        is already done is not undone.
      </Text>
      {others.length > 0 && (
        <Notice color="gray" title={`Skipped ${number(others.length)} for other reasons`}>
          {reasonsFor(others)}
        </Notice>
      )}
    </FormDialog>
  );
}
