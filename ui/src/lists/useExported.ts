import { useLocalStorage } from "@mantine/hooks";
import { useEffect } from "react";
import { call } from "../api/backend";
import type { ItemQuery, Selection } from "../api/generated";
import { useRead } from "../api/hooks";
import { deepEqual } from "../base/navigation";
import { useSession } from "../base/session";
import { someOf, type Target } from "../transactions/actions";

const byId = ({ ids, versions }: Selection) => new Map(ids.map((id, at) => [id, versions[at] ?? 0]));

/** Of those that still match. */
export const versionsNow = async (filter: ItemQuery, { ids }: Selection) =>
  byId(await call("item_select", { ...filter, ids }));

/**
 * The items of this person's last export, if it had this `scope`, until none of them matches `filter`.
 * They outlast the page and the tab, since the work on the file comes between the export and marking its items.
 */
export function useExported(scope: unknown, filter: ItemQuery) {
  const { name, folder } = useSession();
  const [last, setLast] = useLocalStorage<{ scope: unknown; target: Target } | null>({
    key: JSON.stringify(["exported", folder, name]),
    defaultValue: null,
  });
  const setExported = (target: Target) => setLast(target.ids.length > 0 ? { scope, target } : null);
  const target = last && deepEqual(last.scope, scope) ? last.target : null;
  const left = useRead("item_list", target && { ...filter, ids: target.ids, limit: 1 }, { costly: true });
  const areGone = left.data?.total === 0 && !left.isPlaceholderData;
  useEffect(() => void (areGone && setLast(null)), [areGone, setLast]);
  if (!target) return { exported: undefined, setExported };

  /** The person's own action adds one to a version. Any more is somebody else's change, and stays unseen. */
  const follow = async (acted: Selection) => {
    const now = await versionsNow(filter, target).catch(() => null);
    if (!now) return;
    const own = byId(acted);
    const versions = [...byId(target)].map(([id, seen]) =>
      own.get(id) === seen && now.get(id) === seen + 1 ? seen + 1 : seen,
    );
    setExported({ ...target, ...someOf({ ids: target.ids, versions }, (id) => now.has(id)) });
  };
  return { exported: { target: { ...target, onDone: follow }, forget: () => setLast(null) }, setExported };
}
