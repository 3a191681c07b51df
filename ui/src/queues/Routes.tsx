import { Autocomplete, Group, Input, Paper, Stack, Text } from "@mantine/core";
import { IconArrowUp, IconTrash, IconX } from "@tabler/icons-react";
import type { Condition, Field, Queue } from "../api/generated";
import { RowButton } from "../components/DataTable";
import { Notice } from "../components/feedback";
import { Choice } from "../components/inputs";
import { ConditionInput } from "../data/ConditionInput";
import { conditionOf, ROUTE_TESTS, type Test, testOf, withTest, wordsFor } from "../data/operators";
import { AddButton, comparesNumbers, Destination, type Routing, UNCHOSEN } from "./routing";

const FRESH = conditionOf("", "more", "");

interface Props {
  queues: Queue[];
  /** The names to suggest. */
  fields: string[];
  typed: Field[];
  routes: Routing["routes"];
  /** No decision goes by them. */
  unused: boolean;
  error?: string;
  onChange: (routes: Routing["routes"]) => void;
}

export function Routes({ queues, fields, typed, routes, unused, error, onChange }: Props) {
  return (
    <Input.Wrapper
      label="Routes"
      labelElement="div"
      description="The first that a successful item meets, by its data and output, says where it goes. If an amount or date cannot be compared, the item waits for review."
      error={error}
    >
      <Stack gap={6} my={6}>
        {unused && routes.length > 0 && !error && (
          <Notice>No decision uses these routes. Set one to go By the routes, or remove them.</Notice>
        )}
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
                    {...{ condition, fields, typed }}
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
  typed: Field[];
  onChange: (condition: Condition) => void;
  onRemove: (() => void) | null;
}

function ConditionRow({ conjunction, of, condition, fields, typed, onChange, onRemove }: RowProps) {
  const [field, test] = [condition.field, testOf(condition)];
  return (
    <div>
      <ConditionInput
        label={`Value of ${of}`}
        numeric={comparesNumbers(typed, field, test)}
        {...{ condition, onChange }}
        indent={40}
        row={(box) => (
          <Group gap={6} wrap="nowrap">
            <Conjunction word={conjunction} />
            <Autocomplete
              flex={1}
              aria-label={`Field of ${of}`}
              placeholder="Field"
              data={fields}
              value={field}
              onChange={(field) =>
                onChange(withTest({ ...condition, field }, test, comparesNumbers(typed, field, test)))
              }
            />
            <Choice
              w={135}
              aria-label={`Test of ${of}`}
              labels={{ ...ROUTE_TESTS, [test]: wordsFor(test) } as Record<Test, string>}
              value={test}
              onChange={(test) => onChange(withTest(condition, test, comparesNumbers(typed, field, test)))}
            />
            {box}
            {onRemove && <RowButton of={of} label="Remove" icon={IconX} run={onRemove} />}
          </Group>
        )}
      />
    </div>
  );
}
