import { Button, Group, NativeSelect, Text, TextInput } from "@mantine/core";
import { IconFolderSearch } from "@tabler/icons-react";
import { useState } from "react";
import { call, pickFolder } from "../api/backend";
import type { Queue, Watch } from "../api/generated";
import { invalid, notifySuccess, useRead } from "../api/hooks";
import type { Command } from "../components/DataTable";
import { FormDialog, useClose, useOpen } from "../components/dialogs";
import { WithQueue } from "../components/queueById";

interface Props {
  queue: Queue;
  watch?: Watch;
}

export function useWatchCommand({ queue, watch }: Props): Command {
  const open = useOpen();
  return {
    label: watch ? "Edit watched folder" : "Watch a folder",
    needs: "watch_set",
    icon: IconFolderSearch,
    run: () =>
      open(<WithQueue id={queue.id} dialog={(queue) => <WatchForm queue={queue} watch={watch} />} />),
  };
}

function WatchForm({ queue, watch }: Props) {
  const [open, close] = [useOpen(), useClose()];
  const [folder, setFolder] = useState(watch?.folder ?? "");
  const [layout, setLayout] = useState(watch?.layout ?? "");
  const [expectedBy, setExpectedBy] = useState(watch?.expected_by ?? "");
  const layouts = useRead("layout_list", { queue: queue.name }).data?.layouts.map(({ name }) => name) ?? [];
  const choose = async () => {
    const chosen = await pickFolder("Choose the folder to watch");
    if (chosen) setFolder(chosen);
  };
  const save = async () => {
    const expected_by = expectedBy.trim() || null;
    if (expected_by && !/^([01]?\d|2[0-3]):[0-5]\d$/.test(expected_by))
      throw invalid("expected_by", "Give a time such as 09:00.");
    await call("watch_set", { queue: queue.name, folder, layout: layout || null, expected_by });
    notifySuccess(`${queue.name} watches this folder.`);
  };
  const stop = () => {
    close();
    open(<WithQueue id={queue.id} dialog={(queue) => <StopWatching queue={queue} />} />);
  };
  return (
    <FormDialog
      title={`Watched folder of ${queue.name}`}
      size={560}
      confirm="Save"
      fields={["folder", "layout", "expected_by"]}
      onSubmit={save}
    >
      {({ errorAt }) => (
        <>
          <Text c="dimmed">
            Each file in the folder is uploaded, <b>also those that are there now</b>. It then moves to
            “done”, or to “problem” if it needs a person. Its result sheet appears in “results”.
          </Text>
          <TextInput
            data-autofocus
            label="Folder"
            description="On this computer, or on a network share."
            value={folder}
            error={errorAt("folder")}
            onChange={(event) => setFolder(event.target.value)}
            inputContainer={(input) => (
              <Group gap="xs" wrap="nowrap" align="flex-end" mt={5} mb={errorAt("folder") ? 5 : 0}>
                <div style={{ flex: 1, marginBlock: 0 }}>{input}</div>
                <Button variant="default" onClick={choose}>
                  Choose…
                </Button>
              </Group>
            )}
            styles={{ wrapper: { marginBlock: 0 } }}
          />
          <NativeSelect
            label="Layout"
            description="Answers the questions that this sender's files raise. Save one when you upload a file."
            data={[{ value: "", label: "None" }, ...new Set([...layouts, layout].filter(Boolean))]}
            value={layout}
            error={errorAt("layout")}
            onChange={(event) => setLayout(event.target.value)}
          />
          <TextInput
            label="Expected by"
            description="Raises an alert if no file has come by this time on a working day. Optional."
            placeholder="HH:MM"
            styles={{ wrapper: { width: 110 } }}
            value={expectedBy}
            error={errorAt("expected_by")}
            onChange={(event) => setExpectedBy(event.target.value)}
          />
          {watch && (
            <Group>
              <Button variant="default" onClick={stop}>
                Stop watching…
              </Button>
            </Group>
          )}
        </>
      )}
    </FormDialog>
  );
}

function StopWatching({ queue }: { queue: Queue }) {
  return (
    <FormDialog
      title={`Stop watching the folder of ${queue.name}?`}
      confirm="Stop watching"
      danger
      onSubmit={() => call("watch_remove", { queue: queue.name })}
    >
      <Text>
        No more files are uploaded from it, and no more result sheets are put there. The folder, its files and
        the queue's items stay as they are.
      </Text>
    </FormDialog>
  );
}
