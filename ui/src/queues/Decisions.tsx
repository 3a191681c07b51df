import { Checkbox, Group, Input, Stack, TextInput } from "@mantine/core";
import { IconX } from "@tabler/icons-react";
import type { Queue } from "../api/generated";
import { RowButton } from "../components/DataTable";
import { AddButton, Destination, type Routing, UNCHOSEN } from "./routing";

interface Props {
  queues: Queue[];
  decisions: Routing["decisions"];
  error?: string;
  onChange: (decisions: Routing["decisions"]) => void;
}

export function Decisions({ queues, decisions, error, onChange }: Props) {
  return (
    <Input.Wrapper
      label="Decisions"
      labelElement="div"
      description="Named endings, such as Approve and Reject. With any, an item cannot succeed without one. Each goes to a queue, ends the case, or goes by the routes, such as to a second approver."
      error={error}
    >
      <Stack gap={6} my={6}>
        {decisions.map((decision, index) => {
          const put = (change: Partial<typeof decision>) =>
            onChange(decisions.with(index, { ...decision, ...change }));
          const of = `decision ${index + 1}`;
          return (
            <Group key={of} gap="xs" wrap="nowrap">
              <TextInput
                w={150}
                aria-label={`Name of ${of}`}
                placeholder="Such as Approve"
                value={decision.name}
                onChange={(event) => put({ name: event.target.value })}
              />
              <Destination
                label={`Destination of ${of}`}
                queues={queues}
                value={decision.to}
                mayRoute
                onChange={(to) => put({ to })}
              />
              <Checkbox
                label="Needs a reason"
                aria-label={`Needs a reason: ${of}`}
                checked={decision.needs_reason}
                onChange={(event) => put({ needs_reason: event.target.checked })}
              />
              <RowButton
                of={of}
                label="Remove"
                icon={IconX}
                run={() => onChange(decisions.toSpliced(index, 1))}
              />
            </Group>
          );
        })}
        <div>
          <AddButton
            label="Add a decision"
            onClick={() => onChange([...decisions, { name: "", to: UNCHOSEN, needs_reason: false }])}
          />
        </div>
      </Stack>
    </Input.Wrapper>
  );
}
