import { Text } from "@mantine/core";
import { useState } from "react";
import { call } from "../api/backend";
import type { DraftField, Field, Json } from "../api/generated";
import { FormDialog } from "../components/dialogs";
import { fetchQueueName } from "../components/queueById";
import { sameName } from "../data/fields";
import { builtName, checkChoices, FieldRows, rowOf, wanted } from "./FieldRows";

interface Props {
  base: Json | null;
  fields: (Field | DraftField)[];
  /** The queue whose items may hold these fields. */
  queueId?: number;
  /** `follow` gives the name that a field has from now on. */
  onDone: (schema: Json, follow: (name: string | null) => string | null) => void;
}

export function SchemaEditor({ base, fields, queueId, onDone }: Props) {
  const [rows, setRows] = useState(() => fields.map(rowOf));
  const build = async () => {
    checkChoices(rows);
    const queue = queueId === undefined ? undefined : await fetchQueueName(queueId);
    const built = await call("schema_build", { base, queue, fields: rows.map(wanted) });
    onDone(built.schema, (name) => {
      const row = rows.find(({ was }) => was && name && sameName(was, name));
      return row && row.name !== row.was ? builtName(row, built.fields) : name;
    });
  };
  return (
    <FormDialog title="Fields" size={680} confirm="Use these fields" onSubmit={build}>
      <Text c="dimmed">
        Uploads convert each column to its type, and reject rows that do not fit. Keep codes such as 00417 as
        Text.
        {queueId !== undefined && " A field that items already hold is renamed in its label only."}
      </Text>
      <FieldRows rows={rows} onChange={setRows} />
    </FormDialog>
  );
}
