// What whoever marks several items as done in a control must see first.

import { Text } from "@mantine/core";
import { call } from "../api/backend";
import type { Controls, Item } from "../api/generated";
import { counted, itemName, number } from "../base/words";
import { Notice } from "../components/feedback";
import { fieldsOf, listed } from "../data/controls";
import type { Target } from "./actions";

/** Each is a request of its own. */
const ITEMS_READ = 500;

export interface Cases {
  /** How many of those in a control each person entered. */
  enteredBy: Map<string, number>;
  /** The engine skips these, since nobody has seen their changes. */
  changed: { item: Item; changes: Controls["changes"] }[];
  unread: number;
}

export async function fetchCases({ ids, queue }: Target): Promise<Cases> {
  const cases: Cases = { enteredBy: new Map(), changed: [], unread: 0 };
  const { queues } = await call("queue_list", {});
  for (const { name, different_person } of queues) {
    if (!different_person || name !== (queue ?? name)) continue;
    const inControl = (await call("item_select", { queue: name, ids })).ids;
    cases.unread += Math.max(0, inControl.length - ITEMS_READ);
    const read = async (id: number) => ({ id, ...(await call("item_controls", { id })) });
    for (const { id, entered, changes } of await Promise.all(inControl.slice(0, ITEMS_READ).map(read))) {
      if (entered) cases.enteredBy.set(entered.actor, (cases.enteredBy.get(entered.actor) ?? 0) + 1);
      if (changes.length > 0) cases.changed.push({ item: await call("item_get", { id }), changes });
    }
  }
  return cases;
}

export function CasesToDecide({ enteredBy, changed, unread }: Cases) {
  return (
    <>
      {changed.length > 0 && (
        <Notice title={`${counted(changed.length, "item")} will be skipped`}>
          Mark each by itself, to see how and why it was changed on its way.
          {changed.map(({ item, changes }) => (
            <div key={item.id}>
              <b>{itemName(item)}</b>: {listed(fieldsOf(changes))}
            </div>
          ))}
        </Notice>
      )}
      {unread > 0 && (
        <Notice title={`${number(unread)} of these have not been looked at`}>
          Any whose values were changed on the way will be skipped too.
        </Notice>
      )}
      {enteredBy.size > 0 && (
        <Text className="user-text">
          Entered by {[...enteredBy].map(([actor, count]) => `${actor} (${number(count)})`).join(", ")}.
        </Text>
      )}
    </>
  );
}
