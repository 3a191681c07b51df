import { NativeSelect, SimpleGrid, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useState } from "react";
import { call } from "../api/backend";
import type { Field, FieldList, Queue } from "../api/generated";
import { notifySuccess, useRead } from "../api/hooks";
import { deepEqual } from "../base/navigation";
import { Dialog, FormDialog } from "../components/dialogs";
import { Loaded, Notice } from "../components/feedback";
import { fetchQueueName } from "../components/queueById";
import { sameName } from "../data/fields";
import { builtName, checkChoices, type FieldRow, FieldRows, rowOf, wanted } from "./FieldRows";
import { SchemaFit } from "./SchemaFit";

/** A queue's fields, which are its specific data schema seen another way, and which of them is money. */
export function FieldsDialog({ queue }: { queue: Queue }) {
  const read = useRead("field_list", { queue: queue.name });
  const [list, setList] = useState<FieldList>();
  // An answer that the page below holds may be older than the queue.
  if (!list && read.data && read.isFetchedAfterMount) setList(read.data);
  if (list) return <Form queue={queue} list={list} />;
  return (
    <Dialog title={`Fields of ${queue.name}`} size={680}>
      <Loaded read={read}>{() => null}</Loaded>
    </Dialog>
  );
}

function Form({ queue, list: { fields, declared, currency: found } }: { queue: Queue; list: FieldList }) {
  const base = queue.specific_schema;
  const [first] = useState(() => (base ? fields.slice(0, declared) : fields).map(rowOf));
  const [rows, setRows] = useState(first);
  // Held by row, so that they follow a field through a change of name.
  const keyOf = (name: string | null) =>
    name === null ? "" : String(first.find((row) => sameName(row.name, name))?.key ?? `=${name}`);
  const [amount, setAmount] = useState(keyOf(queue.amount_field));
  const [currency, setCurrency] = useState(keyOf(queue.currency_field));
  const nameOf = (key: string, built: Field[]) => {
    const row = rows.find((row) => String(row.key) === key);
    return row ? builtName(row, built) : key.startsWith("=") ? key.slice(1) : null;
  };

  const edited = base ? !deepEqual(rows, first) : rows.length > 0;
  const [debounced] = useDebouncedValue(rows, 400);
  const trial = edited ? { base, queue: queue.name, fields: debounced.map(wanted) } : null;
  const tried = useRead("schema_build", trial, { once: true }).data;
  const schema = tried?.schema;
  const relabelled = debounced.find((row) => builtName(row, tried?.fields ?? []) !== row.name.trim());

  const save = async () => {
    checkChoices(rows);
    const name = await fetchQueueName(queue.id);
    const built = edited ? await call("schema_build", { base, queue: name, fields: rows.map(wanted) }) : null;
    // Under another name, it might no longer look like a currency.
    const renamedCurrency = rows.find((row) => row.was === found && row.name !== found);
    const changes = {
      amount_field: nameOf(amount, built?.fields ?? []),
      currency_field: nameOf(currency || String(renamedCurrency?.key ?? ""), built?.fields ?? []),
      ...(built && { specific_schema: built.schema }),
    };
    await call("queue_update", { queue: name, version: queue.version, changes });
    notifySuccess("Saved the fields.");
  };
  const offer = (none: string, chosen: string, suits: (row: FieldRow) => boolean) => [
    { value: "", label: none },
    ...rows
      .filter((row) => row.name && (suits(row) || String(row.key) === chosen))
      .map(({ key, name }) => ({ value: String(key), label: name })),
    ...(chosen.startsWith("=") ? [{ value: chosen, label: chosen.slice(1) }] : []),
  ];
  const notes = (
    <>
      {relabelled && (
        <Notice>
          Items already hold "{relabelled.was}", so only its label becomes "{relabelled.name}". Files and
          robots go on using "{relabelled.was}".
        </Notice>
      )}
      {schema && <SchemaFit queue={queue} schema={schema} />}
    </>
  );
  return (
    <FormDialog notes={notes} title={`Fields of ${queue.name}`} size={680} confirm="Save" onSubmit={save}>
      <Text c="dimmed">
        {!base && first.length > 0 && "These were found in the queue's items. "}
        Lists lead with the first five. What is added from now on must fit their types. Keep codes such as
        00417 as Text.
      </Text>
      <SimpleGrid cols={2} spacing="xs">
        <NativeSelect
          label="Amount"
          description="Its sum is shown beside the counts."
          data={offer("None", amount, ({ type }) => type === "number" || type === "integer")}
          value={amount}
          onChange={(event) => setAmount(event.target.value)}
        />
        <NativeSelect
          label="Currency"
          description="Sums are kept apart by it."
          data={offer(
            found && !queue.currency_field ? `${found}, by its look` : "Found by its look",
            currency,
            ({ type }) => /text|pick/.test(type),
          )}
          value={currency}
          onChange={(event) => setCurrency(event.target.value)}
        />
      </SimpleGrid>
      <FieldRows rows={rows} onChange={setRows} />
    </FormDialog>
  );
}
