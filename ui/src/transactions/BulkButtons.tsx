import { Button } from "@mantine/core";
import { IconRefresh, IconTrash } from "@tabler/icons-react";
import type { Item } from "../api/generated";
import { useCan } from "../app/session";
import { useOpen } from "../components/dialogs";
import { DeleteItems, ResubmitItems } from "./actions";

export const canResubmit = ({ status, retry_number }: Item) =>
  status === "failed" || status === "abandoned" || (status === "new" && retry_number > 0);

/** What ticking rows brings up. */
export function BulkButtons({
  removeLabel = "Delete",
  ...ticked
}: {
  items: Item[];
  onDone: () => void;
  removeLabel?: string;
}) {
  const open = useOpen();
  const can = useCan();
  const { items } = ticked;
  return (
    <>
      {items.length > 0 && can("item_remove") && (
        <Button
          color="red"
          variant="light"
          leftSection={<IconTrash size={15} />}
          onClick={() => open(<DeleteItems {...ticked} />)}
        >
          {removeLabel} ({items.length})
        </Button>
      )}
      {items.some(canResubmit) && can("item_resubmit") && (
        <Button
          variant="light"
          leftSection={<IconRefresh size={15} />}
          onClick={() => open(<ResubmitItems {...ticked} />)}
        >
          Resubmit
        </Button>
      )}
    </>
  );
}
