import { Button, List } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { call } from "../api/backend";
import { type Item, STOPS, type Stop } from "../api/generated";
import { attempt } from "../api/hooks";
import { useCan } from "../base/session";
import { itemName } from "../base/words";
import { useOpen } from "../components/dialogs";
import { Notice } from "../components/feedback";
import { LetGoOn } from "../transactions/actions";

/** `wasHandedOver` matters because handing such an item back sends it to Review. */
export function Stopped({ item, stop, wasHandedOver }: { item: Item; stop: Stop; wasHandedOver: boolean }) {
  const open = useOpen();
  const can = useCan();
  // `item` is as it was claimed, before the stop changed it.
  const letGoOn = async () => open(<LetGoOn items={[await call("item_get", { id: item.id })]} />);
  const otherwise =
    item.previous_id === null
      ? "The item is then deleted."
      : "The item is then deleted, or goes to Review if an earlier try may have done the work.";
  return (
    <Notice color="red" title="This case has been stopped">
      {STOPS[stop]} Do no more on it.
      <List mt={4}>
        <List.Item>
          If you have not done the work, choose <b>Hand back</b>.{" "}
          {wasHandedOver ? "The item goes to Review." : otherwise}
        </List.Item>
        <List.Item>
          If you have done any of it, say below how it ended. That is recorded for review, and the case goes
          no further.
        </List.Item>
      </List>
      {can("item_restore") && (
        <Button mt={6} variant="default" onClick={() => attempt(letGoOn)}>
          Let the case go on
        </Button>
      )}
    </Notice>
  );
}

/** Goes by the reply, since the stop may have come after the page last looked. False if there was none. */
export function tellIfStopped(ended: Item): boolean {
  if (!ended.stopped) return false;
  const isDeleted = ended.status === "deleted";
  const recorded = ended.work_done ? "Your work is on record, but the" : "The";
  notifications.show({
    title: `${itemName(ended)} ${isDeleted ? "is deleted" : "waits for review"}`,
    message: `${recorded} case is stopped, and goes no further. ${STOPS[ended.stopped]}`,
    color: "orange",
    autoClose: 12_000,
  });
  return true;
}
