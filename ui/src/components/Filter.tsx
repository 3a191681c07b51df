import { Button, Checkbox, Popover, Stack } from "@mantine/core";
import { IconFilter, IconRestore } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { choices } from "../base/words";

export function FilterButton({ active, children }: { active: number; children: ReactNode }) {
  return (
    <Popover
      position="bottom-start"
      shadow="md"
      middlewares={{ flip: false, shift: true, size: true }}
      trapFocus
      returnFocus
    >
      <Popover.Target>
        <Button variant={active ? "light" : "default"} leftSection={<IconFilter size={15} />}>
          {active ? `Filter (${active})` : "Filter"}
        </Button>
      </Popover.Target>
      <Popover.Dropdown style={{ overflowY: "auto" }}>{children}</Popover.Dropdown>
    </Popover>
  );
}

export function ResetButton({ onClick }: { onClick: () => void }) {
  return (
    <Button variant="subtle" leftSection={<IconRestore size={15} />} onClick={onClick}>
      Reset to defaults
    </Button>
  );
}

interface AnyOfProps<T extends string> {
  label: ReactNode;
  labels: Record<T, string>;
  value: T[] | null | undefined;
  onChange: (value: T[]) => void;
}

export function AnyOf<T extends string>({ label, labels, value, onChange }: AnyOfProps<T>) {
  return (
    <Checkbox.Group label={label} value={value ?? []} onChange={(ticked) => onChange(ticked as T[])}>
      <Stack gap={6} mt={6}>
        {choices(labels).map((choice) => (
          <Checkbox key={choice.value} {...choice} />
        ))}
      </Stack>
    </Checkbox.Group>
  );
}
