import { Stack, Text, Textarea } from "@mantine/core";
import { IconArrowBackUp } from "@tabler/icons-react";
import { useState } from "react";
import type { Correction, Preview } from "../api/generated";
import { DataTable, RowButton } from "../components/DataTable";
import { FormDialog, useOpen } from "../components/dialogs";
import { labelOf, type UploadOptionsProps } from "./options";

/** Returns a function that edits the cells of one of a preview's lines. */
export function useRowCorrection(preview: Preview, optionsProps: UploadOptionsProps) {
  const open = useOpen();
  return (line: number) => open(<CorrectRow preview={preview} line={line} {...optionsProps} />);
}

function CorrectRow({
  preview,
  line,
  options,
  onChange,
}: UploadOptionsProps & { preview: Preview; line: number }) {
  const { columns } = preview.layout;
  const cells = preview.cells.find((row) => row.line === line)?.cells ?? [];
  const problem = preview.problems.find((problem) => problem.line === line);
  const [typed, setTyped] = useState(cells);
  const correct = async () => {
    const made = options.corrections ?? [];
    const own = columns.flatMap((column, index): Correction[] => {
      const label = labelOf(column);
      const was = made.find((it) => it.line === line && it.column === label)?.was ?? cells[index];
      const value = typed[index] ?? "";
      return value === was ? [] : [{ line, column: label, was, value }];
    });
    onChange({ ...options, corrections: [...made.filter((it) => it.line !== line), ...own] });
  };
  const inColumn = columns.some(({ name }) => name === problem?.column);
  return (
    <FormDialog title={`Correct line ${line}`} confirm="Correct" onSubmit={correct}>
      <Text c="dimmed">The file stays as it is. The item's history keeps what you change.</Text>
      {problem && !inColumn && <Text data-tone="warn">{problem.cause}</Text>}
      {columns.map((column, index) => {
        const wrong = column.name === problem?.column;
        return (
          column.role !== "leave_out" && (
            <Textarea
              key={column.index}
              autosize
              label={labelOf(column)}
              data-autofocus={wrong || undefined}
              error={wrong && typed[index] === cells[index] && problem.cause}
              value={typed[index]}
              onChange={(event) => setTyped(typed.with(index, event.target.value))}
              onKeyDown={(event) => {
                if (event.key !== "Enter" || event.shiftKey) return;
                event.preventDefault();
                event.currentTarget.form?.requestSubmit();
              }}
            />
          )
        );
      })}
    </FormDialog>
  );
}

export function Corrections({ options, onChange }: UploadOptionsProps) {
  const corrections = options.corrections ?? [];
  if (corrections.length === 0) return null;
  const undo = (index: number) => onChange({ ...options, corrections: corrections.toSpliced(index, 1) });
  return (
    <Stack mah={200}>
      <DataTable
        label="Corrections"
        rows={corrections.map((correction, id) => ({ ...correction, id }))}
        columns={[
          { title: "Line", cell: ({ line }) => line },
          { title: "Corrected", share: 18, cell: ({ column }) => column },
          { title: "From", share: 40, cell: ({ was }) => was },
          { title: "To", share: 40, cell: ({ value }) => value },
        ]}
        actions={({ id, line, column }) => (
          <RowButton
            of={`${column} on line ${line}`}
            label="Undo"
            icon={IconArrowBackUp}
            run={() => undo(id)}
          />
        )}
      />
    </Stack>
  );
}
