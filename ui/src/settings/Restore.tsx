import { Button, Group, Stack, Text } from "@mantine/core";
import { IconDatabaseOff } from "@tabler/icons-react";
import { useState } from "react";
import { pickFile, restore } from "../api/backend";
import { useAction } from "../api/hooks";
import { FormDialog } from "../components/dialogs";
import { Empty, Problem } from "../components/Page";
import { fileName } from "../components/words";

export const pickBackup = () => pickFile({ title: "Choose a backup", kind: "Backups", extensions: ["db"] });

/** Nothing on screen holds for the restored store, so the page starts afresh. */
const restoreAndReload = (file: string) => restore(file).then(() => location.reload());

function Consequences({ file }: { file: string }) {
  return (
    <Text maw={480}>
      Queues, items and settings go back to how they were in <b className="user-text">{fileName(file)}</b>.
      The present store is kept aside in the data folder. All queues come up paused, because work finished
      since the backup will look unworked.
    </Text>
  );
}

export function RestoreDialog({ file }: { file: string }) {
  return (
    <FormDialog title="Restore this backup?" confirm="Restore" danger onSubmit={() => restoreAndReload(file)}>
      <Consequences file={file} />
    </FormDialog>
  );
}

export function CannotOpen({ message, tryAgain }: { message: string; tryAgain: () => void }) {
  const [file, setFile] = useState<string | null>(null);
  const action = useAction();
  return (
    <Empty icon={IconDatabaseOff} title="Worktray cannot open its data" about={message}>
      <Stack align="center">
        <Group gap="xs">
          <Button variant="default" onClick={tryAgain}>
            Try again
          </Button>
          <Button variant="default" onClick={async () => setFile(await pickBackup())}>
            Choose a backup…
          </Button>
        </Group>
        {file && (
          <>
            <Consequences file={file} />
            <Button
              color="red"
              loading={action.busy}
              onClick={() => action.run(() => restoreAndReload(file))}
            >
              Restore
            </Button>
          </>
        )}
        <Problem failure={action.failure} />
      </Stack>
    </Empty>
  );
}
