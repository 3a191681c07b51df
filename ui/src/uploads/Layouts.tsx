import { Alert, Button, Checkbox, Group, NativeSelect, Text, TextInput } from "@mantine/core";
import { IconBookmark, IconX } from "@tabler/icons-react";
import { call } from "../api/backend";
import type { Preview, UploadOptions } from "../api/generated";
import { useRead } from "../api/hooks";
import { useCan } from "../base/session";
import { RowButton } from "../components/DataTable";
import { FormDialog, useOpen } from "../components/dialogs";
import { exactTime } from "../components/Time";
import type { UploadOptionsProps } from "./options";

/** Offers the layouts that are nearest to a file, or says where the answers in use come from. */
export function LayoutNotice({
  preview: { layouts_offered, layout, questions },
  options,
  onChange,
}: UploadOptionsProps & { preview: Preview }) {
  const marked = layout.taken_over.length > 0 ? " The answers that rest on it are marked." : "";
  const said = options.layout
    ? `Read with the layout "${options.layout}".${marked}`
    : layout.rejects_of !== null
      ? `These are rejected rows of upload ${layout.rejects_of}, and are read as it was.${marked}`
      : layouts_offered.length > 0 &&
        `This file looks like ${layouts_offered.length > 1 ? "some that have saved layouts" : "one that has a saved layout"}. Is it from the same sender?`;
  // A question about the layout names it, and offers to do without it.
  if (!said || questions.some(({ topic }) => topic === "layout")) return null;
  return (
    <Alert color="blue" icon={<IconBookmark size={18} fill="currentColor" />} p="xs">
      <Group gap="xs">
        <Text className="user-text">{said}</Text>
        {options.layout ? (
          <Button variant="default" size="compact-sm" onClick={() => onChange({ ...options, layout: null })}>
            Do not use it
          </Button>
        ) : (
          layouts_offered.map((name) => (
            <Button key={name} size="compact-sm" onClick={() => onChange({ ...options, layout: name })}>
              Use {name}
            </Button>
          ))
        )}
      </Group>
    </Alert>
  );
}

/** Any of the queue's layouts, however unlike the file it is. */
export function LayoutChoice({ queue, options, onChange }: UploadOptionsProps & { queue: string }) {
  const saved = useRead("layout_list", { queue }).data?.layouts.map(({ name }) => name) ?? [];
  // The one in use may have been removed meanwhile.
  const names = [...new Set([...saved, options.layout || []].flat())];
  if (names.length === 0) return null;
  return (
    <NativeSelect
      label="Layout"
      w={200}
      data={[{ value: "", label: "None" }, ...names]}
      value={options.layout ?? ""}
      onChange={(event) => onChange({ ...options, layout: event.target.value || null })}
    />
  );
}

interface SaveProps {
  queue: string;
  inUse: string | null;
  options: UploadOptions;
  /** Null if nothing is to be saved. */
  name: string | null;
  onChange: (name: string | null) => void;
}

export function SaveLayout({ queue, inUse, options, name, onChange }: SaveProps) {
  const saved = useRead("layout_list", { queue }).data?.layouts;
  const replaced = saved?.find((layout) => layout.name.toLowerCase() === name?.trim().toLowerCase());
  const differs = Object.keys({ ...options.roles, ...options.renames }).length > 0;
  const updates = inUse !== null && differs && (name === null || name === inUse);
  return (
    <Group gap="xs" mih={32}>
      <Checkbox
        label={updates ? `Save these answers in the layout ${inUse}` : "Save these answers as a layout"}
        checked={name !== null}
        onChange={(event) => onChange(event.target.checked ? (inUse ?? "") : null)}
      />
      {name !== null && (
        <TextInput
          autoFocus
          w={240}
          maxLength={50}
          aria-label="Name of the layout"
          placeholder="Such as the sender's name"
          value={name}
          onChange={(event) => onChange(event.target.value)}
        />
      )}
      {updates && <Text c="dimmed">The sender's next file is then read like this one.</Text>}
      {replaced && !updates && (
        <Text data-tone="warn">This replaces the saved layout "{replaced.name}".</Text>
      )}
    </Group>
  );
}

export function SavedLayouts({ queue }: { queue: string }) {
  const open = useOpen();
  const can = useCan();
  const layouts = useRead("layout_list", { queue }).data?.layouts ?? [];
  if (layouts.length === 0) return null;
  const remove = (name: string) =>
    open(
      <FormDialog
        title={`Remove the layout "${name}"?`}
        confirm="Remove"
        danger
        onSubmit={() => call("layout_remove", { queue, name })}
      >
        <Text>
          Its sender's next file will raise its questions again, and a command that names it will fail.
        </Text>
      </FormDialog>,
    );
  return (
    <Group gap="md" flex="none">
      <Text c="dimmed">Saved layouts:</Text>
      {layouts.map(({ name, actor, saved }) => (
        <Group key={name} gap={2}>
          <Text data-tip={`Saved by ${actor} on ${exactTime(saved)}`}>{name}</Text>
          {can("layout_remove") && (
            <RowButton of={`layout ${name}`} label="Remove" icon={IconX} run={() => remove(name)} />
          )}
        </Group>
      ))}
    </Group>
  );
}
