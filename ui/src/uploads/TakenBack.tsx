import { Button, Group, Stack, Text } from "@mantine/core";
import type { Correction } from "../api/generated";
import { Notice } from "../components/feedback";

interface Props {
  fileChanged: boolean;
  lost: Correction[];
  onDismiss: () => void;
}

/** Says that the file has changed, and lists the corrections that had to go, so that they can be typed again. */
export function TakenBack({ fileChanged, lost, onDismiss }: Props) {
  if (!fileChanged && lost.length === 0) return null;
  return (
    <Notice>
      {fileChanged && (
        <Text>The file has changed since it was first previewed. Check it again before you upload it.</Text>
      )}
      {lost.length > 0 && (
        <Group justify="space-between" align="flex-end" wrap="nowrap">
          <Stack gap={0} mah={130} flex={1} style={{ overflowY: "auto" }}>
            <Text>
              {lost.length === 1
                ? "This correction was taken back, since its cell may not be the same any more:"
                : "These corrections were taken back, since their cells may not be the same any more:"}
            </Text>
            {lost.map(({ line, column, was, value }) => (
              <Text key={`${line} ${column} ${value}`} fw={600}>
                Line {line}, {column}: "{was}" to "{value}"
              </Text>
            ))}
          </Stack>
          <Button variant="default" size="compact-sm" flex="none" onClick={onDismiss}>
            Dismiss
          </Button>
        </Group>
      )}
    </Notice>
  );
}
