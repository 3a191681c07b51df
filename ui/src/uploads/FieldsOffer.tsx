import { Alert, Button, Group, Text } from "@mantine/core";
import { IconListDetails } from "@tabler/icons-react";
import { useState } from "react";
import { call } from "../api/backend";
import type { Queue, UploadOptions } from "../api/generated";
import { refresh, useAction, useRead } from "../api/hooks";
import { useCan } from "../base/session";
import { useOpen } from "../components/dialogs";
import { fetchQueueName } from "../components/queueById";
import { useOfferConversion } from "../data/Convert";
import { useShownFields } from "../data/fields";
import { FieldsDialog } from "../schemas/FieldsDialog";

interface Props {
  queue: Queue;
  file: string;
  options: UploadOptions;
  /** The preview has no open question. */
  ready: boolean;
}

/** At a queue's first upload, offers to make its fields from the file's columns. */
export function FieldsOffer({ queue, file, options, ready }: Props) {
  const open = useOpen();
  const action = useAction();
  const [made, setMade] = useState(false);
  const can = useCan();
  const offerConversion = useOfferConversion();
  const inherits = useShownFields(queue.name)?.inherited;
  const isFirst = useRead("upload_list", { queue: queue.name }).data?.uploads.length === 0;
  const hasFields = queue.specific_schema !== null;
  if (!can("fields_make") || !(hasFields ? made : isFirst && ready && !inherits)) return null;
  const make = async () => {
    const saved = await call("fields_make", { queue: await fetchQueueName(queue.id), file, options });
    setMade(true);
    await refresh();
    await offerConversion(queue, saved);
  };
  return (
    <Alert color={hasFields ? "teal" : "indigo"} p="xs" icon={<IconListDetails size={18} />}>
      <Group justify="space-between" wrap="nowrap">
        <Text>
          {hasFields
            ? `The columns are now this queue's fields. ${can("queue_update") ? "Name" : "A manager can name"} one as the amount to see money beside the counts.`
            : "Make these columns the queue's fields? Lists then sort and filter each as its type. None will be required."}
        </Text>
        {(!hasFields || can("queue_update")) && (
          <Button
            variant="default"
            loading={action.busy}
            onClick={() => (hasFields ? open(<FieldsDialog queue={queue} />) : action.run(make))}
          >
            {hasFields ? "Adjust fields…" : "Make fields"}
          </Button>
        )}
      </Group>
      {action.failure && <Text data-tone="bad">{action.failure.message}</Text>}
    </Alert>
  );
}
