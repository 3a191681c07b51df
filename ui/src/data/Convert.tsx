// Converts stored text to the type that its field was given later.

import { Alert, Anchor, Button, type ButtonProps, Group, Stack, Text } from "@mantine/core";
import { useDidUpdate } from "@mantine/hooks";
import { IconCheck, IconHelp } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { call, type Reply, type Request } from "../api/backend";
import type { Failure, FieldKind, FieldList, Progress, Question, Queue } from "../api/generated";
import { notifySuccess, useAction } from "../api/hooks";
import { isJsonNumber, plain } from "../api/json";
import { useAddress, useViewItem } from "../base/navigation";
import { useCan } from "../base/session";
import { counted, DATE_ORDERS, DECIMAL_MARKS, itemName, number, yesOrNo } from "../base/words";
import { Amount } from "../components/Amount";
import { DataTable } from "../components/DataTable";
import { Dialog, Footer, useClose, useOpen } from "../components/dialogs";
import { Notice, ProgressBar } from "../components/feedback";
import { fetchQueueName } from "../components/queueById";
import { Section } from "../components/Section";
import { Wrapped } from "../components/Wrapped";
import { fieldNamed, labelOf, sameName, useShownFields } from "./fields";

type Outcome = Reply<"fields_convert">;
type Answers = Pick<Request<"fields_convert">, "decimal_mark" | "date_order">;

const TYPED: FieldKind[] = ["number", "integer", "date", "date_time", "boolean"];

/** The fields whose text has a type to be converted to. */
export function convertible({ fields, declared, compared }: FieldList): string[] {
  return fields
    .filter(
      ({ name, kind }, at) =>
        (at < declared && TYPED.includes(kind)) || compared.some((one) => sameName(one.name, name)),
    )
    .map(({ name }) => name);
}

async function holdingText(queue: string, names: string[]): Promise<string[]> {
  const found = [];
  for (const field of names) {
    const { changed, skipped_count } = await call("fields_convert", { queue, field, dry_run: true });
    if (changed + skipped_count > 0) found.push(field);
  }
  return found;
}

/** After a queue was saved, offers to convert the fields that it gave a type, if they hold text. */
export function useOfferConversion() {
  const open = useOpen();
  const offer = async (before: Queue, after: Queue) => {
    const schema = before.specific_schema;
    const newAmount = after.amount_field !== before.amount_field && after.amount_field;
    if (schema?.$json === after.specific_schema?.$json && !newAmount) return;
    const list = await call("field_list", { queue: after.name });
    const old = schema ? (await call("schema_fields", { schema })).fields : [];
    const retyped = convertible(list).filter(
      (name) => fieldNamed(old, name)?.kind !== fieldNamed(list.fields, name)?.kind || name === newAmount,
    );
    const names = await holdingText(after.name, retyped);
    if (names.length > 0) open(<ConvertDialog queue={after} names={names} />);
  };
  // The save has worked, and must not seem to fail. Fields offers the same again.
  return (before: Queue, after: Queue) => offer(before, after).catch(() => {});
}

interface Props {
  queue: Queue;
  names: string[];
}

export function ConvertButton({ queue, names, ...button }: Props & ButtonProps) {
  const open = useOpen();
  const action = useAction();
  const look = async () => {
    // The dialog says what went wrong.
    const found =
      names.length === 1
        ? names
        : await fetchQueueName(queue.id)
            .then((name) => holdingText(name, names))
            .catch(() => names);
    if (found.length > 0) open(<ConvertDialog queue={queue} names={found} />);
    else notifySuccess("No text is left to convert.");
  };
  if (!useCan()("fields_convert") || names.length === 0) return null;
  return <Button variant="default" loading={action.busy} onClick={() => action.run(look)} {...button} />;
}

/** Goes through the fields one by one. */
function ConvertDialog({ queue, names }: Props) {
  const close = useClose();
  const [at, setAt] = useState(0);
  const isLast = at === names.length - 1;
  const place = names.length > 1 ? ` (${at + 1} of ${names.length})` : "";
  const next = () => (isLast ? close() : setAt(at + 1));
  return <Conversion key={at} field={names[at] ?? ""} {...{ queue, place, isLast, next }} />;
}

interface ConversionProps {
  queue: Queue;
  field: string;
  place: string;
  isLast: boolean;
  next: () => void;
}

function Conversion({ queue, field, place, isLast, next }: ConversionProps) {
  const action = useAction();
  const fields = useShownFields(queue.name)?.fields ?? [];
  const label = labelOf(fields, field);
  // Grouping alone would show "12.500" as becoming "12.500", whichever way it is read.
  const decimals = fieldNamed(fields, field)?.kind === "integer" ? undefined : 2;
  const [answers, setAnswers] = useState<Answers>({});
  // An answer ends its question, which stays on screen so that the answer can be changed.
  const [answered, setAnswered] = useState<Question | null>(null);
  const [progress, setProgress] = useState<Progress | null>(null);
  const [converted, setConverted] = useState(0);
  const stop = useRef<AbortController>(null);
  const send = async (dry_run: boolean, signal: AbortSignal) => {
    setProgress(null);
    const request = { queue: await fetchQueueName(queue.id), field, ...answers, dry_run };
    return call("fields_convert", request, { onProgress: setProgress, signal });
  };
  const preview = useQuery<Outcome, Failure>({
    queryKey: ["fields_convert", queue.id, field, answers],
    queryFn: ({ signal }) => send(true, signal),
    meta: { once: true },
    gcTime: 0,
  });
  // An item that was opened from here may have been corrected.
  const [item] = useAddress<number | null>("item", null);
  useDidUpdate(() => void (item === null && preview.refetch()), [item]);

  const convert = async () => {
    stop.current = new AbortController();
    // One that is cancelled or fails may have done a part.
    const done = await send(false, stop.current.signal).finally(() => void preview.refetch());
    setConverted(converted + done.changed);
    if (done.skipped_count > 0) return;
    notifySuccess(`Converted ${counted(done.changed, "value")} of ${label}.`);
    next();
  };
  const cancelled = action.failure?.code === "cancelled";
  const waiting = action.busy || preview.isFetching;
  const outcome = waiting || preview.error ? undefined : preview.data;
  const question = preview.data?.question ?? answered;
  const toConvert = outcome?.changed ?? 0;
  const finished = outcome && toConvert === 0 && !outcome.question;
  return (
    <Dialog title={`Convert the text in ${label}${place}`} size={640} locked={action.busy}>
      <Stack gap="sm">
        <Text c="dimmed">
          Values that were stored as text may be left out of sums and filters, or sort in the wrong order.
          Converting gives them the field's type. Each item's history keeps its old text.
        </Text>
        {converted > 0 && (
          <Alert color="teal" p="xs">
            Converted {counted(converted, "value")}.
          </Alert>
        )}
        {cancelled && <Notice>Cancelled. Values that were converted until then stay converted.</Notice>}
        {question && !action.busy && !(converted > 0 && finished) && (
          <Asking
            {...{ question, answers }}
            onAnswer={(answer) => {
              setAnswered(question);
              setAnswers({ ...answers, ...answer });
            }}
          />
        )}
        {waiting && <ProgressBar progress={progress} />}
        {outcome && <Findings outcome={outcome} decimals={decimals} />}
      </Stack>
      <Footer failure={(cancelled ? null : action.failure) ?? preview.error}>
        {action.busy ? (
          <Button variant="default" onClick={() => stop.current?.abort()}>
            Cancel
          </Button>
        ) : (
          <Button variant={finished ? "filled" : "default"} onClick={next}>
            {finished ? (isLast ? "Close" : "Next field") : isLast ? "Not now" : "Skip this field"}
          </Button>
        )}
        {!finished && (
          <Button disabled={toConvert === 0} loading={action.busy} onClick={() => action.run(convert)}>
            {toConvert > 0 ? `Convert ${counted(toConvert, "value")}` : "Convert"}
          </Button>
        )}
      </Footer>
    </Dialog>
  );
}

interface AskingProps {
  question: Question;
  answers: Answers;
  onAnswer: (answer: Answers) => void;
}

function Asking({ question: { topic, message, orders }, answers, onAnswer }: AskingProps) {
  const key = topic === "date_order" ? topic : "decimal_mark";
  const offered =
    key === "date_order" ? orders.map((order) => [order, DATE_ORDERS[order]]) : Object.entries(DECIMAL_MARKS);
  return (
    <Alert color={answers[key] ? "gray" : "orange"} icon={<IconHelp size={18} />} p="xs">
      <Text className="user-text">{message}</Text>
      <Group gap="xs" mt={6}>
        {offered.map(([value, words]) => (
          <Button
            key={value}
            variant={answers[key] === value ? "light" : "default"}
            aria-pressed={answers[key] === value}
            leftSection={answers[key] === value && <IconCheck size={15} />}
            onClick={() => onAnswer({ [key]: value })}
          >
            {words}
          </Button>
        ))}
      </Group>
    </Alert>
  );
}

function Findings({ outcome, decimals }: { outcome: Outcome; decimals?: number }) {
  const { changed, examples, skipped, skipped_count, question } = outcome;
  const view = useViewItem();
  const link = (id: number, name: string) => (
    <Anchor component="button" className="cell-link" onClick={() => view(id)}>
      {name}
    </Anchor>
  );
  const numeric = examples.some(({ after }) => after && isJsonNumber(after.$json)) || undefined;
  const shown = (raw = "null") =>
    isJsonNumber(raw) ? (
      <Amount stored={raw} decimals={decimals} />
    ) : raw === "null" ? (
      "(blank)"
    ) : (
      (yesOrNo(raw) ?? plain(raw))
    );
  const firstOf = (shown: number, all: number) => (all > shown ? `. The first ${number(shown)}:` : "");
  if (changed + skipped_count === 0) return <Text>No text is left to convert.</Text>;
  return (
    <>
      {changed > 0 && (
        <Section title={`${counted(changed, "value")} can be converted${firstOf(examples.length, changed)}`}>
          <Stack mah={skipped_count > 0 ? 200 : 400}>
            <DataTable
              label="Before and after"
              rows={examples}
              columns={[
                { title: "Item", share: 40, cell: (example) => link(example.id, itemName(example)) },
                { title: "Stored text", numeric, minWidth: 160, cell: ({ before }) => before },
                { title: "Becomes", numeric, minWidth: 160, cell: ({ after }) => shown(after?.$json) },
              ]}
            />
          </Stack>
        </Section>
      )}
      {skipped_count > 0 && (
        <Section
          title={`${counted(skipped_count, "value")} cannot be converted${question ? " yet" : ""}${firstOf(skipped.length, skipped_count)}`}
        >
          <Stack mah={200}>
            <DataTable
              label="Not converted"
              rows={skipped}
              columns={[
                { title: "Item", share: 25, cell: (item) => link(item.id, itemName(item)) },
                { title: "Reason", share: 75, cell: ({ reason }) => <Wrapped>{reason}</Wrapped> },
              ]}
            />
          </Stack>
        </Section>
      )}
    </>
  );
}
