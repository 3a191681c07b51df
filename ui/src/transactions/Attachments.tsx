import { Group, Image, Stack, Text } from "@mantine/core";
import { IconDownload, IconPaperclip } from "@tabler/icons-react";
import { call } from "../api/backend";
import type { Attachment } from "../api/generated";
import { useRead } from "../api/hooks";
import { RowButton } from "../components/DataTable";
import { useSaveFile } from "../components/SaveFile";
import { fileName, number } from "../components/words";

/** Not SVG, which is a document rather than a picture. */
const PICTURE = /\.(png|jpe?g|gif|webp|bmp)$/i;

export function AttachedFile({ attachment: { id, name, bytes } }: { attachment: Attachment }) {
  const saveFile = useSaveFile();
  const kind = PICTURE.exec(name)?.[1]?.toLowerCase().replace("jpg", "jpeg");
  const picture = useRead("attachment_get", kind ? { id } : null, { once: true }).data;
  return (
    <Stack gap={4}>
      <Group gap={6} wrap="nowrap">
        <IconPaperclip size={15} />
        <Text truncate>{name}</Text>
        <Text c="dimmed" flex="none">
          {number(Math.ceil(bytes / 1_024))} KB
        </Text>
        <RowButton
          of={name}
          label="Save"
          icon={IconDownload}
          run={() =>
            saveFile("Save attachment", fileName(name), (file) => call("attachment_save", { id, file }))
          }
        />
      </Group>
      {picture && (
        <Image
          alt={name}
          src={`data:image/${kind};base64,${picture.content}`}
          fit="contain"
          w="fit-content"
          maw="100%"
          radius="sm"
        />
      )}
    </Stack>
  );
}
