import { useSessionStorage } from "@mantine/hooks";
import { deepEqual } from "../base/navigation";
import { useSession } from "../base/session";
import type { Target } from "../transactions/actions";

/**
 * The items of this person's last export, if it had this `filter`. They outlast the page, since the work
 * on the file comes between the export and marking its items.
 */
export function useExported(filter: unknown) {
  const { name, folder } = useSession();
  const [last, setLast] = useSessionStorage<{ filter: unknown; target: Target } | null>({
    key: JSON.stringify(["exported", folder, name]),
    defaultValue: null,
  });
  return {
    exported:
      last && deepEqual(last.filter, filter)
        ? { target: last.target, forget: () => setLast(null) }
        : undefined,
    setExported: (target: Target) => setLast({ filter, target }),
  };
}
