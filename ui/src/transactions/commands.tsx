import {
  IconArrowBackUp,
  IconArrowRight,
  IconChecks,
  IconCopy,
  IconEraser,
  IconHandOff,
  IconHandStop,
  IconMessageReply,
  IconPencil,
  IconPencilCheck,
  IconPlayerPlay,
  IconRefresh,
  IconTrash,
  IconUserCheck,
  IconUserPlus,
  IconUserShare,
} from "@tabler/icons-react";
import type { ReactNode } from "react";
import { ALLOWS, type Item, type Listed, type Queue } from "../api/generated";
import { attempt } from "../api/hooks";
import { useCan, useSession } from "../base/session";
import type { Command } from "../components/DataTable";
import { useOpen } from "../components/dialogs";
import { useQueues } from "../components/queueById";
import { useDesk } from "../desk/desk";
import { AnswerReview } from "./AnswerReview";
import {
  AssignItems,
  canGoOn,
  canMove,
  canResubmit,
  canVerify,
  LetGoOn,
  MoveItems,
  ResubmitItems,
  restoring,
  TakeBack,
  targetOf,
  VerifyItems,
} from "./actions";
import { AssignWork, HandOver } from "./assigning";
import { DeleteItems } from "./DeleteItems";
import { doneByHand, fetchItem } from "./DoneByHand";
import { EraseCase } from "./EraseCase";
import { ItemForm } from "./ItemForm";

/** What this person can do to a transaction in its present status. `onLeave` runs before going to Work. */
export function useItemCommands({ onLeave, verb = "Delete" }: { onLeave?: () => void; verb?: string } = {}) {
  const open = useOpen();
  const can = useCan();
  const { name, account } = useSession();
  const { take } = useDesk();
  const queues = useQueues();
  return (item: Listed): Command[] => {
    const show = (dialog: ReactNode) => () => open(dialog);
    const withQueue = (action: (queue: Queue, now: Item) => unknown) => () =>
      attempt(async () => {
        const now = await fetchItem(item.id);
        return action(now.queue, now.item);
      });
    const form = (purpose: "edit" | "clone" | "correct") =>
      withQueue((queue, now) => open(<ItemForm queue={queue} from={now} purpose={purpose} />));
    const target = targetOf([item]);
    const takesAdds = queues?.find(({ name }) => name === item.queue)?.takes_adds ?? true;
    const broken = ALLOWS.review(item);
    const ready =
      ALLOWS.claim(item) &&
      (!item.owner || item.owner === name) &&
      !item.blocked &&
      !item.withheld &&
      !item.process &&
      !(item.postpone && Date.parse(item.postpone) > Date.now());
    const work = withQueue((queue) => {
      onLeave?.();
      return take(queue, item.id);
    });
    const commands: (Command | false)[] = [
      ready && { label: "Work on this item", needs: "claim", icon: IconHandStop, run: work },
      broken &&
        account !== null &&
        item.revision === "in_review" &&
        item.reviewer === name && {
          label: "Answer review request",
          needs: "review_answer",
          icon: IconMessageReply,
          run: show(<AnswerReview item={item} />),
        },
      canResubmit(item) && {
        label: "Resubmit",
        needs: "item_resubmit",
        icon: IconRefresh,
        run: show(<ResubmitItems {...target} />),
      },
      broken &&
        !item.stopped && {
          label: "Correct and resubmit",
          needs: "item_resubmit",
          icon: IconPencilCheck,
          run: form("correct"),
        },
      ALLOWS.edit(item) && { label: "Edit", needs: "item_edit", icon: IconPencil, run: form("edit") },
      takesAdds && { label: "Clone", needs: "item_clone", icon: IconCopy, run: form("clone") },
      item.status === "new" &&
        !item.process && {
          label: "Assign",
          needs: "item_assign",
          icon: IconUserShare,
          run: show(<AssignWork {...target} />),
        },
      canMove(item) &&
        !item.process && {
          label: "Move",
          needs: "item_move",
          icon: IconArrowRight,
          run: show(<MoveItems {...target} />),
        },
      ALLOWS.done_by_hand(item) && {
        label: "Done by hand",
        needs: "item_done_by_hand",
        icon: IconUserCheck,
        run: () => attempt(async () => open(await doneByHand(target))),
      },
      canVerify(item) && {
        label: "Verify",
        needs: "item_review",
        icon: IconChecks,
        run: show(<VerifyItems {...target} />),
      },
      canGoOn(item) && {
        label: "Let the case go on",
        needs: "item_restore",
        icon: IconPlayerPlay,
        run: show(<LetGoOn items={[item]} />),
      },
      broken && {
        label: "Assign a reviewer",
        needs: "item_review",
        icon: IconUserPlus,
        run: show(<AssignItems {...target} />),
      },
      ALLOWS.hand_over(item) &&
        item.revision !== "verified" &&
        !item.process && {
          label: "Hand over",
          needs: "item_hand_over",
          icon: IconUserShare,
          run: show(<HandOver {...target} />),
        },
      ALLOWS.take_back(item) && {
        label: "Take back",
        needs: "item_take_back",
        icon: IconHandOff,
        run: show(<TakeBack {...target} />),
      },
      ALLOWS.restore(item) &&
        !item.stopped && {
          label: "Restore",
          needs: "item_restore",
          icon: IconArrowBackUp,
          run: () => attempt(restoring(target)),
        },
      ALLOWS.remove(item) && {
        label: verb,
        needs: "item_remove",
        icon: IconTrash,
        danger: true,
        run: show(<DeleteItems verb={verb} {...target} />),
      },
      {
        label: "Erase case…",
        needs: "case_erase",
        icon: IconEraser,
        danger: true,
        run: show(<EraseCase id={item.id} />),
      },
    ];
    const allowed = commands.filter((command): command is Command => command !== false && can(command.needs));
    // Another try would repeat work that is done, so the first buttons must not offer one.
    const first = [
      "review_answer",
      item.stopped ? "item_restore" : "item_edit",
      "item_done_by_hand",
      "item_review",
    ];
    const comesFirst = ({ needs }: Command) => item.work_done && first.some((it) => it === needs);
    return [...allowed.filter(comesFirst), ...allowed.filter((command) => !comesFirst(command))];
  };
}
