// "The next one where Company is UK01". The choice stands until it is removed, for each person and queue.

import { Input, NativeSelect, Pill, Text } from "@mantine/core";
import { readLocalStorageValue, useLocalStorage } from "@mantine/hooks";
import { useState } from "react";
import { flushSync } from "react-dom";
import { call } from "../api/backend";
import type { Condition, Queue } from "../api/generated";
import { invalid, useRead } from "../api/hooks";
import { useSession } from "../base/session";
import { FormDialog } from "../components/dialogs";
import { fetchQueueName } from "../components/queueById";
import { ConditionInput } from "../data/ConditionInput";
import { fieldNamed, labelOf } from "../data/fields";
import {
  checkedCondition,
  conditionOf,
  isNumeric,
  numberOf,
  shownOf,
  textOf,
  withNumber,
} from "../data/operators";

interface ClaimFilter {
  field: string;
  value: string;
  /** In JSON's spelling, if the value is compared as a number. */
  number?: string;
  words: string;
}

const keyOf = (account: number | null, queue: Queue) => `take-only ${account} ${queue.id}`;

function useClaimFilter(queue: Queue) {
  const key = keyOf(useSession().account, queue);
  return useLocalStorage<ClaimFilter | null>({ key, defaultValue: null, getInitialValueInEffect: false });
}

function asCondition({ field, value, number }: ClaimFilter): Condition {
  const condition = conditionOf(field, "equals", value);
  return number ? withNumber(condition, number) : condition;
}

/** For a claim, with the words that say so. */
export function readClaimFilter(
  account: number | null,
  queue: Queue,
): { where: Condition[]; words: string } | null {
  const filter = readLocalStorageValue<ClaimFilter | null>({
    key: keyOf(account, queue),
    defaultValue: null,
  });
  return filter && { where: [asCondition(filter)], words: filter.words };
}

export function ClaimFilterPill({ queue, lead }: { queue: Queue; lead: string }) {
  const [filter, setFilter] = useClaimFilter(queue);
  return (
    filter && (
      <Pill
        maw={320}
        withRemoveButton
        removeButtonProps={{ "aria-label": `Remove: ${filter.words}`, "aria-hidden": false, tabIndex: 0 }}
        onRemove={() => setFilter(null)}
      >
        {lead} {filter.words}
      </Pill>
    )
  );
}

export function ClaimFilterDialog({ queue, take }: { queue: Queue; take: () => Promise<void> }) {
  const [filter, setFilter] = useClaimFilter(queue);
  const read = useRead("field_list", { queue: queue.name }, { once: true }).data;
  const fields = read?.fields.filter(({ kind }) => kind !== "json") ?? [];
  const [typed, setTyped] = useState(filter && asCondition(filter));
  const known = fieldNamed(fields, typed?.field);
  const field = known ?? fields[0];
  const condition = (known && typed) || conditionOf(field?.name ?? "", "equals", "");
  const numeric = isNumeric(
    "equals",
    field,
    Boolean(field && read && read.fields.indexOf(field) < read.declared),
  );

  const submit = async () => {
    if (!field) throw invalid("where", "The items of this queue have no fields.");
    const value = textOf(condition).trim();
    if (!value) throw invalid("where", "Give the value to look for.");
    const checked = await checkedCondition(condition, numeric, "where");
    const wanted = {
      field: field.name,
      value,
      number: numberOf(checked),
      words: `${labelOf(fields, field.name)} is ${shownOf(checked).trim()}`,
    };
    // A value that does not suit its field is refused here, and not at every later claim.
    await call("item_list", {
      queue: await fetchQueueName(queue.id),
      status: ["in_progress"],
      where: [asCondition(wanted)],
      limit: 1,
    });
    flushSync(() => setFilter(wanted));
    await take();
  };
  return (
    <FormDialog title={`Take from ${queue.name}`} confirm="Take next item" onSubmit={submit}>
      <NativeSelect
        label="Only items where"
        data={fields.map(({ name, title }) => ({ value: name, label: title ?? name }))}
        value={field?.name ?? ""}
        onChange={(event) => setTyped(conditionOf(event.target.value, "equals", ""))}
      />
      <Input.Wrapper label="Has the value" labelElement="div">
        <ConditionInput label="Has the value" {...{ field, condition, numeric }} onChange={setTyped} />
      </Input.Wrapper>
      <Text c="dimmed">This also holds for the items that you take after it, until you remove it.</Text>
    </FormDialog>
  );
}
