import { Button, Group, Stack, Text } from "@mantine/core";
import { call, pickFolder } from "../api/backend";
import { notifySuccess, useAction, useRead } from "../api/hooks";
import { fileName } from "../base/words";
import { useOpen } from "../components/dialogs";
import { Notice, Problem } from "../components/feedback";
import { WholeInput } from "../components/inputs";
import { Section } from "../components/Section";
import { exactTime } from "../components/Time";
import { Facts } from "../data/Values";
import type { SettingsSectionProps } from "./ApiSettings";
import { pickBackup, RestoreDialog } from "./Restore";

interface Props extends SettingsSectionProps {
  /** Set while the page shows a folder or number that a backup would not yet go by. */
  saveFirst: (() => Promise<void>) | null;
}

export function BackupSettings({ settings, set, saveFirst }: Props) {
  const open = useOpen();
  const last = useRead("backup_status", {}).data?.last_good;
  const [backingUp, choosing, checking] = [useAction(), useAction(), useAction()];
  const backUp = async () => {
    await saveFirst?.();
    notifySuccess(`Backed up and checked: ${fileName((await call("backup", {})).file)}`);
  };
  const check = async () => {
    const { faults } = await call("check", {});
    if (faults.length > 0) throw new Error(faults.join("\n"));
    notifySuccess("The store is sound.");
  };
  const chooseFolder = async () => {
    const backup_folder = await pickFolder("Choose the folder for backups");
    if (!backup_folder) return;
    // The same folder leaves nothing to save, but may be a new disk that backups must accept.
    if (!saveFirst && backup_folder === settings.backup_folder) {
      await call("settings_update", { backup_folder });
      notifySuccess("Backups will be kept there.");
    }
    set({ backup_folder });
  };
  const restore = async () => {
    const file = await pickBackup((await call("backup_status", {})).last_good?.file);
    if (file) open(<RestoreDialog file={file} />);
  };
  return (
    <Section title="Backups">
      <Text c="dimmed">
        One is taken and checked every day while Worktray runs. Keep them on another disk if you can.
      </Text>
      <Facts
        rows={[
          ["Last good backup", last ? exactTime(last.at) : "None yet", last?.file],
          ["Folder", settings.backup_folder ?? "“backups” in the data folder"],
        ]}
      />
      {last && last.missing_files > 0 && (
        <Notice color="red" title="The last backup lacks some attachments">
          Their files are missing from the data folder, or damaged. “Check the store” names those that are
          missing.
        </Notice>
      )}
      <Stack gap="xs">
        <Group gap="xs">
          <Button variant="default" loading={backingUp.busy} onClick={() => backingUp.run(backUp)}>
            {saveFirst ? "Save and back up now" : "Back up now"}
          </Button>
          <Button variant="default" onClick={() => choosing.run(chooseFolder)}>
            Change folder…
          </Button>
          <Button variant="default" onClick={restore}>
            Restore…
          </Button>
          <Button variant="default" loading={checking.busy} onClick={() => checking.run(check)}>
            Check the store
          </Button>
        </Group>
        <Problem failure={backingUp.failure ?? choosing.failure ?? checking.failure} />
        <WholeInput
          label="Backups to keep"
          description="This many daily ones, and as many again from “Back up now”."
          value={settings.backups_kept}
          onChange={(backups_kept) => set({ backups_kept })}
        />
      </Stack>
    </Section>
  );
}

export function BackupFailure() {
  const failure = useRead("backup_status", {}).data?.failure;
  return (
    failure && (
      <Notice color="red" title={`The daily backup failed on ${exactTime(failure[0])}`}>
        {failure[1]} Worktray tries again every hour. The folder can be changed in Settings.
      </Notice>
    )
  );
}
