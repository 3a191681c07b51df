import { Button, Code, Group, Input, Text } from "@mantine/core";
import { IconEye, IconListDetails, IconTable, IconX } from "@tabler/icons-react";
import { call, pickFile } from "../api/backend";
import type { Json, Queue } from "../api/generated";
import { useAction, useRead } from "../api/hooks";
import { pretty } from "../api/json";
import { counted } from "../base/words";
import { MoreMenu, RowButton } from "../components/DataTable";
import { Dialog, useOpen } from "../components/dialogs";
import { SchemaEditor } from "../schemas/SchemaEditor";
import { SchemaFit } from "../schemas/SchemaFit";
import { DraftFromSheet } from "../uploads/DraftFromSheet";
import { SHEET_PICKER } from "../uploads/ReadingChoices";
import type { FormSectionProps } from "./formSection";

interface Props extends FormSectionProps {
  label: string;
  about: string;
  setting: "specific_schema" | "output_schema" | "analytics_schema";
  /** The saved queue, whose waiting items a changed schema is tried on. */
  queue?: Queue;
}

export function SchemaPicker({ label, about, setting, queue, settings, set, errorAt }: Props) {
  const open = useOpen();
  const reading = useAction();
  const schema = settings[setting];
  const fields = useRead("schema_fields", schema && { schema }, { once: true }).data?.fields;
  const name = `${label} schema`;

  const onDone = (schema: Json | null) => {
    reading.clear();
    set({ [setting]: schema });
  };
  const adjust = () =>
    open(
      <SchemaEditor
        base={schema}
        fields={fields ?? []}
        queueId={setting === "specific_schema" ? queue?.id : undefined}
        onDone={(schema, follow) => {
          reading.clear();
          const money = {
            amount_field: follow(settings.amount_field),
            currency_field: follow(settings.currency_field),
          };
          set({ [setting]: schema, ...(setting === "specific_schema" && money) });
        }}
      />,
    );
  const choose = async () => {
    const file = await pickFile({
      title: `Choose the ${name.toLowerCase()}`,
      kind: "JSON Schema",
      extensions: ["json"],
    });
    if (file) await reading.run(async () => onDone((await call("schema_read", { file: file.id })).schema));
  };
  const draft = async () => {
    const file = await pickFile(SHEET_PICKER);
    if (file) open(<DraftFromSheet file={file.id} onDone={onDone} />);
  };
  const view = () =>
    open(
      <Dialog title={name} size={620}>
        <Code block>{pretty(schema?.$json ?? "")}</Code>
      </Dialog>,
    );

  const error = reading.failure?.message ?? errorAt(setting);
  return (
    <div>
      <Group gap={6} wrap="nowrap">
        <Text w={110} flex="none" fw={500}>
          {label}
        </Text>
        <Text flex={1} truncate c={schema ? undefined : "dimmed"}>
          {!schema
            ? `None. ${about}.`
            : fields &&
              `${counted(fields.length, "field")}${fields.length ? ": " : ""}${fields.map(({ name, title }) => (title && title !== name ? `${title} (${name})` : name)).join(", ")}`}
        </Text>
        {schema && <RowButton of={name} label="View" icon={IconEye} run={view} />}
        {schema && <RowButton of={name} label="Remove" icon={IconX} run={() => onDone(null)} />}
        <Button
          variant="default"
          size="compact-sm"
          flex="none"
          aria-label={`Choose file: ${name}`}
          onClick={choose}
        >
          Choose file…
        </Button>
        <MoreMenu
          of={name}
          commands={[
            { label: "Draft from a sheet…", icon: IconTable, run: draft },
            {
              label: schema ? "Adjust fields…" : "List fields by hand…",
              icon: IconListDetails,
              run: adjust,
            },
          ]}
        />
      </Group>
      {error && (
        <Input.Error className="mantine-InputWrapper-error" role="alert">
          {error}
        </Input.Error>
      )}
      {queue && schema && schema.$json !== queue[setting]?.$json && (
        <SchemaFit queue={queue} schema={schema} />
      )}
    </div>
  );
}
