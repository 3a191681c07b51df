import { Button, List, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { call } from "../api/backend";
import type { Item, Place, Progress, Upload, Withdrawn } from "../api/generated";
import { notifySuccess } from "../api/hooks";
import { useViewItem } from "../base/navigation";
import { counted, itemName, number } from "../base/words";
import { casesThatAre } from "../cases/Places";
import { DataTable } from "../components/DataTable";
import { Dialog, Footer, FormDialog, useClose, useOpen } from "../components/dialogs";
import { ProgressBar } from "../components/feedback";
import { Wrapped } from "../components/Wrapped";
import { COLUMNS } from "../transactions/columns";

/** Rows that were fixed from its rejects are in other uploads, so its own counts do not show them. */
export function canWithdraw(upload: Upload): boolean {
  const has = (...states: Place["status"][]) => states.some((state) => casesThatAre(upload, state) > 0);
  if (upload.state === "withdrawn") return has("new", null);
  return has("new", "in_progress", "failed", "abandoned", null) || upload.rejected > 0;
}

export function Withdraw({ upload }: { upload: Upload }) {
  const open = useOpen();
  const [progress, setProgress] = useState<Progress | null>(null);
  const withdraw = async () => {
    const outcome = await call("upload_withdraw", { id: upload.id }, { onProgress: setProgress });
    if (outcome.kept > 0) open(<Kept outcome={outcome} />);
    else notifySuccess(`Withdrawn. ${deleted(outcome)}`);
  };
  return (
    <FormDialog
      title={`Withdraw ${upload.file_name}?`}
      size={540}
      confirm="Withdraw"
      danger
      onSubmit={withdraw}
    >
      <Text>
        Its cases are stopped, in whatever queue they are.
        {upload.rejected > 0 && " So are those that were fixed from its rejected rows and sent again."}
      </Text>
      <List spacing={4}>
        <List.Item>
          <b>Waiting</b> items are deleted. One that somebody edited or moved before it was first passed on
          stays, and goes on.
        </List.Item>
        <List.Item>
          <b>In progress:</b> whoever has one is told. Their result is recorded for review, and goes no
          further.
        </List.Item>
        <List.Item>
          <b>Failed</b> items stay in Review, and are not tried again.
        </List.Item>
        <List.Item>
          <b>Finished</b> work is not undone.
        </List.Item>
      </List>
      <Text c="dimmed">You get a list of what stays. A manager can let a stopped case go on.</Text>
      {progress && <ProgressBar progress={progress} />}
    </FormDialog>
  );
}

const deleted = ({ removed }: Withdrawn) =>
  removed > 0 ? `Deleted ${counted(removed, "waiting item")}.` : "No waiting item was deleted.";

function whatNow({ status, stopped, agent, work_done }: Item): string {
  if (status === "successful") return "Already finished, and not undone.";
  if (!stopped) return "Goes on: it was edited, moved or resubmitted.";
  if (status === "in_progress") return `${agent} has it open. It goes no further.`;
  return work_done ? "Its work was done. It goes no further." : "Is not tried again.";
}

function Kept({ outcome }: { outcome: Withdrawn }) {
  const { kept, kept_items } = outcome;
  const close = useClose();
  const view = useViewItem();
  const unlisted = kept - kept_items.length;
  return (
    <Dialog title="Upload withdrawn" size={820}>
      <Stack gap="sm" mah={460}>
        <Text>
          {deleted(outcome)} {counted(kept, "case stays", "cases stay")}:
        </Text>
        {kept_items.length > 0 && (
          <DataTable
            label="Items kept"
            rows={kept_items}
            columns={[
              COLUMNS.status,
              { ...COLUMNS.reference, share: 20, cell: itemName },
              { title: "Queue", share: 20, cell: (item) => item.queue },
              { title: "What now", minWidth: 280, cell: (item) => <Wrapped>{whatNow(item)}</Wrapped> },
            ]}
            onOpen={(item) => view(item.id)}
          />
        )}
        {unlisted > 0 && (
          <Text c="dimmed">
            {number(unlisted)} not listed: in queues that you cannot see, or beyond what this list holds.
          </Text>
        )}
      </Stack>
      <Footer>
        <Button onClick={close}>Close</Button>
      </Footer>
    </Dialog>
  );
}
