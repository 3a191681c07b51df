import {
  IconArrowBackUp,
  IconArrowRight,
  IconChecks,
  IconCopy,
  IconHandOff,
  IconHandStop,
  IconPencil,
  IconRefresh,
  IconTrash,
  IconUserCheck,
} from "@tabler/icons-react";
import type { ReactNode } from "react";
import { call } from "../api/backend";
import type { Item, Queue, Status } from "../api/generated";
import { attempt } from "../api/hooks";
import type { Command } from "../components/DataTable";
import { useOpen } from "../components/dialogs";
import { useDesk } from "../work/desk";
import { DeleteItems, DoneByHand, MoveItems, ResubmitItems, report, TakeBack } from "./actions";
import { canResubmit } from "./BulkButtons";
import { ItemForm } from "./ItemForm";

/** What can be done to a transaction in its present status. `onLeave` runs before going to Work. */
export function useItemCommands(onLeave?: () => void) {
  const open = useOpen();
  const { take } = useDesk();
  return (item: Item, queue: Queue): (Command | false)[] => {
    const is = (...statuses: Status[]) => statuses.includes(item.status);
    const show = (dialog: ReactNode) => () => open(dialog);
    const [items, ids] = [[item], [item.id]];
    const broken = is("failed", "abandoned");
    const ready = is("new") && !(item.postpone && Date.parse(item.postpone) > Date.now());
    const work = () => {
      onLeave?.();
      take(queue, item.id);
    };
    return [
      ready && { label: "Work on this item", icon: IconHandStop, run: work },
      canResubmit(item) && {
        label: "Resubmit",
        icon: IconRefresh,
        run: show(<ResubmitItems items={items} />),
      },
      (broken || is("new")) && {
        label: "Edit",
        icon: IconPencil,
        run: show(<ItemForm queue={queue} edit={item} />),
      },
      { label: "Clone", icon: IconCopy, run: show(<ItemForm queue={queue} clone={item} />) },
      is("new") && { label: "Move", icon: IconArrowRight, run: show(<MoveItems items={items} />) },
      (broken || is("new")) && {
        label: "Done by hand",
        icon: IconUserCheck,
        run: show(<DoneByHand items={items} schema={queue.output_schema} />),
      },
      broken &&
        item.revision !== "verified" && {
          label: "Verify",
          icon: IconChecks,
          run: () =>
            attempt(async () => report("Verified", await call("item_review", { ids, revision: "verified" }))),
        },
      is("in_progress") && { label: "Take back", icon: IconHandOff, run: show(<TakeBack item={item} />) },
      is("deleted") && {
        label: "Restore",
        icon: IconArrowBackUp,
        run: () => attempt(async () => report("Restored", await call("item_restore", { ids }))),
      },
      !is("in_progress", "deleted") && {
        label: "Delete",
        icon: IconTrash,
        danger: true,
        run: show(<DeleteItems items={items} />),
      },
    ];
  };
}
