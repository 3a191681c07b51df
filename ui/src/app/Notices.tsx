import { Button, Group, Text } from "@mantine/core";
import { FailingNotifiers } from "../alerts/Notifiers";
import { call } from "../api/backend";
import { attempt, useRead } from "../api/hooks";
import { useCan } from "../base/session";
import { counted, duration } from "../base/words";
import { Notice } from "../components/feedback";
import { exactTime } from "../components/Time";
import { BackupFailure } from "../settings/BackupSettings";
import { RecoveredNotice } from "../settings/Recover";
import { RestoredNotice } from "../settings/RestoredNotice";
import { SpareNotice } from "../settings/SpareSettings";
import { UnsavedNotice } from "../settings/unsaved";

const NAMED_ITEMS = 8;

/** What an administrator must know about the installation as a whole. */
export function Notices() {
  return (
    useCan()("outage_get") && (
      <>
        <RestoredNotice />
        <RecoveredNotice />
        <Outage />
        <SpareNotice />
        <BackupFailure />
        <FailingNotifiers />
        <UnsavedNotice />
      </>
    )
  );
}

function Outage() {
  const outage = useRead("outage_get", {}).data;
  if (!outage) return null;
  const { from, until, in_flight } = outage;
  const down = duration((Date.parse(until) - Date.parse(from)) / 1_000);
  const named = in_flight.slice(0, NAMED_ITEMS).map((item) => item.reference ?? `#${item.id}`);
  return (
    <Notice color="orange" title={`Worktray stopped unexpectedly and was down for up to ${down}`}>
      <Group justify="space-between" wrap="nowrap">
        <Text className="user-text">
          It was last seen running on {exactTime(from)}.{" "}
          {in_flight.length === 0
            ? "No item was in progress."
            : `${counted(in_flight.length, "item was", "items were")} in progress: ${named.join(", ")}${in_flight.length > NAMED_ITEMS ? " and more" : ""}. Any that is not reported in time becomes Abandoned, for someone to check.`}
        </Text>
        <Button variant="default" flex="none" onClick={() => attempt(() => call("outage_dismiss", {}))}>
          Dismiss
        </Button>
      </Group>
    </Notice>
  );
}
