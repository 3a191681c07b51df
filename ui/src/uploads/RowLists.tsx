import { Stack, Text } from "@mantine/core";
import { IconPencil, IconPlus } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { LeftOut, Problem } from "../api/generated";
import { number } from "../base/words";
import { DataTable, RowButton } from "../components/DataTable";

function FirstOf({ shown, total = shown, children }: { shown: number; total?: number; children: ReactNode }) {
  if (shown === 0) return null;
  return (
    <Stack gap={4} mah={200}>
      {children}
      {total > shown && (
        <Text size="xs" c="dimmed">
          …and {number(total - shown)} more.
        </Text>
      )}
    </Stack>
  );
}

interface ProblemsProps {
  problems: Problem[];
  total: number;
  onCorrect?: (line: number) => void;
}

export function ProblemList({ problems, total, onCorrect }: ProblemsProps) {
  return (
    <FirstOf shown={problems.length} total={total}>
      <DataTable
        label="Rejected rows"
        rows={problems.map((problem) => ({ ...problem, id: problem.line }))}
        columns={[
          { title: "Line", cell: ({ line }) => line },
          { title: "Column", share: 18, cell: ({ column }) => column },
          { title: "Cause", share: 80, cell: ({ cause }) => cause },
        ]}
        actions={
          onCorrect &&
          (({ line }) => (
            <RowButton of={`line ${line}`} label="Correct" icon={IconPencil} run={() => onCorrect(line)} />
          ))
        }
      />
    </FirstOf>
  );
}

interface LeftOutProps {
  label?: string;
  lines: LeftOut[];
  total?: number;
  /** Lines below this one can be added after all. */
  addAfter?: number;
  onAdd?: (line: number) => void;
}

export function LeftOutList({ label = "Left out", lines, total, addAfter = Infinity, onAdd }: LeftOutProps) {
  const add = ({ line }: LeftOut) =>
    line > addAfter && (
      <RowButton of={`line ${line}`} label="Add as an item" icon={IconPlus} run={() => onAdd?.(line)} />
    );
  return (
    <FirstOf shown={lines.length} total={total}>
      <DataTable
        label={label}
        rows={lines.map((line) => ({ ...line, id: line.line }))}
        columns={[
          { title: "Line", cell: ({ line }) => line },
          { title: label, share: 45, cell: ({ text }) => text },
          { title: "Reason", share: 53, cell: ({ reason }) => reason },
        ]}
        actions={onAdd && add}
      />
    </FirstOf>
  );
}
