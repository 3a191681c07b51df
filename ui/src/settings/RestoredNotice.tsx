import { Button, Group, List, Stack, Text } from "@mantine/core";
import { call } from "../api/backend";
import type { Restored } from "../api/generated";
import { attempt, useRead } from "../api/hooks";
import { useNavigate } from "../base/navigation";
import { counted, fileName } from "../base/words";
import { Notice } from "../components/feedback";
import { exactTime } from "../components/Time";

/** The last restore, and the way to the list of what it undid. */
export function RestoredNotice() {
  const restored = useRead("backup_status", {}).data?.restored;
  const list = useRead("restore_changes", restored ? { limit: 1 } : null).data;
  const site = useRead("site_get", restored ? {} : null).data;
  const navigate = useNavigate();
  if (!restored || !list) return null;
  const isListed = list.changes.length > 0;
  return (
    <Notice title={`${fileName(restored.file)} was restored on ${exactTime(restored.at)}`}>
      <Group justify="space-between" align="flex-end" wrap="nowrap">
        <Stack gap={4} mah="35vh" style={{ overflowY: "auto", flex: 1 }}>
          <Text>
            {reach(restored)}{" "}
            {list.open > 0
              ? `${counted(list.open, "change since then needs", "changes since then need")} a decision. Items that changed are withheld until then.`
              : isListed
                ? "Every change that is listed has been dealt with."
                : !restored.gap && "Nothing had changed since."}
          </Text>
          <Advice restored={restored} />
        </Stack>
        {isListed && (
          <Button variant="default" flex="none" onClick={() => navigate({ page: "undone" })}>
            Show the changes
          </Button>
        )}
        {list.open === 0 && site?.is_on_hold === false && (
          <Button variant="default" flex="none" onClick={() => attempt(() => call("restore_dismiss", {}))}>
            Dismiss
          </Button>
        )}
      </Group>
    </Notice>
  );
}

export const reach = ({ last_change }: Restored) =>
  last_change ? `The backup holds the work up to ${exactTime(last_change)}.` : "The backup holds no work.";

export function Advice({ restored: { advice } }: { restored: Restored }) {
  if (advice.length < 2) return advice.map((sentence) => <Text key={sentence}>{sentence}</Text>);
  return (
    <List size="sm">
      {advice.map((sentence) => (
        <List.Item key={sentence}>{sentence}</List.Item>
      ))}
    </List>
  );
}
