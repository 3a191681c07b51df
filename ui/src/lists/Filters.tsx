import { Checkbox, Divider, Group, NativeSelect, SimpleGrid, Stack, TextInput } from "@mantine/core";
import { useRead } from "../api/hooks";
import { EXCEPTION, PRIORITY, REVISION, STATUS } from "../base/words";
import { Explained } from "../components/Explained";
import { AnyOf, FilterButton } from "../components/Filter";
import { DayRange } from "../components/inputs";
import { useQueues } from "../components/queueById";
import { isComplete } from "../data/operators";
import { Conditions } from "./Conditions";
import type { List } from "./useList";

interface Props {
  queue: string;
  list: List;
}

export function Filters({ queue, list }: Props) {
  const { reference, created_to, ended_to, where, sort, sort_field, descending, ...others } = list.filter;
  return (
    <FilterButton active={Object.keys(others).length + (where?.filter(isComplete).length ?? 0)}>
      <Stack gap="sm">
        <Conditions list={list} />
        <Divider />
        <Choices queue={queue} list={list} />
      </Stack>
    </FilterButton>
  );
}

function Choices({ queue, list: { filter, set } }: Props) {
  const uploads = useRead("upload_list", { queue }).data?.uploads ?? [];
  const offered = useQueues()?.find(({ name }) => name === queue)?.decisions ?? [];
  const decisions = new Set([
    ...offered.map(({ name }) => name),
    ...(filter.decision ? [filter.decision] : []),
  ]);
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
          label={<Explained term="Exception" />}
          labels={EXCEPTION}
          value={filter.exception}
          onChange={(exception) => set({ exception })}
        />
        <AnyOf
          label={<Explained term="Revision" />}
          labels={REVISION}
          value={filter.revision}
          onChange={(revision) => set({ revision })}
        />
      </Stack>
      <SimpleGrid cols={2} spacing="xs" w={400}>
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
        <TextInput
          label="Assigned to"
          value={filter.owner ?? ""}
          onChange={(event) => set({ owner: event.target.value, assigned: null })}
        />
        {decisions.size > 0 && (
          <NativeSelect
            label="Decision"
            data={[{ value: "", label: "Any" }, ...decisions]}
            value={filter.decision ?? ""}
            onChange={(event) => set({ decision: event.target.value || null })}
          />
        )}
        <Checkbox
          mt={28}
          label="Assigned to nobody"
          checked={filter.assigned === false}
          onChange={(event) => set({ assigned: event.target.checked ? false : null, owner: null })}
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
          onChange={(event) => set({ needs_attention: event.target.checked || null })}
        />
      </SimpleGrid>
    </Group>
  );
}
