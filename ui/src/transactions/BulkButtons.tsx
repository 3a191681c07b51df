import { Button, Group } from "@mantine/core";
import {
  IconAdjustments,
  IconArrowBackUp,
  IconArrowRight,
  IconChecks,
  IconPlayerPlay,
  IconRefresh,
  IconTrash,
  IconUserCheck,
  IconUserPlus,
  IconUserShare,
} from "@tabler/icons-react";
import type { ReactNode } from "react";
import { ALLOWS, type Listed } from "../api/generated";
import { attempt } from "../api/hooks";
import { useCan } from "../base/session";
import { MoreMenu } from "../components/DataTable";
import { useOpen } from "../components/dialogs";
import {
  AssignItems,
  ChangeItems,
  canGoOn,
  canMove,
  canResubmit,
  canVerify,
  LetGoOn,
  MoveItems,
  RestoreItems,
  ResubmitItems,
  type Target,
  targetOf,
  VerifyItems,
} from "./actions";
import { AssignWork } from "./assigning";
import { DeleteItems } from "./DeleteItems";
import { doneByHand } from "./DoneByHand";

export type Confirmation = (target: Target) => ReactNode | Promise<ReactNode>;

/** Actions on many rows. `dialogFor` gives the chosen action's confirmation its rows. */
export function useBulkCommands(
  verb: string,
  dialogFor: (confirmation: Confirmation) => ReactNode | Promise<ReactNode>,
) {
  const open = useOpen();
  const ask = (confirmation: Confirmation) => () => attempt(async () => open(await dialogFor(confirmation)));
  return {
    restore: {
      label: "Restore",
      needs: "item_restore",
      icon: IconArrowBackUp,
      run: ask((target) => <RestoreItems {...target} />),
    },
    goOn: {
      label: "Let stopped cases go on",
      short: "Let go on",
      needs: "item_restore",
      icon: IconPlayerPlay,
      run: ask(({ items = [], onDone }) => <LetGoOn items={items.filter(canGoOn)} onDone={onDone} />),
    },
    resubmit: {
      label: "Resubmit",
      needs: "item_resubmit",
      icon: IconRefresh,
      run: ask((target) => <ResubmitItems {...target} />),
    },
    done: {
      label: "Done by hand",
      needs: "item_done_by_hand",
      icon: IconUserCheck,
      run: ask(doneByHand),
    },
    verify: {
      label: "Verify",
      needs: "item_review",
      icon: IconChecks,
      run: ask((target) => <VerifyItems {...target} />),
    },
    assign: {
      label: "Assign a reviewer",
      needs: "item_review",
      icon: IconUserPlus,
      run: ask((target) => <AssignItems {...target} />),
    },
    own: {
      label: "Assign",
      needs: "item_assign",
      icon: IconUserShare,
      run: ask((target) => <AssignWork {...target} />),
    },
    change: {
      label: "Change priority or dates",
      short: "Change",
      needs: "item_edit_many",
      icon: IconAdjustments,
      run: ask((target) => <ChangeItems {...target} />),
    },
    move: {
      label: "Move",
      needs: "item_move",
      icon: IconArrowRight,
      run: ask((target) => <MoveItems {...target} />),
    },
    remove: {
      label: verb,
      needs: "item_remove",
      icon: IconTrash,
      danger: true,
      run: ask((target) => <DeleteItems verb={verb} {...target} />),
    },
  } as const;
}

/** Which rows each action suits, with the likeliest action first. */
const APPLIES_TO = {
  restore: (item: Listed) => ALLOWS.restore(item) && !item.stopped,
  resubmit: canResubmit,
  goOn: canGoOn,
  change: ALLOWS.edit,
  verify: canVerify,
  own: ALLOWS.assign,
  assign: ALLOWS.review,
  done: ALLOWS.done_by_hand,
  move: canMove,
};

/** What ticking rows brings up: the actions that suit any of them. */
export function BulkButtons({
  items,
  onDone,
  verb = "Delete",
}: {
  items: Listed[];
  onDone: Target["onDone"];
  verb?: string;
}) {
  const can = useCan();
  const commands = useBulkCommands(verb, (confirmation) => confirmation(targetOf(items, onDone)));
  const [first, ...others] = (Object.keys(APPLIES_TO) as (keyof typeof APPLIES_TO)[])
    .filter((name) => items.some(APPLIES_TO[name]) && can(commands[name].needs))
    .map((name) => commands[name]);
  return (
    items.length > 0 && (
      <Group gap="xs" flex="none" wrap="nowrap">
        {first && (
          <Button variant="light" leftSection={<first.icon size={15} />} onClick={first.run}>
            {"short" in first ? first.short : first.label}
          </Button>
        )}
        {items.some(ALLOWS.remove) && can("item_remove") && (
          <Button
            color="red"
            variant="light"
            leftSection={<IconTrash size={15} />}
            onClick={commands.remove.run}
          >
            {verb} ({items.length})
          </Button>
        )}
        <MoreMenu label="More" of="the ticked rows" commands={others} />
      </Group>
    )
  );
}
