import { Button, Group, Stack, Text } from "@mantine/core";
import { IconDatabaseOff } from "@tabler/icons-react";
import { useEffect, useState } from "react";
import { asFailure, cancelRestore, pickPath, restore, startFresh } from "../api/backend";
import { notifySuccess, useAction } from "../api/hooks";
import { fileName } from "../base/words";
import { Dialog, Footer, useClose, useOpen } from "../components/dialogs";
import { Empty, Problem } from "../components/feedback";
import { RecoverDialog, reload } from "./Recover";

export const pickBackup = (beside?: string) =>
  pickPath({ title: "Choose a backup", kind: "Backups", extensions: ["db"], beside });

function Consequences({ file }: { file: string }) {
  return (
    <Text maw={480}>
      Queues, items, processes, schedules, watched folders, saved views, working hours and holidays go back to
      how they were in <b className="user-text">{fileName(file)}</b>. Worktray comes up on hold, and lists
      what happened since if the present store can be read.
    </Text>
  );
}

export function RestoreDialog({ file }: { file: string }) {
  const close = useClose();
  const action = useAction();
  // Locking the window takes the dialog away, and no restore may go on waiting unseen.
  useEffect(() => () => void cancelRestore(), []);
  const begin = () =>
    restore(file).then(reload, (thrown) => {
      if (asFailure(thrown).code !== "cancelled") throw thrown;
      notifySuccess("Nothing was restored.");
      close();
    });
  return (
    <Dialog title="Restore this backup?" locked={action.busy}>
      <Stack gap="sm">
        <Consequences file={file} />
        <Text>
          People, agents, notifiers and the other settings stay as they are, unless the backup is from another
          installation. The present store is kept in the data folder.
        </Text>
        {action.busy && (
          <Text role="status" fw={600}>
            Restoring, once running items have ended. Triggers start no new ones meanwhile.
          </Text>
        )}
      </Stack>
      <Footer failure={action.failure}>
        <Button variant="default" onClick={action.busy ? cancelRestore : close}>
          Cancel
        </Button>
        <Button color="red" loading={action.busy} onClick={() => action.run(begin)}>
          Restore
        </Button>
      </Footer>
    </Dialog>
  );
}

type Remedy = { backup: string } | "fresh start";

export function CannotOpen({ message, tryAgain }: { message: string; tryAgain: () => void }) {
  const [remedy, setRemedy] = useState<Remedy | null>(null);
  const [action, open] = [useAction(), useOpen()];
  const choose = (remedy: Remedy | null) => {
    action.clear();
    setRemedy(remedy);
  };
  const chooseBackup = async () => {
    const backup = await pickBackup();
    choose(backup === null ? null : { backup });
  };
  const apply = () => (remedy === "fresh start" ? startFresh() : restore(remedy?.backup ?? "")).then(reload);
  // The last sentence names the commands that do what the buttons do.
  const [cause, commands] = message.split(" `worktray restore");
  // Only the spare has what such a data folder lacks.
  const isRetired = message.includes("does no more work here");
  const title = isRetired ? "Worktray has stopped on this computer" : "Worktray cannot open its data";
  return (
    <Empty icon={IconDatabaseOff} title={title} about={cause}>
      <Stack align="center">
        <Group gap="xs" justify="center">
          {!isRetired && (
            <Button variant="default" disabled={action.busy} onClick={tryAgain}>
              Try again
            </Button>
          )}
          <Button variant="default" disabled={action.busy} onClick={() => open(<RecoverDialog />)}>
            Recover…
          </Button>
          {!isRetired && (
            <Button variant="default" disabled={action.busy} onClick={chooseBackup}>
              Choose a backup…
            </Button>
          )}
          {commands && (
            <Button variant="default" disabled={action.busy} onClick={() => choose("fresh start")}>
              Start fresh…
            </Button>
          )}
        </Group>
        {remedy === "fresh start" ? (
          <Text maw={480}>
            Worktray begins with no queues, items, people or agents. Backups stay where they are, and whatever
            is left of the old store is kept in the data folder.
          </Text>
        ) : (
          remedy && <Consequences file={remedy.backup} />
        )}
        {remedy && (
          <Button color="red" loading={action.busy} onClick={() => action.run(apply)}>
            {remedy === "fresh start" ? "Start with no data" : "Restore"}
          </Button>
        )}
        <Problem failure={action.failure} />
      </Stack>
    </Empty>
  );
}
