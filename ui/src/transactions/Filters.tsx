import { Autocomplete, Checkbox, Group, NativeSelect, SimpleGrid, Stack, TextInput } from "@mantine/core";
import type { ItemQuery } from "../api/generated";
import { useRead } from "../api/hooks";
import { AnyOf, FilterButton } from "../components/Filter";
import { DayRange } from "../components/inputs";
import { EXCEPTION, PRIORITY, REVISION, STATUS } from "../components/words";

export const isSet = (value: unknown) => (Array.isArray(value) ? value.length > 0 : Boolean(value));

interface Props {
  queue: string;
  /** The data fields to suggest. */
  fields: string[];
  filter: ItemQuery;
  set: (change: ItemQuery) => void;
}

export function Filters(props: Props) {
  const { reference: _, created_to: _c, ended_to: _e, ...inPopover } = props.filter;
  return (
    <FilterButton active={Object.values(inPopover).filter(isSet).length}>
      <Choices {...props} />
    </FilterButton>
  );
}

function Choices({ queue, fields, filter, set }: Props) {
  const uploads = useRead("upload_list", { queue }).data?.uploads ?? [];
  const field = filter.field ?? { name: "", value: "" };
  const setField = (change: Partial<typeof field>) =>
    set({ field: change.name === "" ? null : { ...field, ...change } });
  return (
    <Group align="flex-start" gap="lg" wrap="nowrap">
      <AnyOf label="Status" labels={STATUS} value={filter.status} onChange={(status) => set({ status })} />
      <Stack gap="sm">
        <AnyOf
          label="Priority"
          labels={PRIORITY}
          value={filter.priority}
          onChange={(priority) => set({ priority })}
        />
        <AnyOf
          label="Deadline"
          labels={{ at_risk: "At risk", late: "Late" }}
          value={filter.sla}
          onChange={(sla) => set({ sla })}
        />
      </Stack>
      <Stack gap="sm">
        <AnyOf
          label="Exception"
          labels={EXCEPTION}
          value={filter.exception}
          onChange={(exception) => set({ exception })}
        />
        <AnyOf
          label="Revision"
          labels={REVISION}
          value={filter.revision}
          onChange={(revision) => set({ revision })}
        />
      </Stack>
      <SimpleGrid cols={2} spacing="xs" w={400}>
        <Autocomplete
          label="Data field"
          data={fields}
          comboboxProps={{ withinPortal: false }}
          value={field.name}
          onChange={(name) => setField({ name })}
        />
        <TextInput
          label="Contains"
          disabled={!field.name}
          value={field.value}
          onChange={(event) => setField({ value: event.target.value })}
        />
        <TextInput
          label="Agent"
          value={filter.agent ?? ""}
          onChange={(event) => set({ agent: event.target.value })}
        />
        <TextInput
          label="Reviewer"
          value={filter.reviewer ?? ""}
          onChange={(event) => set({ reviewer: event.target.value })}
        />
        <DayRange
          label="Created"
          from={filter.created_from}
          to={filter.created_to}
          onChange={(created_from, created_to) => set({ created_from, created_to })}
        />
        <DayRange
          label="Ended"
          from={filter.ended_from}
          to={filter.ended_to}
          onChange={(ended_from, ended_to) => set({ ended_from, ended_to })}
        />
        <NativeSelect
          label="Upload"
          data={[
            { value: "", label: "Any" },
            ...uploads.map(({ id, file_name }) => ({ value: String(id), label: `${id}: ${file_name}` })),
          ]}
          value={filter.upload ?? ""}
          onChange={(event) => set({ upload: Number(event.target.value) || null })}
        />
        <Checkbox
          mt={28}
          label="Needs attention"
          checked={Boolean(filter.needs_attention)}
          onChange={(event) => set({ needs_attention: event.target.checked })}
        />
      </SimpleGrid>
    </Group>
  );
}
