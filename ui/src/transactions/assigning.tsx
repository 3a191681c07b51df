// Giving items to people: waiting ones, and one that somebody holds.

import { Checkbox, Divider, NativeSelect, ScrollArea, SimpleGrid, Text } from "@mantine/core";
import { useState } from "react";
import { call } from "../api/backend";
import { invalid, useRead } from "../api/hooks";
import { number } from "../base/words";
import { FormDialog } from "../components/dialogs";
import { Notice, Problem } from "../components/feedback";
import { batchedAction, Chosen, howMany, MOST_IDS_PER_CALL, type Target } from "./actions";

/** The choice of who gets some work: one, several who share it evenly, or nobody. */
export function useRecipients({ queue, except }: { queue?: string | null; except?: string }) {
  const read = useRead("load_list", { queue });
  const loads = read.data?.loads.filter(({ name }) => name !== except) ?? [];
  const [names, setNames] = useState<string[] | null>([]);
  const field = (
    <>
      <Problem failure={read.error} />
      <Checkbox.Group
        label="To"
        description={
          read.data && loads.length === 0
            ? "Nobody else may work these items. An administrator can add people."
            : "Tick several to share the items evenly."
        }
        value={names ?? []}
        onChange={setNames}
      >
        <ScrollArea.Autosize mah={260} mt="xs" type="auto">
          <SimpleGrid cols={2} spacing="xs" p={2} className="user-text">
            {loads.map(({ name, kind, assigned }) => (
              <Checkbox
                key={name}
                value={name}
                label={name}
                description={`${kind === "agent" ? "Robot, has" : "Has"} ${number(assigned)} waiting`}
              />
            ))}
          </SimpleGrid>
        </ScrollArea.Autosize>
      </Checkbox.Group>
      <Divider />
      <Checkbox
        px={2}
        label="Nobody"
        description="Anybody may take them."
        checked={names === null}
        onChange={(event) => setNames(event.target.checked ? null : [])}
      />
    </>
  );
  const chosen = () => {
    if (names?.length === 0) throw invalid("to", "Tick who gets the work.");
    return names ? { among: names } : { to: null };
  };
  return { field, chosen, isNobody: names === null, count: names?.length || 1 };
}

export function AssignWork(target: Target) {
  const { field, chosen, isNobody, count } = useRecipients({ queue: target.queue });
  const assign = batchedAction(
    target,
    isNobody ? "Freed" : "Assigned",
    async (seen) => call("item_assign", { ...seen, ...chosen() }),
    // Each request starts again with the first name.
    MOST_IDS_PER_CALL - (MOST_IDS_PER_CALL % count),
  );
  const mayHaveFailed = target.items?.some(({ status }) => status !== "new") ?? true;
  return (
    <FormDialog title={`Assign ${howMany(target)}`} confirm="Assign" onSubmit={assign}>
      <Chosen {...target} />
      <Text>
        A waiting item goes only to the one who has it, before their other work.
        {mayHaveFailed && " A Failed or Abandoned one becomes their review request."}
      </Text>
      {field}
    </FormDialog>
  );
}

export const CheckFirst = ({ holder }: { holder?: string | null }) => (
  <Notice>
    {holder} can then no longer finish it, but may have done some of the work already. Whoever takes over
    should check the other system first.
  </Notice>
);

export function HandOver(target: Target) {
  const item = target.items?.[0];
  const loads = useRead("load_list", { queue: target.queue }).data?.loads ?? [];
  const names = loads
    .filter(({ kind, name }) => kind === "person" && name !== item?.agent)
    .map(({ name }) => name);
  const [to, setTo] = useState("");
  const handOver = batchedAction(target, "Handed over", async (seen) => {
    if (!to) throw invalid("to", "Choose who takes over.");
    return call("item_hand_over", { ...seen, to });
  });
  return (
    <FormDialog title={`Hand this item over from ${item?.agent}?`} confirm="Hand over" onSubmit={handOver}>
      <Chosen {...target} />
      <NativeSelect
        data-autofocus
        required
        label="To"
        description="It opens on their Work page, with what has been typed and attached."
        data={["", ...names]}
        value={to}
        onChange={(event) => setTo(event.target.value)}
      />
      <CheckFirst holder={item?.agent} />
    </FormDialog>
  );
}
