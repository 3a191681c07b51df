import { Button, Checkbox, Group, NativeSelect, Stack, Text, Textarea, TextInput } from "@mantine/core";
import { IconArrowDown, IconArrowUp, IconPlus, IconX } from "@tabler/icons-react";
import type { DraftField, Field, FieldKind, WantedField } from "../api/generated";
import { invalid } from "../api/hooks";
import { plain } from "../api/json";
import { FIELD_KIND, linesOf } from "../base/words";
import { RowButton } from "../components/DataTable";

type Type = FieldKind | "pick_list";

const TYPES: Record<Type, string> = { ...FIELD_KIND, pick_list: "Pick-list" };
const offered = (...types: Type[]) => types.map((value) => ({ value, label: TYPES[value] }));
const TYPE_CHOICES = [
  ...offered("text", "number", "date", "boolean", "pick_list", "link"),
  { group: "More", items: offered("integer", "date_time", "json") },
];

/** A field as it is being edited. */
export interface FieldRow {
  key: number;
  name: string;
  was?: string;
  /** The label that people see, if it has one beside its name. */
  title?: string;
  relabelled?: boolean;
  type: Type;
  required: boolean;
  /** A pick-list's choices, one a line. */
  choices: string;
  /** Until it is, the field keeps the choices that it has, to the letter. */
  retyped?: boolean;
}

let lastKey = 0;

export function rowOf(field: Field | DraftField): FieldRow {
  const { name, kind, required } = field;
  const options = "blank" in field ? field.options.map(({ $json }) => plain($json)) : [];
  const type = kind === "text" && options.length > 0 ? "pick_list" : kind;
  const title = "blank" in field && field.title !== name ? (field.title ?? undefined) : undefined;
  return { key: ++lastKey, name, was: name, title, type, required, choices: options.join("\n") };
}

export function wanted(row: FieldRow): WantedField {
  const { name, was, type, required, choices, retyped } = row;
  const title = retyped || row.relabelled ? row.title : undefined;
  const options = type === "pick_list" ? linesOf(choices) : [];
  const kind = type === "pick_list" ? "text" : type;
  return { name, was, title, kind, required, options: retyped ? options : undefined };
}

/** The name that a row has in the schema that was `built` from it. A field that items hold keeps its own. */
export function builtName({ name, was }: FieldRow, built: Field[]) {
  const relabelled = built.some((field) => field.name === was && field.title === name.trim());
  return relabelled && was ? was : name.trim();
}

export function checkChoices(rows: FieldRow[]) {
  const bare = rows.find(({ type, choices }) => type === "pick_list" && linesOf(choices).length === 0);
  if (bare) throw invalid("fields", `The pick-list "${bare.name}" needs at least one choice.`);
}

export function FieldRows({ rows, onChange }: { rows: FieldRow[]; onChange: (rows: FieldRow[]) => void }) {
  const add = () =>
    onChange([...rows, { key: ++lastKey, name: "", type: "text", required: false, choices: "" }]);
  return (
    <Stack gap={6} align="stretch">
      {rows.map((row, index) => {
        const { key, name, type } = row;
        const change = (change: Partial<FieldRow>) => onChange(rows.with(index, { ...row, ...change }));
        const others = rows.toSpliced(index, 1);
        const moveTo = (place: number) => () => onChange(others.toSpliced(Math.max(0, place), 0, row));
        return (
          <Stack key={key} gap={4}>
            <Group gap={6} wrap="nowrap">
              <TextInput
                flex={1}
                aria-label={`Name of field ${index + 1}`}
                placeholder="Name"
                value={name}
                onChange={(event) => change({ name: event.target.value })}
              />
              <NativeSelect
                w={150}
                aria-label={`Type of ${name}`}
                data={TYPE_CHOICES}
                value={type}
                onChange={(event) => change({ type: event.target.value as Type, retyped: true })}
              />
              <Checkbox
                mx={6}
                label="Required"
                aria-label={`${name} is required`}
                checked={row.required}
                onChange={(event) => change({ required: event.target.checked })}
              />
              <RowButton of={name} label="Move up" icon={IconArrowUp} run={moveTo(index - 1)} />
              <RowButton of={name} label="Move down" icon={IconArrowDown} run={moveTo(index + 1)} />
              <RowButton of={name} label="Remove" icon={IconX} run={() => onChange(others)} />
            </Group>
            {row.title !== undefined && (
              <Group gap={6} ml="lg" mr={96} wrap="nowrap">
                <Text c="dimmed">Shown as</Text>
                <TextInput
                  flex={1}
                  size="xs"
                  aria-label={`Label of ${name}`}
                  placeholder={name}
                  value={row.title}
                  onChange={(event) => change({ title: event.target.value, relabelled: true })}
                />
              </Group>
            )}
            {type === "pick_list" && (
              <Textarea
                ml="lg"
                mr={96}
                autosize
                minRows={2}
                maxRows={6}
                aria-label={`Choices of ${name}`}
                placeholder="Its choices, one on each line"
                value={row.choices}
                onChange={(event) => change({ choices: event.target.value, retyped: true })}
              />
            )}
          </Stack>
        );
      })}
      <div>
        <Button variant="subtle" size="compact-sm" leftSection={<IconPlus size={14} />} onClick={add}>
          Add field
        </Button>
      </div>
    </Stack>
  );
}
