import { Button, Group, Portal, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { call } from "../api/backend";
import type { RecoverySheet, Spare } from "../api/generated";
import { attempt, useRead } from "../api/hooks";
import { useNavigate } from "../base/navigation";
import { duration, number } from "../base/words";
import { Dialog, Footer, FormDialog, useClose, useOpen } from "../components/dialogs";
import { Notice } from "../components/feedback";
import { useSaveFile } from "../components/SaveFile";
import { Section } from "../components/Section";
import { exactTime } from "../components/Time";
import { Facts } from "../data/Values";
import { RecoverDialog, SpareFolderInput } from "./Recover";

/** It changes without a change to the store. */
const useSpare = () => useRead("spare_status", {}, { everySeconds: 1, once: false }).data?.spare;

function behind({ seconds_behind: seconds, complete_until, bytes_owed }: Spare): string {
  if (seconds === null) return "Starting";
  if (!complete_until) {
    return `Making the first copy${bytes_owed > 0 ? `, ${number(Math.ceil(bytes_owed / 2 ** 20))} MB to go` : ""}`;
  }
  if (seconds === 0) return "Not at all: it is up to date";
  return seconds < 2
    ? "Under 2 seconds"
    : `${duration(seconds)}. It is complete up to ${exactTime(complete_until)}.`;
}

export function SpareSettings() {
  const open = useOpen();
  const [spare, site] = [useSpare(), useRead("site_get", {}).data];
  if (spare === undefined || !site) return null;
  const recover = (site.is_unused || site.is_test_copy) && (
    <Button variant="default" onClick={() => open(<RecoverDialog isTestCopy={site.is_test_copy} />)}>
      Recover…
    </Button>
  );
  return (
    <Section title="Spare">
      <Text c="dimmed">
        {site.is_test_copy
          ? "A test copy keeps no spare. Recover again to bring it up to date."
          : "An encrypted copy of everything, seconds behind, on another disk or a share. If this computer dies, another takes over from it."}
      </Text>
      {spare && (
        <Facts
          rows={[
            ["Folder", spare.folder, spare.folder],
            ["Behind", behind(spare)],
            ["Last proved", spare.proved ? `${exactTime(spare.proved)}, by restoring it` : "Not yet"],
          ]}
        />
      )}
      <Stack gap="xs">
        {spare?.problem && <Notice color="red">{spare.problem}</Notice>}
        {spare && !spare.has_sheet && (
          <Notice>The spare is of no use without its key. Save or print the recovery sheet.</Notice>
        )}
        {spare?.is_on_data_disk && (
          <Notice>The spare is on the same disk as the data, and would be lost with it.</Notice>
        )}
        <Group gap="xs">
          {!site.is_test_copy && (
            <Button variant="default" onClick={() => open(<ChooseFolder present={spare?.folder} />)}>
              {spare ? "Move the spare…" : "Set up a spare…"}
            </Button>
          )}
          {spare && (
            <>
              <Button variant="default" onClick={() => open(<Sheet />)}>
                Recovery sheet…
              </Button>
              <Button variant="default" onClick={() => open(<GiveUp folder={spare.folder} />)}>
                Stop keeping it…
              </Button>
            </>
          )}
          {recover}
        </Group>
      </Stack>
    </Section>
  );
}

function ChooseFolder({ present }: { present?: string }) {
  const open = useOpen();
  const [folder, setFolder] = useState(present ?? "");
  const submit = () => call("spare_set", { folder: folder.trim() }).then(() => open(<Sheet />));
  return (
    <FormDialog
      title={present ? "Move the spare" : "Set up a spare"}
      size={560}
      confirm="Keep the spare here"
      fields={["folder"]}
      onSubmit={submit}
    >
      {({ errorAt }) => (
        <>
          <Text>
            Choose a folder on another disk or a share, which a new computer could reach too.
            {present && " The key stays the same, but the recovery sheet must be replaced."}
          </Text>
          <SpareFolderInput value={folder} onChange={setFolder} error={errorAt("folder")} />
        </>
      )}
    </FormDialog>
  );
}

function Sheet() {
  const [close, saveFile, spare] = [useClose(), useSaveFile(), useSpare()];
  const [printed, setPrinted] = useState<RecoverySheet | null>(null);
  const save = () =>
    saveFile("Save the recovery sheet", "Worktray recovery sheet.txt", (file) =>
      call("spare_sheet", { file }),
    );
  const print = async () => {
    setPrinted(await call("spare_sheet", {}));
    // Once the sheet is in the page.
    setTimeout(() => window.print(), 100);
  };
  return (
    <Dialog title="Recovery sheet">
      <Stack gap="sm">
        <Text>
          The sheet has the spare's key. <b>Without it, nobody can recover the spare.</b> With it and the
          folder, anybody can read all your data.
        </Text>
        <Text>Print it, or save it somewhere other than this computer, and keep it locked up.</Text>
      </Stack>
      {printed && (
        <Portal>
          <pre className="printed">{printed.text}</pre>
        </Portal>
      )}
      <Footer>
        <Button variant="default" onClick={close}>
          {spare?.has_sheet ? "Close" : "Later"}
        </Button>
        <Button variant="default" onClick={() => attempt(print)}>
          Print…
        </Button>
        <Button onClick={save}>Save the sheet…</Button>
      </Footer>
    </Dialog>
  );
}

function GiveUp({ folder }: { folder: string }) {
  return (
    <FormDialog
      title="Stop keeping the spare?"
      confirm="Stop"
      danger
      onSubmit={() => call("spare_remove", {})}
    >
      <Text>
        From now on, a broken disk would lose all work since the last backup. What is in{" "}
        <b className="user-text">{folder}</b> stays there until you delete it. A new spare gets a new key.
      </Text>
    </FormDialog>
  );
}

export function SpareNotice() {
  const navigate = useNavigate();
  const spare = useRead("spare_status", {}).data?.spare;
  const isOnOneDisk = useRead("site_get", {}).data?.is_on_one_disk;
  if (!spare?.problem && !isOnOneDisk) return null;
  const advice = !spare
    ? "If it breaks, your cases are lost with it. Keep a spare on another disk or a share."
    : spare.is_on_data_disk
      ? "The spare is on it too. Move the spare to another disk or a share."
      : "So is the spare's key. Save or print the recovery sheet.";
  return (
    <Notice color={spare?.problem ? "red" : "yellow"}>
      <Group justify="space-between" wrap="nowrap">
        <Text>
          <b>{spare?.problem ? "The spare is not in order." : "All your data is on one disk."}</b>{" "}
          {spare?.problem ?? advice}
        </Text>
        <Button
          variant="default"
          size="compact-sm"
          flex="none"
          onClick={() => navigate({ page: "settings" })}
        >
          Go to the spare
        </Button>
      </Group>
    </Notice>
  );
}
