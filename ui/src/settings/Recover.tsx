import { Box, Button, Checkbox, Group, List, Stack, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { pickFolder, recover } from "../api/backend";
import { useRead } from "../api/hooks";
import { counted, itemName } from "../base/words";
import { FormDialog } from "../components/dialogs";
import { Notice } from "../components/feedback";
import { exactTime } from "../components/Time";
import { ReleaseButton } from "./Hold";

/** Nothing on screen holds for another store, so the page starts afresh. */
export function reload() {
  history.replaceState(history.state, "", "#/queues");
  location.reload();
}

interface FolderProps {
  value: string;
  onChange: (folder: string) => void;
  error: string | undefined;
}

/** It can be typed too, since a picker may not show a share. */
export function SpareFolderInput({ value, onChange, error }: FolderProps) {
  const browse = async () => onChange((await pickFolder("Choose the spare's folder")) ?? value);
  return (
    <TextInput
      data-autofocus
      label="Folder"
      value={value}
      error={error}
      onChange={(event) => onChange(event.target.value)}
      inputContainer={(input) => (
        <Group gap="xs" align="flex-start" wrap="nowrap">
          <Box flex={1}>{input}</Box>
          <Button variant="default" onClick={browse}>
            Browse…
          </Button>
        </Group>
      )}
    />
  );
}

/** A test copy can only be made one again. */
export function RecoverDialog({ isTestCopy = false }: { isTestCopy?: boolean }) {
  const [folder, setFolder] = useState("");
  const [key, setKey] = useState("");
  const [asTest, setAsTest] = useState(isTestCopy);
  const [busy, setBusy] = useState(false);
  const submit = () => {
    setBusy(true);
    return recover({ folder: folder.trim(), key, as_test: asTest })
      .then(reload)
      .finally(() => setBusy(false));
  };
  return (
    <FormDialog
      title="Recover from a spare"
      size={700}
      locked={busy}
      confirm={asTest ? "Make a test copy" : "Recover"}
      fields={["folder", "key"]}
      onSubmit={submit}
    >
      {({ errorAt }) => (
        <>
          <Text>The folder and the key are on your recovery sheet.</Text>
          <SpareFolderInput value={folder} onChange={setFolder} error={errorAt("folder")} />
          <TextInput
            label="Recovery key"
            placeholder="AGE-SECRET-KEY-…"
            autoComplete="off"
            spellCheck={false}
            styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)" } }}
            value={key}
            error={errorAt("key")}
            onChange={(event) => setKey(event.target.value)}
          />
          <Checkbox
            label="Only make a test copy"
            description="It leaves the real workstation alone. It runs no processes, watches no folders and sends nothing."
            checked={asTest}
            disabled={isTestCopy}
            onChange={(event) => setAsTest(event.target.checked)}
          />
          <Text role="status" fw={600}>
            {busy
              ? "Recovering. A large store takes a few minutes."
              : asTest
                ? "This data folder becomes a test copy."
                : "This computer takes the workstation's place. If the old one still runs, it stops for good."}
          </Text>
        </>
      )}
    </FormDialog>
  );
}

export function RecoveredNotice() {
  const recovered = useRead("spare_status", {}).data?.recovered;
  if (!recovered) return null;
  const { complete_until, has_lost_segments, missing_attachments, in_progress } = recovered;
  return (
    <Notice title={`Recovered from the spare, complete up to ${exactTime(complete_until)}`}>
      <Group justify="space-between" align="flex-start" wrap="nowrap">
        <Stack gap={4}>
          <Text>
            {has_lost_segments && <b>The spare had later changes, but they are missing or damaged. </b>}
            Whatever was done after that time looks undone. Check your other systems for it, and then release
            the hold.
            {missing_attachments > 0 &&
              ` ${counted(missing_attachments, "attachment is", "attachments are")} missing or damaged.`}
          </Text>
          <Text>
            {in_progress.length === 0
              ? "No item was in progress."
              : `${counted(in_progress.length, "item was", "items were")} in progress. Each is Abandoned now, and its holder's result still counts:`}
          </Text>
          <List size="sm" mah={120} style={{ overflowY: "auto" }}>
            {in_progress.map((item) => (
              <List.Item key={item.id}>
                {itemName(item)} in {item.queue}, held by {item.agent}
              </List.Item>
            ))}
          </List>
        </Stack>
        <ReleaseButton />
      </Group>
    </Notice>
  );
}
