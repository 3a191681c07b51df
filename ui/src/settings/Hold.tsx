import { Button, Text } from "@mantine/core";
import { call } from "../api/backend";
import { notifySuccess } from "../api/hooks";
import { FormDialog, useOpen } from "../components/dialogs";

export function ReleaseDialog() {
  const release = () => call("restore_dismiss", {}).then(() => notifySuccess("Worktray is at work again."));
  return (
    <FormDialog title="Release the hold?" confirm="Release" onSubmit={release}>
      <Text>
        Items are handed out again. Processes, schedules, watched folders, notifiers and daily backups start.
      </Text>
      <Text>Work that was done but that Worktray does not know of would be done again.</Text>
    </FormDialog>
  );
}

export function ReleaseButton() {
  const open = useOpen();
  return (
    <Button variant="default" flex="none" onClick={() => open(<ReleaseDialog />)}>
      Release…
    </Button>
  );
}
