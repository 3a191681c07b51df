import { Alert, Button, Group, Stack, Text } from "@mantine/core";
import { IconInfoCircle } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { Preview } from "../api/generated";
import { type UploadOptionsProps, withRename, withRole } from "./options";
import { roleButtonLabel } from "./QuestionBox";

const NAMES_LISTED = 8;

function listed(columns: string[]) {
  const names = columns.map((name) => `"${name}"`);
  const last = names.length > NAMES_LISTED + 1 ? `${names.splice(NAMES_LISTED).length} more` : names.pop();
  return names.length > 0 ? `${names.join(", ")} and ${last}` : last;
}

export function LackingNotice({ columns, children }: { columns: string[]; children?: ReactNode }) {
  if (columns.length === 0) return null;
  return (
    <Alert color="blue" icon={<IconInfoCircle size={18} />} p="xs">
      <Stack gap={6}>
        <Text className="user-text">
          This file lacks {columns.length === 1 ? "a column" : "columns"} that this queue expects:{" "}
          {listed(columns)}.
        </Text>
        {children}
      </Stack>
    </Alert>
  );
}

/** With the columns that may be the missing ones under new names, unless the answers are `settled`. */
export function LackingColumns({
  preview: { layout, questions },
  settled,
  options,
  onChange,
}: UploadOptionsProps & { preview: Preview; settled: boolean }) {
  const isAsked = (field: string) =>
    questions.some(
      ({ topic, column, role }) =>
        (topic === "layout" && column === field) || (role === "reference" && field === "Reference"),
    );
  const suggestions = layout.suggestions.filter(({ field }) => !settled && !isAsked(field));
  return (
    <LackingNotice columns={layout.lacking}>
      {suggestions.map(({ column, field }) => {
        const [asked, label, answer] =
          field === "Reference"
            ? [
                `Does "${column}" tell the cases apart?`,
                roleButtonLabel(column, "reference"),
                withRole(options, column, "reference"),
              ]
            : [
                `Is "${column}" the new name of "${field}"?`,
                `Store it as ${field}`,
                withRename(options, column, field),
              ];
        return (
          <Group key={field} gap="xs">
            <Text className="user-text">{asked}</Text>
            <Button variant="default" size="compact-sm" onClick={() => onChange(answer)}>
              {label}
            </Button>
          </Group>
        );
      })}
    </LackingNotice>
  );
}
