import type { Item } from "../api/generated";
import { useRead } from "../api/hooks";
import { Notice } from "../components/feedback";
import { exactTime } from "../components/Time";

/** The latest hand-over of this try. */
export function useHandOver(item: Item) {
  const events = useRead("item_history", { id: item.id }).data?.events ?? [];
  return events.findLast(({ item_id, action }) => item_id === item.id && action === "handed_over");
}

/** An item that was handed over looks like any other, though part of its work may be done. */
export function HandedOver({ item }: { item: Item }) {
  const handOver = useHandOver(item);
  const isDoubled = useRead("item_get", { id: item.id }).data?.double_work;
  if (!handOver) return null;
  const holder: string = (handOver.before && JSON.parse(handOver.before.$json).agent) ?? "Its earlier holder";
  if (isDoubled)
    return (
      <Notice color="red" title={`${holder} has reported on this item after all`}>
        The work may be done. Look in History and in the other system before you do any more.
      </Notice>
    );
  const did = handOver.at === item.started ? "handed you this item" : "handed this item over";
  return (
    <Notice title={`${handOver.actor} ${did} on ${exactTime(handOver.at)}`}>
      {holder} had it open, and some of the work may be done already. Check the other system first, and what
      has been typed here.
    </Notice>
  );
}
