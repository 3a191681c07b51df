import { Button, Group, Textarea } from "@mantine/core";
import type { Decision } from "../api/generated";
import { listed } from "../data/controls";

interface ReasonProps {
  decisions: Decision[];
  value: string;
  error?: string;
  onChange: (reason: string) => void;
}

export function DecisionReason({ decisions, onChange, ...rest }: ReasonProps) {
  const needing = decisions.filter((decision) => decision.needs_reason).map(({ name }) => name);
  const needed = needing.length > 0 ? `Needed for ${listed(needing)}. ` : "";
  return (
    <Textarea
      {...rest}
      label="Reason"
      description={`${needed}Whoever works the case next sees it.`}
      autosize
      minRows={2}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}

interface ButtonsProps {
  decisions: Decision[];
  disabled: boolean;
  stopped: boolean;
  onDecide: (name: string) => void;
}

function whereTo({ to, routed }: Decision): string {
  if (routed) return "Sends the case on by this queue's routes";
  return to === null ? "Ends the case" : `Sends the case to ${to}`;
}

/** All alike, and none the form's default, so that Enter in a box decides nothing. */
export function DecisionButtons({ decisions, disabled, stopped, onDecide }: ButtonsProps) {
  return (
    <Group gap="xs" ml="auto" justify="flex-end" role="group" aria-label="Decisions">
      {decisions.map((decision) => (
        <Button
          key={decision.name}
          data-decision={decision.name}
          data-tip={stopped ? "Is recorded, but the case goes no further" : whereTo(decision)}
          disabled={disabled}
          onClick={() => onDecide(decision.name)}
        >
          {decision.name}
        </Button>
      ))}
    </Group>
  );
}
