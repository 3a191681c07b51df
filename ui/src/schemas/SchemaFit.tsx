import { Text } from "@mantine/core";
import type { Json, Queue } from "../api/generated";
import { useRead } from "../api/hooks";
import { counted, number } from "../base/words";
import { Notice } from "../components/feedback";

/** How the items that wait in a queue would fare under a schema. */
export function SchemaFit({ queue, schema }: { queue: Queue; schema: Json }) {
  const fit = useRead("schema_fit", { queue: queue.name, schema }, { once: true, hint: true }).data;
  if (!fit?.waiting) return null;
  return fit.not_fitting > 0 ? (
    <Notice>
      {number(fit.not_fitting)} of {counted(fit.waiting, "waiting item")} would not fit ({fit.example}). They
      stay as they are. After saving, you can convert text that is a number, a date, or yes or no.
    </Notice>
  ) : (
    <Text size="xs" c="dimmed">
      All waiting items ({number(fit.waiting)}) fit these fields.
    </Text>
  );
}
