import { Button, Group, Input, NativeSelect, Pill, Stack, Text } from "@mantine/core";
import { IconPlus, IconX } from "@tabler/icons-react";
import { useEffect, useEffectEvent } from "react";
import type { Condition, Field } from "../api/generated";
import { plain } from "../api/json";
import { deepEqual } from "../base/navigation";
import { RowButton } from "../components/DataTable";
import { exactTime } from "../components/Time";
import { ConditionInput } from "../data/ConditionInput";
import { fieldNamed, labelOf } from "../data/fields";
import {
  checkedCondition,
  conditionOf,
  isComplete,
  isNumeric,
  shownOf,
  type Test,
  testOf,
  testsFor,
  withTest,
  wordsFor,
} from "../data/operators";
import type { List } from "./useList";

/** Edits the conditions on a list's fields. */
export function Conditions({ list }: { list: List }) {
  const { fields, declared, filter, chosenFilter, set, read, fieldList } = list;
  const where = filter.where ?? [];
  const amount = fieldNamed(fields, fieldList?.amount);
  const isDeclared = (field?: Field) => field !== undefined && fields.indexOf(field) < declared;
  const tests = (name: string) => {
    const field = fieldNamed(fields, name);
    return testsFor(field, isDeclared(field), field !== undefined && field === amount);
  };
  const fresh = (name: string) => conditionOf(name, Object.keys(tests(name))[0] as Test, "");
  const first = amount ?? fields[0];
  // By its place among those that were sent, so an error goes with the first key and not under a later click.
  const placeOf = (condition: Condition) => chosenFilter.where?.findIndex((it) => deepEqual(it, condition));
  const errorOf = (condition: Condition) =>
    read.error?.field?.startsWith(`where[${placeOf(condition)}]`) && read.error.message;
  // The filter may be closed before a box has heard which number was typed.
  const finish = useEffectEvent(async () => {
    const numbers = await Promise.all(
      where.map((it) => {
        const field = fieldNamed(fields, it.field);
        return checkedCondition(it, isNumeric(testOf(it), field, isDeclared(field)), "where").catch(() => it);
      }),
    );
    const isRespelled = (it: Condition, at: number) =>
      plain(numbers[at]?.value?.$json ?? "") !== plain(it.value?.$json ?? "");
    if (where.some(isRespelled)) set({ where: numbers });
  });
  useEffect(() => () => void finish(), []);
  if (!first && where.length === 0) return <Text c="dimmed">There are no fields to filter by yet.</Text>;
  return (
    <Stack gap={6} align="flex-start">
      {where.map((condition, index) => {
        const [name, test] = [condition.field, testOf(condition)];
        const field = fieldNamed(fields, name);
        const put = (changed: Condition) => set({ where: where.with(index, changed) });
        const numeric = (test: Test) => isNumeric(test, field, isDeclared(field));
        const of = `condition ${index + 1}`;
        const offered = { ...tests(name), [test]: wordsFor(test, field) };
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: a condition has only its place.
          <div key={index}>
            <ConditionInput
              label={`Value of ${of}`}
              {...{ field, condition }}
              numeric={numeric(test)}
              onChange={put}
              indent={50}
              refusal={
                errorOf(condition) && (
                  <Input.Error role="alert" ml={50} mt={4} maw={540}>
                    {errorOf(condition)}
                  </Input.Error>
                )
              }
              row={(box) => (
                <Group gap={6} wrap="nowrap">
                  <Text w={44} c="dimmed">
                    {index === 0 ? "Where" : "and"}
                  </Text>
                  <NativeSelect
                    w={190}
                    aria-label={`Field of ${of}`}
                    data={[
                      ...fields.map(({ name, title }) => ({ value: name, label: title ?? name })),
                      ...(field ? [] : [name]),
                    ]}
                    value={field?.name ?? name}
                    onChange={(event) => put(fresh(event.target.value))}
                  />
                  <NativeSelect
                    w={150}
                    aria-label={`Test of ${of}`}
                    data={Object.entries(offered).map(([value, label]) => ({ value, label }))}
                    value={test}
                    onChange={({ target: { value } }) =>
                      put(withTest(condition, value as Test, numeric(value as Test)))
                    }
                  />
                  <div style={{ width: 190 }}>{box} </div>
                  <RowButton
                    of={of}
                    label="Remove"
                    icon={IconX}
                    run={() => set({ where: where.toSpliced(index, 1) })}
                  />
                </Group>
              )}
            />
          </div>
        );
      })}
      {first && (
        <Button
          variant="subtle"
          size="compact-sm"
          leftSection={<IconPlus size={14} />}
          onClick={() => set({ where: [...where, fresh(first.name)] })}
        >
          Add a condition
        </Button>
      )}
    </Stack>
  );
}

/** Says what narrows the list, with no need to open the filter. */
export function ConditionPills({ list: { fields, filter, set } }: { list: List }) {
  const { where = [], received_from: from, received_to: to } = filter;
  const pill = (words: string, onRemove: () => void, key: number | string = words) => (
    <Pill
      key={key}
      maw={360}
      withRemoveButton
      removeButtonProps={{ "aria-label": `Remove: ${words}`, "aria-hidden": false, tabIndex: 0 }}
      onRemove={onRemove}
    >
      {words}
    </Pill>
  );
  const pills = (where ?? []).flatMap((condition, index) => {
    const test = wordsFor(testOf(condition), fieldNamed(fields, condition.field));
    const words = `${labelOf(fields, condition.field)} ${test} ${shownOf(condition)}`.trim();
    return isComplete(condition) ? pill(words, () => set({ where: where?.toSpliced(index, 1) }), index) : [];
  });
  if (from) pills.push(pill(`Received since ${exactTime(from)}`, () => set({ received_from: null })));
  if (to) pills.push(pill(`Received before ${exactTime(to)}`, () => set({ received_to: null })));
  return (
    pills.length > 0 && (
      <Group gap={6} flex="none" mt={-4}>
        {pills}
      </Group>
    )
  );
}
