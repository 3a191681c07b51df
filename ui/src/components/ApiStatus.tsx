import { Group, Text } from "@mantine/core";
import { IconPlugConnected, IconPlugConnectedX } from "@tabler/icons-react";
import { useRead } from "../api/hooks";
import { Tag } from "./badges";
import { Notice } from "./feedback";

/** `explains` is false where the section about desks says what is wrong. */
export function ApiStatus({ explains = true }: { explains?: boolean }) {
  const hosting = useRead("hosting_get", {}).data;
  if (hosting === undefined) return null;
  return (
    <>
      <Group gap="xs" flex="none">
        {hosting?.url ? (
          <Tag color="teal" icon={IconPlugConnected}>
            API on
          </Tag>
        ) : (
          <Tag color="gray" icon={IconPlugConnectedX}>
            API off
          </Tag>
        )}
        <Text c="dimmed">{[hosting?.url, hosting?.network_url].filter(Boolean).join(" and ")}</Text>
      </Group>
      {explains && hosting?.problem && (
        <Notice color="red" title="The API is not being served as set">
          {hosting.problem}
        </Notice>
      )}
    </>
  );
}
