import { Autocomplete, Group, Input, Paper, Stack, Text, TextInput } from "@mantine/core";
import { IconArrowUp, IconTrash, IconX } from "@tabler/icons-react";
import type { Condition, Queue } from "../api/generated";
import { RowButton } from "../components/DataTable";
import { Choice } from "../components/inputs";
import { conditionOf, type Test, takesValue, testOf, testsFor, textOf } from "../data/operators";
import { AddButton, Destination, type Routing, UNCHOSEN } from "./routing";

const TESTS = testsFor(undefined, false) as Record<Test, string>;
const FRESH = conditionOf("", "more", "");

interface Props {
  queues: Queue[];
  /** The names to suggest. */
  fields: string[];
  routes: Routing["routes"];
  error?: string;
  onChange: (routes: Routing["routes"]) => void;
}

export function Routes({ queues, fields, routes, error, onChange }: Props) {
  return (
    <Input.Wrapper
      label="Routes"
      labelElement="div"
      description="The first that a successful item meets, by its data and output, says where it goes. If an amount or date cannot be compared, the item waits for review."
      error={error}
    >
      <Stack gap={6} my={6}>
        {routes.map((route, index) => {
          const put = (change: Partial<typeof route>) =>
            onChange(routes.with(index, { ...route, ...change }));
          const [of, others] = [`route ${index + 1}`, routes.toSpliced(index, 1)];
          return (
            <Paper key={of} withBorder p="xs" bg="transparent">
              <Stack gap={6}>
                {route.when.map((condition, place) => (
                  <ConditionRow
                    // biome-ignore lint/suspicious/noArrayIndexKey: a condition has only its place.
                    key={place}
                    conjunction={place === 0 ? "If" : "and"}
                    of={`condition ${place + 1} of ${of}`}
                    {...{ condition, fields }}
                    onChange={(changed) => put({ when: route.when.with(place, changed) })}
                    onRemove={
                      route.when.length > 1 ? () => put({ when: route.when.toSpliced(place, 1) }) : null
                    }
                  />
                ))}
                <Group gap={6} wrap="nowrap">
                  <Conjunction word="then" />
                  <Destination
                    label={`Destination of ${of}`}
                    queues={queues}
                    value={route.to}
                    onChange={(to) => put({ to })}
                  />
                  <AddButton label="Add a condition" onClick={() => put({ when: [...route.when, FRESH] })} />
                  {index > 0 && (
                    <RowButton
                      of={of}
                      label="Move up"
                      icon={IconArrowUp}
                      run={() => onChange(others.toSpliced(index - 1, 0, route))}
                    />
                  )}
                  <RowButton of={of} label="Remove" icon={IconTrash} run={() => onChange(others)} />
                </Group>
              </Stack>
            </Paper>
          );
        })}
        <div>
          <AddButton
            label="Add a route"
            onClick={() => onChange([...routes, { when: [FRESH], to: UNCHOSEN }])}
          />
        </div>
      </Stack>
    </Input.Wrapper>
  );
}

const Conjunction = ({ word }: { word: string }) => (
  <Text w={34} flex="none" c="dimmed">
    {word}
  </Text>
);

interface RowProps {
  conjunction: string;
  of: string;
  condition: Condition;
  fields: string[];
  onChange: (condition: Condition) => void;
  onRemove: (() => void) | null;
}

function ConditionRow({ conjunction, of, condition, fields, onChange, onRemove }: RowProps) {
  const [field, test, text] = [condition.field, testOf(condition), textOf(condition)];
  return (
    <Group gap={6} wrap="nowrap">
      <Conjunction word={conjunction} />
      <Autocomplete
        flex={1}
        aria-label={`Field of ${of}`}
        placeholder="Field"
        data={fields}
        value={field}
        onChange={(field) => onChange({ ...condition, field })}
      />
      <Choice
        w={135}
        aria-label={`Test of ${of}`}
        labels={TESTS}
        value={test}
        onChange={(test) => onChange(conditionOf(field, test, text))}
      />
      {takesValue(test) && (
        <TextInput
          flex={1}
          aria-label={`Value of ${of}`}
          placeholder="Value"
          value={text}
          onChange={(event) => onChange(conditionOf(field, test, event.target.value))}
        />
      )}
      {onRemove && <RowButton of={of} label="Remove" icon={IconX} run={onRemove} />}
    </Group>
  );
}
