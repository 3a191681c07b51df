import { Button, Group, Text } from "@mantine/core";
import type { Layout, Preview } from "../api/generated";
import { useRowCorrection } from "./Corrections";
import type { UploadOptionsProps } from "./options";
import { InheritedMark } from "./ReadingChoices";
import { LeftOutList, ProblemList } from "./RowLists";
import { Sums } from "./Sums";

export const rejectedIn = ({ wrong, already_here, unchanged }: Preview) => wrong + already_here - unchanged;

/** What would become of each line. */
export function PreviewSummary({
  preview,
  resuming,
  ...optionsProps
}: UploadOptionsProps & { preview: Preview; resuming: boolean }) {
  const { options, onChange } = optionsProps;
  const correct = useRowCorrection(preview, optionsProps);
  const added = options.add_lines ?? [];
  const add = (line: number) => onChange({ ...options, add_lines: [...added, line] });
  const decided = !resuming && (options.doubtful_rows || added.length > 0);
  return (
    <>
      <div>
        <Text fw={600} role="status">
          {preview.summary}
        </Text>
        {preview.layout.orchestrator && (
          <Text c="dimmed">
            This is an export from Orchestrator. Its New rows become work. The others come in as history, and
            those that were in progress as Abandoned, for somebody to check.
          </Text>
        )}
        <Sums sums={preview.sums} />
      </div>
      <ProblemList problems={preview.problems} total={rejectedIn(preview)} onCorrect={correct} />
      <LeftOutList
        lines={preview.left_out_lines}
        total={preview.left_out}
        addAfter={resuming || preview.layout.orchestrator ? undefined : preview.layout.header_row}
        onAdd={add}
      />
      <DoubtsTakenOver layout={preview.layout} />
      {decided && (
        <Group gap="xs">
          <Text c="dimmed">
            {options.doubtful_rows === "add" && "The rows in doubt are added. "}
            {options.doubtful_rows === "leave_out" && "The rows in doubt are left out. "}
            {added.length > 0 && `Added by hand: line ${added.join(", ")}.`}
          </Text>
          <Button
            variant="subtle"
            size="compact-sm"
            onClick={() => onChange({ ...options, doubtful_rows: null, add_lines: [] })}
          >
            Decide again
          </Button>
        </Group>
      )}
    </>
  );
}

/** An answer about rows in doubt that was given for an earlier file. */
function DoubtsTakenOver({ layout }: { layout: Layout }) {
  const answer = layout.taken_over.find(({ topic }) => topic === "doubtful_rows");
  if (!answer) return null;
  const source = layout.saved_as ? `the layout "${layout.saved_as}"` : `upload ${layout.rejects_of}`;
  return (
    <Group gap={6} wrap="nowrap">
      <InheritedMark layout={layout} {...answer} />
      <Text c="dimmed" className="user-text">
        Rows in doubt are dealt with as in {source}, which had lines of the same shape.
      </Text>
    </Group>
  );
}
