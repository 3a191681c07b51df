// Actions on all that match a filter. "All" means those that were counted when it was chosen.

import { Text } from "@mantine/core";
import { IconListCheck } from "@tabler/icons-react";
import { useState } from "react";
import { call } from "../api/backend";
import type { ItemQuery, Listed, Status } from "../api/generated";
import { invalid } from "../api/hooks";
import { counted, number } from "../base/words";
import { MoreMenu } from "../components/DataTable";
import { FormDialog, useOpen } from "../components/dialogs";
import type { Target } from "./actions";
import { type Confirmation, useBulkCommands } from "./BulkButtons";

const allowsStatus = ({ status }: ItemQuery, wanted: Status) => !status?.length || status.includes(wanted);

/** All that match now. The rows that are `shown` keep the versions on screen, which may be older. */
export async function matching(filter: ItemQuery, shown: Listed[] = []): Promise<Target> {
  const { ids, versions } = await call("item_select", filter);
  const abandoned =
    allowsStatus(filter, "abandoned") &&
    (await call("item_list", { ...filter, status: ["abandoned"], limit: 1 }));
  const onScreen = new Map(shown.map(({ id, version }) => [id, version]));
  return {
    ids,
    versions: versions.map((version, at) => onScreen.get(ids[at] ?? 0) ?? version),
    queue: filter.queue,
    anyAbandoned: abandoned && abandoned.total > 0,
  };
}

export const recounted = (shown: number, now: number) =>
  shown === now
    ? `The list showed ${counted(shown, "item")}. As many matched when you chose, but not the same.`
    : `The list showed ${counted(shown, "item")}, but ${number(now)} matched when you chose.`;

/** One item may have left as another came, which the count alone does not show. */
function isAsShown({ ids }: Target, count: number, rows: Listed[]) {
  const matches = new Set(ids);
  return ids.length === count && rows.every(({ id }) => matches.has(id));
}

interface Props {
  filter: ItemQuery;
  /** How many the screen says that there are. */
  count: number;
  rows?: Listed[];
  /** These stand for All, until they have left the filter or `forget` is chosen. */
  exported?: { target: Target; forget: () => void };
  /** Makes it a row's menu, in place of the All button. */
  of?: string;
  verb?: string;
}

export function MatchingMenu({ filter, count, rows = [], exported, of, verb = "Delete" }: Props) {
  const [chosen, setChosen] = useState<{ count: number; rows: Listed[]; target: Promise<Target> } | null>(
    null,
  );
  const total = exported?.target.ids.length ?? count;
  const choose = () => {
    const target = exported ? Promise.resolve(exported.target) : matching(filter, rows);
    // It is told when an action is picked, and matters to nobody if none is.
    target.catch(() => {});
    return { count: total, rows: exported ? [] : rows, target };
  };
  const { restore, resubmit, done, verify, own, assign, change, move, remove } = useBulkCommands(
    verb,
    async (confirmation) => {
      const { count, rows, target: coming } = chosen ?? choose();
      const target = await coming;
      if (isAsShown(target, count, rows)) return confirmation(target);
      if (target.ids.length === 0) throw invalid("ids", "No item matches any more.");
      return <Recounted shown={count} {...{ target, confirmation }} />;
    },
  );
  const onlyDeleted = filter.status?.length === 1 && allowsStatus(filter, "deleted");
  const inReview = filter.needs_attention || filter.double_work;
  const commands = onlyDeleted
    ? [restore]
    : [
        resubmit,
        done,
        verify,
        own,
        assign,
        ...(inReview ? [] : [change, move, allowsStatus(filter, "deleted") && restore]),
        remove,
      ];
  const afresh = exported !== undefined && {
    label: `Use the ${number(count)} that match now`,
    needs: "item_resubmit" as const,
    icon: IconListCheck,
    run: exported.forget,
  };
  return (
    <MoreMenu
      of={of ?? "all that match"}
      label={of ? undefined : `All ${number(chosen?.count ?? total)}${exported ? " exported" : ""}`}
      commands={[afresh, ...commands]}
      onChange={(opened) => setChosen(opened ? choose() : null)}
    />
  );
}

interface RecountedProps {
  shown: number;
  target: Target;
  confirmation: Confirmation;
}

function Recounted({ shown, target, confirmation }: RecountedProps) {
  const open = useOpen();
  return (
    <FormDialog
      title="The list has changed"
      confirm={`Go on with ${number(target.ids.length)}`}
      onSubmit={async () => open(await confirmation(target))}
    >
      <Text>{recounted(shown, target.ids.length)}</Text>
      <Text>Nothing has been done. Cancel to look at the list again, or go on with those that matched.</Text>
    </FormDialog>
  );
}
