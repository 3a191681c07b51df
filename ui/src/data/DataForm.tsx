import {
  ActionIcon,
  Box,
  Button,
  Group,
  NativeSelect,
  Stack,
  Text,
  Textarea,
  TextInput,
} from "@mantine/core";
import { DatePickerInput } from "@mantine/dates";
import { IconPlus, IconX } from "@tabler/icons-react";
import { useState } from "react";
import { call } from "../api/backend";
import type { FieldKind, Json, Queue } from "../api/generated";
import { invalid, useRead } from "../api/hooks";
import { isJsonNumber, type Member, membersOf, objectOf, plain } from "../api/json";
import { TimeInput } from "../components/inputs";
import { listed } from "./controls";
import {
  type Entry,
  edited,
  entriesOf,
  fitted,
  inheriting,
  isRequired,
  isUntouched,
  jsonOf,
  kindByName,
  knownFields,
  leftEmpty,
  newEntry,
  numberText,
  type Problems,
} from "./entries";
import { isNumber, sameName, useShownFields } from "./fields";
import { fetchReadings, typedNumber, WhichNumber } from "./readings";

interface Options {
  /** An earlier `typed`. */
  saved?: Entry[] | null;
  /** For a case's data or output. It may read as a number what the schema does not name. */
  queue?: Queue;
  /** For output: the case's values that it cannot change, from `fixedValues`. They get no box. */
  fixed?: Member[];
}

/** The state of a form for one JSON object, shaped by its schema if there is one. */
export function useDataForm(
  initial: Json | null,
  schema: Json | null,
  { saved = null, queue, fixed = [] }: Options = {},
) {
  const described = useRead("schema_fields", schema && { schema }, { once: true });
  const asked = schema && !described.error ? described.data?.fields : [];
  const fixedAs = (name: string) => fixed.find((value) => sameName(value.name, name))?.raw;
  const fields = asked?.filter(({ name }) => !fixedAs(name));
  const withheld = asked?.filter(({ name }) => fixedAs(name)) ?? [];
  const known = knownFields(useShownFields(queue?.name));
  const [typed, setEntries] = useState(saved);
  const [problems, setProblems] = useState<Problems>(new Map());
  const entries = fields && inheriting(typed ? fitted(typed, fields) : entriesOf(initial, fields), known);

  /** The object as it is typed, and the boxes that keep it from being one. */
  async function read(before?: Json): Promise<{ json: Json; problems: Problems }> {
    if (!entries) throw invalid("boxes", "The form is still loading.");
    const readings = await fetchReadings(entries.flatMap((entry) => numberText(entry) ?? []));
    const { json, problems } = jsonOf(
      entries.filter(({ absent }) => !(before && absent)),
      readings,
    );
    // What the schema requires and nobody may change is repeated as it is.
    const repeated = withheld
      .filter(({ name, required }) => required && !entries.some((entry) => entry.name === name))
      .map(({ name }) => ({ name, raw: fixedAs(name) ?? "null" }));
    return { json: objectOf([...membersOf(json), ...repeated]), problems };
  }

  /**
   * The object, once it fits its schema. Otherwise marks the boxes at fault and throws.
   * `asChange` blames nothing that was left untouched, since that may be older than the schema.
   */
  async function checked({ asChange = false } = {}): Promise<Json> {
    if (!entries) throw invalid("boxes", "The form is still loading.");
    const before = (asChange && initial) || undefined;
    if (before && !typed) return before;
    const { json, problems } = await read(before);
    const elsewhere: string[] = [];
    if (schema && problems.size === 0) {
      for (const { field, message } of (await call("schema_check", { schema, value: json, before }))
        .misfits) {
        const entry = entries.find(({ name }) => name === field);
        if (entry) problems.set(entry.key, `${message}.`);
        else elsewhere.push(`${message}.`);
      }
    }
    for (const { key, name, field } of entries.filter((it) => leftEmpty(it) && !(before && isUntouched(it))))
      problems.set(key, `${field?.title ?? name} is required.`);
    setProblems(problems);
    if (problems.size > 0 || elsewhere.length > 0) {
      throw invalid("boxes", elsewhere.join(" ") || "Correct the marked fields. Nothing has been sent.");
    }
    return json;
  }

  /** What was wrong with an entry is no longer known once it changes. */
  function change(entry: Entry, change: Partial<Entry>) {
    const kind = change.name === undefined ? entry.kind : kindByName(entry, change.name, known);
    setEntries(
      (entries ?? []).map((other) => (other === entry ? edited(entry, { kind, ...change }) : other)),
    );
    setProblems(new Map([...problems].filter(([key]) => key !== entry.key)));
  }

  return { entries: entries ?? [], typed, setEntries, change, problems, withheld, read, checked };
}

const ADDED_KINDS = [
  { value: "text", label: "Text" },
  { value: "number", label: "Number" },
  { value: "boolean", label: "Yes or no" },
  { value: "json", label: "List or object" },
];

interface FormProps {
  form: ReturnType<typeof useDataForm>;
  /** What to say under a field's label, in place of the schema's description. */
  noteFor?: (name: string) => string | false;
}

export function DataForm({ form, noteFor }: FormProps) {
  const { entries, setEntries, problems, withheld } = form;
  return (
    <Stack gap="xs">
      {entries.map((entry) => {
        const change = (change: Partial<Entry>) => form.change(entry, change);
        return (
          <Group key={entry.key} gap="xs" align="flex-start">
            {entry.added && (
              <>
                <TextInput
                  label="Field name"
                  w={150}
                  autoFocus={entry.name === "" && entry.text === ""}
                  value={entry.name}
                  onChange={(event) => change({ name: event.target.value })}
                />
                <NativeSelect
                  label="Type"
                  w={110}
                  data={ADDED_KINDS}
                  value={entry.kind}
                  onChange={(event) => change({ kind: event.target.value as FieldKind, hasType: true })}
                />
              </>
            )}
            <Group gap="xs" align="flex-start" wrap="nowrap" flex="1 1 180px" miw={0}>
              <ValueInput
                entry={entry}
                note={!entry.added && noteFor?.(entry.name)}
                error={problems.get(entry.key)}
                onChange={(text) => change({ text })}
                onChoose={(number) => change({ number })}
              />
              {!entry.field && (
                <ActionIcon
                  mt={26}
                  aria-label={`Remove ${entry.name || "this field"}`}
                  onClick={() => setEntries(entries.filter((other) => other !== entry))}
                >
                  <IconX size={16} />
                </ActionIcon>
              )}
            </Group>
          </Group>
        );
      })}
      {withheld.length > 0 && (
        <Text size="xs" c="dimmed" className="user-text">
          {listed(withheld.map(({ name, title }) => title ?? name))} cannot be changed here.
        </Text>
      )}
      <div>
        <Button
          variant="subtle"
          size="compact-sm"
          leftSection={<IconPlus size={14} />}
          onClick={() => setEntries([...entries, newEntry()])}
        >
          Add field
        </Button>
      </div>
    </Stack>
  );
}

interface ValueProps {
  entry: Entry;
  note?: string | false;
  error?: string;
  onChange: (text: string) => void;
  onChoose: (number: string) => void;
}

function ValueInput({ entry, note, error, onChange, onChoose }: ValueProps) {
  const { name, title, kind, text, field, added } = entry;
  const shared = {
    label: added ? "Value" : (field?.title ?? title ?? name),
    description: note || field?.description,
    withAsterisk: isRequired(field),
    error,
    flex: 1,
    miw: 0,
  };
  const options = field?.options.map((option) => plain(option.$json)) ?? [];
  if (kind === "boolean" || options.length > 0) {
    const label = (value: string) =>
      isNumber(entry) && isJsonNumber(value)
        ? typedNumber(value)
        : (kind === "boolean" && { true: "Yes", false: "No" }[value]) || value;
    const values = new Set(["", ...(options.length > 0 ? options : ["true", "false"]), text]);
    const data = [...values].map((value) => ({ value, label: label(value) }));
    return (
      <NativeSelect {...shared} data={data} value={text} onChange={(event) => onChange(event.target.value)} />
    );
  }
  // A value from before the schema may be no date at all, and is then shown as it is.
  const isTime = text === "" || /^\d{4}-\d\d-\d\d/.test(text);
  if (kind === "date" && isTime) {
    return (
      <DatePickerInput
        {...shared}
        clearable
        valueFormat="D MMM YYYY"
        value={text || null}
        onChange={(day) => onChange(day ?? "")}
      />
    );
  }
  if (kind === "date_time" && isTime) {
    return <TimeInput {...shared} value={text || null} onChange={(time) => onChange(time ?? "")} />;
  }
  if (isNumber(entry)) {
    return (
      <Box flex={1} miw={0}>
        <TextInput
          {...shared}
          inputMode="decimal"
          value={text}
          onChange={(event) => onChange(event.target.value)}
        />
        <WhichNumber text={numberText(entry)} chosen={entry.number} onChoose={onChoose} />
      </Box>
    );
  }
  return (
    <Textarea
      {...shared}
      autosize
      maxRows={8}
      spellCheck={false}
      value={text}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}
