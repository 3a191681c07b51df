import { Button, Group, Stack, Text } from "@mantine/core";
import { IconFolderSearch } from "@tabler/icons-react";
import { call } from "../api/backend";
import type { ProblemFile, Queue, Watch } from "../api/generated";
import { useAction, useRead } from "../api/hooks";
import { useCan } from "../base/session";
import { counted, number } from "../base/words";
import { Dialog, useOpen } from "../components/dialogs";
import { Loaded, Notice, Problem } from "../components/feedback";
import { WithQueue } from "../components/queueById";
import { Time } from "../components/Time";
import { UploadDialog } from "../uploads/UploadDialog";
import { UploadOutcome } from "../uploads/UploadOutcome";

export const useWatch = (queue: Queue) => useRead("watch_list", { queue: queue.name }).data?.watches[0];

/** What is watched, above the list of uploads. */
export function WatchLine({ watch, onEdit }: { watch: Watch; onEdit: () => void }) {
  const { folder, layout, expected_by, last_file } = watch;
  return (
    <Group gap="xs" flex="none" wrap="nowrap">
      <IconFolderSearch size={16} style={{ flex: "none" }} />
      <Text className="user-text">
        Watching {folder ? <b>{folder}</b> : "a folder"}
        {layout && ` with the layout "${layout}"`}.
        {expected_by && ` A file is expected by ${expected_by} on working days.`}{" "}
        {last_file ? (
          <>
            The last file came <Time at={last_file} />.
          </>
        ) : (
          "No file has come yet."
        )}
      </Text>
      {useCan()("watch_set") && (
        <Button variant="subtle" size="compact-sm" flex="none" onClick={onEdit}>
          Change…
        </Button>
      )}
    </Group>
  );
}

/** What the folder's alerts are about. Each of them leads to the queue's page. */
export function WatchNotices({ queue, watch }: { queue: Queue; watch: Watch }) {
  const { trouble, overdue, expected_by, held, problems, problem_count } = watch;
  const count = problem_count + held.length;
  return (
    <>
      {trouble && (
        <Notice color="red" title="Worktray has trouble with the watched folder">
          {trouble} Worktray keeps trying.
        </Notice>
      )}
      {overdue && expected_by && (
        <Notice title={`The file that is expected by ${expected_by} has not come`}>
          This ends when a file comes to the watched folder, or is uploaded by hand.
        </Notice>
      )}
      {count > 0 && (
        <Notice
          title={`${counted(count, "file")} from the watched folder need${count > 1 ? "" : "s"} a look`}
        >
          <Stack gap={6} mah={150} style={{ overflowY: "auto" }}>
            {problems.map((file) => (
              <ProblemRow key={file.id} queue={queue} layout={watch.layout} file={file} />
            ))}
            {problem_count > problems.length && (
              <Text>And {number(problem_count - problems.length)} more.</Text>
            )}
            {held.map((sentence) => (
              <Text key={sentence}>{sentence} It is left alone until that changes.</Text>
            ))}
          </Stack>
        </Notice>
      )}
    </>
  );
}

function ProblemRow({ queue, layout, file }: { queue: Queue; layout: string | null; file: ProblemFile }) {
  const { id, name, arrived, why, can_preview, upload, rejected } = file;
  const open = useOpen();
  const can = useCan();
  const { run, failure } = useAction();
  const preview = async () => {
    const picked = await call("watch_problem_open", { id });
    const dialog = (queue: Queue) => <UploadDialog queue={queue} source={{ file: picked }} layout={layout} />;
    open(<WithQueue id={queue.id} dialog={dialog} />);
  };
  const button = (label: string, onClick: () => void, tip?: string) => (
    <Button
      variant="default"
      size="compact-sm"
      aria-label={`${label}: ${name}`}
      data-tip={tip}
      onClick={onClick}
    >
      {label}
    </Button>
  );
  return (
    <>
      <Group justify="space-between" wrap="nowrap" align="flex-start">
        <Text miw={0}>
          <b>{name}</b>, <Time at={arrived} />:{" "}
          {why ?? `${counted(rejected, "row")} ${rejected > 1 ? "were" : "was"} rejected.`}
        </Text>
        <Group gap="xs" wrap="nowrap" flex="none">
          {can_preview && can("watch_problem_open") && button("Preview", () => run(preview))}
          {!why && upload !== null && button("View rows", () => open(<Rejected name={name} id={upload} />))}
          {can("watch_problem_dismiss") &&
            button(
              "Dismiss",
              () => run(() => call("watch_problem_dismiss", { id })),
              "Takes it off this list. The file stays where it is.",
            )}
        </Group>
      </Group>
      <Problem failure={failure} />
    </>
  );
}

function Rejected({ name, id }: { name: string; id: number }) {
  return (
    <Dialog title={name} size={780}>
      <Loaded read={useRead("upload_get", { id }, { once: true })}>
        {(uploaded) => <UploadOutcome uploaded={uploaded} />}
      </Loaded>
    </Dialog>
  );
}
