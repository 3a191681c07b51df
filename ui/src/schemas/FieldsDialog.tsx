import { Alert, Button, Group, NativeSelect, SimpleGrid, Stack, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconArrowForwardUp } from "@tabler/icons-react";
import { useState } from "react";
import { call } from "../api/backend";
import type { Field, FieldList, Queue } from "../api/generated";
import { notifySuccess, useRead } from "../api/hooks";
import { deepEqual } from "../base/navigation";
import { useCan } from "../base/session";
import { FIELD_KIND } from "../base/words";
import { DataTable } from "../components/DataTable";
import { Dialog, Footer, FormDialog, useClose } from "../components/dialogs";
import { Loaded, Notice } from "../components/feedback";
import { fetchQueueName } from "../components/queueById";
import { ConvertButton, convertible, useOfferConversion } from "../data/Convert";
import { labelOf, sameName } from "../data/fields";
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

function Form({ queue, list }: { queue: Queue; list: FieldList }) {
  const { fields, declared, inherited, currency: found } = list;
  const base = queue.specific_schema;
  const close = useClose();
  const can = useCan();
  const offerConversion = useOfferConversion();
  const manages = can("queue_update");
  // Fields of its own would stop following the earlier queues', so they are made only on request.
  const [follows, setFollows] = useState(inherited);
  const locked = follows || (base !== null && !manages);
  const [first] = useState(() => (base || inherited ? fields.slice(0, declared) : fields).map(rowOf));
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

  const edited = !locked && (base ? !deepEqual(rows, first) : rows.length > 0);
  const [debounced] = useDebouncedValue(rows, 400);
  const trial =
    edited && can("schema_build") ? { base, queue: queue.name, fields: debounced.map(wanted) } : null;
  const tried = useRead("schema_build", trial, { once: true, hint: true }).data;
  const schema = tried?.schema;
  const relabelled = debounced.find((row) => builtName(row, tried?.fields ?? []) !== row.name.trim());

  const update = async (name: string) => {
    const built = edited ? await call("schema_build", { base, queue: name, fields: rows.map(wanted) }) : null;
    // Under another name, it might no longer look like a currency.
    const renamedCurrency = rows.find((row) => row.was === found && row.name !== found);
    const changes = {
      amount_field: nameOf(amount, built?.fields ?? []),
      currency_field: nameOf(currency || String(renamedCurrency?.key ?? ""), built?.fields ?? []),
      ...(built && { specific_schema: built.schema }),
    };
    return call("queue_update", { queue: name, version: queue.version, changes });
  };
  const save = async () => {
    checkChoices(rows);
    const name = await fetchQueueName(queue.id);
    const saved = await (manages
      ? update(name)
      : call("fields_make", { queue: name, fields: rows.map(wanted) }));
    notifySuccess("Saved the fields.");
    await offerConversion(queue, saved);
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
      {schema && edited && can("schema_fit") && <SchemaFit queue={queue} schema={schema} />}
    </>
  );
  const source = new Intl.ListFormat("en").format(list.inherited_from) || "an earlier queue";
  const followed = !queue.amount_field && list.amount;
  const body = (
    <>
      {inherited && (
        <Alert color={follows ? "indigo" : "orange"} p="xs" icon={<IconArrowForwardUp size={18} />}>
          <Group justify="space-between" wrap="nowrap">
            <Text className="user-text">
              {follows
                ? `These fields come with the cases from ${source}, and follow changes there. They refuse nothing here.`
                : `Once saved, these are this queue's own fields. They no longer follow ${source}, and cases that come here must fit them.`}
            </Text>
            <Button
              variant="default"
              onClick={() => {
                setFollows(!follows);
                setRows(first);
              }}
            >
              {follows ? "Make them its own" : "Keep following"}
            </Button>
          </Group>
        </Alert>
      )}
      {!follows && (
        <Text c="dimmed">
          {!base && !inherited && first.length > 0 && "These were found in the queue's items. "}
          Lists lead with the first five. What is added from now on must fit their types. Keep codes such as
          00417 as Text.
          {!manages &&
            ` Only a manager can change them${base ? "" : " once they are saved"}, or name the amount and currency.`}
        </Text>
      )}
      {manages && (
        <SimpleGrid cols={2} spacing="xs">
          <NativeSelect
            label="Amount"
            description="Its sum is shown beside the counts."
            data={offer(
              followed ? `${followed}, as in ${source}` : "None",
              amount,
              ({ type }) => type === "number" || type === "integer",
            )}
            value={amount}
            onChange={(event) => setAmount(event.target.value)}
          />
          <NativeSelect
            label="Currency"
            description="Sums are kept apart by it."
            data={offer(
              found && !queue.currency_field
                ? `${found}, ${follows ? `as in ${source}` : "by its look"}`
                : "Found by its look",
              currency,
              ({ type }) => /text|pick/.test(type),
            )}
            value={currency}
            onChange={(event) => setCurrency(event.target.value)}
          />
        </SimpleGrid>
      )}
      {!manages && list.amount && (
        <Text>
          The amount is in "{labelOf(fields, list.amount)}"
          {found && `, and the currency in "${labelOf(fields, found)}"`}.
        </Text>
      )}
      {locked ? (
        <FieldTable fields={fields.slice(0, declared)} />
      ) : (
        <FieldRows rows={rows} onChange={setRows} />
      )}
      {/* It converts to the saved types, which edits here would contradict. */}
      {deepEqual(rows, first) && (
        <ConvertButton
          queue={queue}
          names={convertible(list)}
          size="compact-sm"
          style={{ alignSelf: "start" }}
          data-tip="For values that were stored before their field had its type"
        >
          Convert stored text…
        </ConvertButton>
      )}
    </>
  );
  const dialog = { title: `Fields of ${queue.name}`, size: 680 };
  return locked && !manages ? (
    <Dialog {...dialog}>
      <Stack gap="sm">{body}</Stack>
      <Footer>
        <Button onClick={close}>Close</Button>
      </Footer>
    </Dialog>
  ) : (
    <FormDialog {...dialog} notes={notes} confirm="Save" onSubmit={save}>
      {body}
    </FormDialog>
  );
}

function FieldTable({ fields }: { fields: Field[] }) {
  return (
    <DataTable
      label="Fields"
      rows={fields.map((field) => ({ ...field, id: field.name }))}
      columns={[
        {
          title: "Field",
          share: 60,
          cell: ({ name, title }) => (title && title !== name ? `${title} (${name})` : name),
        },
        { title: "Type", cell: ({ kind, options }) => (options.length > 0 ? "Pick-list" : FIELD_KIND[kind]) },
        { title: "Required", cell: ({ required }) => (required ? "Yes" : "No") },
      ]}
    />
  );
}
