import { Alert, Button, Group, Text } from "@mantine/core";
import { IconAlertTriangle, IconChevronLeft } from "@tabler/icons-react";
import { useCan } from "../base/session";
import { counted } from "../base/words";
import { ConvertButton, convertible } from "../data/Convert";
import { labelOf, sameName } from "../data/fields";
import type { List } from "./useList";

/** Says how many items the conditions could not read. While those are listed, it leads back. */
export function UnreadNotice({ list }: { list: List }) {
  const { unread, setUnread, read, queue, fieldList, fields, query } = list;
  const mayConvert = useCan()("fields_convert");
  if (!unread) {
    const count = (query.where && !read.error && read.data?.unread) || 0;
    return (
      count > 0 && (
        <Text data-tone="warn" flex="none" mt={-4} role="status">
          The conditions could not read {counted(count, "item")}, which {count === 1 ? "is" : "are"} left out.{" "}
          <button type="button" className="left-out" onClick={() => setUnread(true)}>
            Show {count === 1 ? "it" : "them"}
          </button>
        </Text>
      )
    );
  }
  const tested = unread === true ? (query.where ?? []).map(({ field }) => field) : [unread];
  const typed = queue && fieldList ? convertible(fieldList) : [];
  const names = typed.filter((name) => tested.some((field) => sameName(field, name)));
  const what = unread === true ? "the conditions" : `the sum of ${labelOf(fields, unread)}`;
  const untyped = mayConvert && fieldList && names.length === 0;
  return (
    <Alert
      color="orange"
      icon={<IconAlertTriangle size={18} />}
      px="xs"
      py={6}
      flex="none"
      className="unread-notice"
    >
      <Group gap="xs" wrap="nowrap">
        <Text flex={1} className="user-text">
          These are the items that {what} could not read.
          {untyped && " Their text can be converted once its field has a type, under Fields."}
        </Text>
        {queue && (
          <ConvertButton queue={queue} names={names} size="compact-sm">
            Convert…
          </ConvertButton>
        )}
        <Button
          variant="default"
          size="compact-sm"
          leftSection={<IconChevronLeft size={14} />}
          onClick={() => setUnread()}
        >
          Back to the list
        </Button>
      </Group>
    </Alert>
  );
}
