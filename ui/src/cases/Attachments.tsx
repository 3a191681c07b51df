import { Group, Image, Stack, Text, UnstyledButton } from "@mantine/core";
import { IconDownload, IconPaperclip, IconX } from "@tabler/icons-react";
import { call } from "../api/backend";
import type { Attachment } from "../api/generated";
import { useRead } from "../api/hooks";
import { fileName, number } from "../base/words";
import { RowButton } from "../components/DataTable";
import { Dialog, useOpen } from "../components/dialogs";
import { useSaveFile } from "../components/SaveFile";

/** Not SVG, which is a document rather than a picture. */
const PICTURE = /\.(png|jpe?g|gif|webp|bmp)$/i;

interface Props {
  attachment: Attachment;
  onRemove?: () => void;
}

export function AttachedFile({ attachment: { id, name, bytes }, onRemove }: Props) {
  const open = useOpen();
  const saveFile = useSaveFile();
  const kind = PICTURE.exec(name)?.[1]?.toLowerCase().replace("jpg", "jpeg");
  const picture = useRead("attachment_get", kind ? { id } : null, { once: true }).data;
  const source = picture && `data:image/${kind};base64,${picture.content}`;
  const enlarged = (
    <Dialog title={name} size="auto">
      <Image alt={`${name}, enlarged`} src={source} w="auto" maw="100%" />
    </Dialog>
  );
  return (
    <Stack gap={4}>
      <Group gap={6} wrap="nowrap">
        <IconPaperclip size={15} style={{ flex: "none" }} />
        <Text truncate data-tip={name}>
          {name}
        </Text>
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
        {onRemove && <RowButton of={name} label="Remove" icon={IconX} run={onRemove} />}
      </Group>
      {source && (
        <UnstyledButton w="fit-content" data-tip="Enlarge" onClick={() => open(enlarged)}>
          <Image
            alt={name}
            src={source}
            w="auto"
            h="auto"
            maw="100%"
            mah={220}
            radius="sm"
            bd="1px solid var(--line)"
          />
        </UnstyledButton>
      )}
    </Stack>
  );
}
