import { Button, Stack, Text } from "@mantine/core";
import { useState } from "react";
import type { Json, UploadOptions } from "../api/generated";
import { useRead } from "../api/hooks";
import { FIELD_KIND } from "../base/words";
import { DataTable } from "../components/DataTable";
import { Dialog, Footer, useClose } from "../components/dialogs";
import { Loaded } from "../components/feedback";
import { SchemaEditor } from "../schemas/SchemaEditor";
import { QuestionBox } from "./QuestionBox";
import { ReadingChoices } from "./ReadingChoices";
import { LeftOutList } from "./RowLists";

/** Reads a sheet with an upload's own questions and choices, and hands its fields to the editor. */
export function DraftFromSheet({ file, onDone }: { file: string; onDone: (schema: Json) => void }) {
  const close = useClose();
  const [options, setOptions] = useState<UploadOptions>({});
  const [adjusting, setAdjusting] = useState(false);
  const read = useRead("schema_draft", { file, options }, { once: true });
  const optionsProps = { options, onChange: setOptions };
  const ready = read.data && !read.data.question && !read.isFetching && !read.error ? read.data : null;
  if (adjusting && read.data) return <SchemaEditor base={null} fields={read.data.fields} onDone={onDone} />;
  return (
    <Dialog title="Draft a schema" size={680}>
      <Loaded read={read}>
        {(draft) => (
          <Stack gap="sm">
            {draft.question && <QuestionBox question={draft.question} {...optionsProps} />}
            <LeftOutList label="Rows in doubt" lines={draft.in_doubt} />
            {draft.layout.columns.length > 0 && <ReadingChoices preview={draft} {...optionsProps} />}
            {!draft.question && (
              <Stack gap={4} mah={320}>
                <DataTable
                  label="Fields found"
                  rows={draft.fields.map((field) => ({ ...field, id: field.name }))}
                  columns={[
                    { title: "Field", share: 60, cell: ({ name }) => name },
                    { title: "Type", cell: ({ kind }) => FIELD_KIND[kind] },
                    { title: "Required", cell: ({ required }) => (required ? "Yes" : "No") },
                  ]}
                />
                <Text c="dimmed">You can change these in the next step.</Text>
              </Stack>
            )}
          </Stack>
        )}
      </Loaded>
      <Footer>
        {read.error && Object.keys(options).length > 0 && (
          <Button variant="subtle" mr="auto" onClick={() => setOptions({})}>
            Undo my choices
          </Button>
        )}
        <Button variant="default" onClick={close}>
          Cancel
        </Button>
        <Button disabled={!ready} onClick={() => setAdjusting(true)}>
          Continue
        </Button>
      </Footer>
    </Dialog>
  );
}
