import {
  Button,
  Group,
  Input,
  MultiSelect,
  NativeSelect,
  SegmentedControl,
  Text,
  Textarea,
  TextInput,
} from "@mantine/core";
import { IconPlus, IconX } from "@tabler/icons-react";
import { useState } from "react";
import { call, pickPath } from "../api/backend";
import type { Accounts, Definition, Pair, Process, Target } from "../api/generated";
import { type Action, useRead } from "../api/hooks";
import { RowButton } from "../components/DataTable";
import { FormDialog, useOpen } from "../components/dialogs";
import { SpanInput, WholeInput } from "../components/inputs";
import { SchemaEditor } from "../schemas/SchemaEditor";
import { currentProcess } from "./current";

const TARGETS: Record<Target["kind"], Target> = {
  program: { kind: "program", command: "", arguments: [], folder: null, environment: [] },
  url: { kind: "url", url: "", headers: [] },
};

const NEW: Definition = {
  name: "",
  description: "",
  target: TARGETS.program,
  timeout_seconds: 3_600,
  parameters: null,
  max_attempts: 5,
  agent: null,
  callers: [],
};

const FIELDS = [
  "name",
  "description",
  "command",
  "url",
  "headers",
  "environment",
  "timeout_seconds",
  "max_attempts",
  "agent",
  "callers",
];

function namesOf(list?: Accounts): string[] {
  return list?.accounts.filter(({ revoked }) => !revoked).map(({ name }) => name) ?? [];
}

export function ProcessForm({ process, stored }: { process?: Process; stored?: Definition }) {
  const open = useOpen();
  const [definition, setDefinition] = useState(stored ?? NEW);
  const { target, parameters } = definition;
  const agents = namesOf(useRead("agent_list", {}).data);
  const people = namesOf(useRead("person_list", {}).data);
  const fields =
    useRead("schema_fields", parameters && { schema: parameters }, { once: true }).data?.fields ?? [];
  const set = (change: Partial<Definition>) => setDefinition((definition) => ({ ...definition, ...change }));
  const save = async () => {
    const tidy = {
      ...definition,
      target: target.kind === "program" ? { ...target, arguments: target.arguments.filter(Boolean) } : target,
    };
    return process
      ? call("process_update", { process: (await currentProcess(process)).name, definition: tidy })
      : call("process_create", tidy);
  };
  return (
    <FormDialog
      title={stored ? "Edit process" : "Create process"}
      size={680}
      confirm="Save"
      fields={FIELDS}
      onSubmit={save}
    >
      {({ errorAt }) => (
        <>
          <Group grow align="flex-start">
            <TextInput
              data-autofocus
              required
              label="Name"
              value={definition.name}
              error={errorAt("name")}
              onChange={(event) => set({ name: event.target.value })}
            />
            <TextInput
              label="Description"
              value={definition.description}
              error={errorAt("description")}
              onChange={(event) => set({ description: event.target.value })}
            />
          </Group>
          <SegmentedControl
            aria-label="What it runs"
            data={[
              { value: "program", label: "A program" },
              { value: "url", label: "A URL" },
            ]}
            value={target.kind}
            onChange={(kind) => set({ target: TARGETS[kind as Target["kind"]] })}
          />
          <TargetFields target={target} errorAt={errorAt} onChange={(target) => set({ target })} />
          <Group grow align="flex-start">
            <SpanInput
              label="Timeout"
              description="For one item. A robot gets items for this long."
              value={definition.timeout_seconds}
              error={errorAt("timeout_seconds")}
              onChange={(timeout_seconds) => set({ timeout_seconds })}
            />
            <WholeInput
              label="Max attempts"
              description="For one-off runs, and offered to triggers."
              value={definition.max_attempts}
              error={errorAt("max_attempts")}
              onChange={(max_attempts) => set({ max_attempts })}
            />
          </Group>
          <Group grow align="flex-start">
            <NativeSelect
              label="Runs as"
              description="The agent whose name and queues it has."
              data={[
                { value: "", label: "Its own name" },
                ...new Set([...agents, ...(stored?.agent ? [stored.agent] : [])]),
              ]}
              value={definition.agent ?? ""}
              error={errorAt("agent")}
              onChange={(event) => set({ agent: event.target.value || null })}
            />
            <MultiSelect
              searchable
              label="Who may run it once"
              description="Agents and people, besides administrators."
              data={[...new Set([...agents, ...people, ...definition.callers])]}
              error={errorAt("callers")}
              value={definition.callers}
              onChange={(callers) => set({ callers })}
            />
          </Group>
          <Group gap="xs" wrap="nowrap">
            <Text fw={500}>Parameters</Text>
            <Text flex={1} c="dimmed" truncate>
              {fields.map(({ name }) => name).join(", ") || "None. Run once shows them as a form."}
            </Text>
            <Button
              variant="default"
              size="compact-sm"
              onClick={() =>
                open(
                  <SchemaEditor
                    base={parameters}
                    fields={fields}
                    onDone={(parameters) => set({ parameters })}
                  />,
                )
              }
            >
              Edit parameters…
            </Button>
          </Group>
        </>
      )}
    </FormDialog>
  );
}

function TargetFields({
  target,
  errorAt,
  onChange,
}: {
  target: Target;
  errorAt: Action["errorAt"];
  onChange: (target: Target) => void;
}) {
  if (target.kind === "url") {
    return (
      <>
        <TextInput
          required
          label="URL"
          description="It gets each item by POST, as JSON."
          placeholder="https://"
          value={target.url}
          error={errorAt("url")}
          onChange={(event) => onChange({ ...target, url: event.target.value })}
        />
        <Pairs
          secret
          label="Headers"
          one="header"
          pairs={target.headers}
          error={errorAt("headers")}
          onChange={(headers) => onChange({ ...target, headers })}
        />
      </>
    );
  }
  const browse = async () =>
    onChange({
      ...target,
      command: (await pickPath({ title: "Choose the program", kind: "", extensions: [] })) ?? target.command,
    });
  return (
    <>
      <TextInput
        required
        label="Program"
        description="It gets each item as JSON on standard input. No shell is involved."
        value={target.command}
        error={errorAt("command")}
        rightSectionWidth={80}
        rightSection={
          <Button variant="subtle" size="compact-sm" onClick={browse}>
            Browse…
          </Button>
        }
        onChange={(event) => onChange({ ...target, command: event.target.value })}
      />
      <Group grow align="flex-start">
        <Textarea
          label="Arguments"
          description="One on each line, without quotes."
          autosize
          value={target.arguments.join("\n")}
          onChange={(event) => onChange({ ...target, arguments: event.target.value.split("\n") })}
        />
        <TextInput
          label="Folder"
          description="Where it starts."
          value={target.folder ?? ""}
          onChange={(event) => onChange({ ...target, folder: event.target.value || null })}
        />
      </Group>
      <Pairs
        label="Environment"
        one="variable"
        pairs={target.environment}
        error={errorAt("environment")}
        onChange={(environment) => onChange({ ...target, environment })}
      />
    </>
  );
}

interface PairsProps {
  label: string;
  one: string;
  secret?: boolean;
  pairs: Pair[];
  error?: string;
  onChange: (pairs: Pair[]) => void;
}

function Pairs({ label, one, secret, pairs, error, onChange }: PairsProps) {
  const row = (pair: Pair, position: number) => {
    const change = (change: Partial<Pair>) => onChange(pairs.with(position - 1, { ...pair, ...change }));
    return (
      <Group key={position} gap="xs" mt={4} wrap="nowrap">
        <TextInput
          w={200}
          aria-label={`Name of ${one} ${position}`}
          placeholder="Name"
          value={pair.name}
          onChange={(event) => change({ name: event.target.value })}
        />
        <TextInput
          flex={1}
          type={secret ? "password" : "text"}
          autoComplete="off"
          aria-label={`Value of ${one} ${position}`}
          placeholder={pair.value === null ? "Kept, and never shown" : "Value"}
          value={pair.value ?? ""}
          onChange={(event) => change({ value: event.target.value })}
        />
        <RowButton
          of={`${one} ${position}`}
          label="Remove"
          icon={IconX}
          run={() => onChange(pairs.toSpliced(position - 1, 1))}
        />
      </Group>
    );
  };
  return (
    <Input.Wrapper label={label} error={error} labelElement="div">
      <Button
        ml="xs"
        variant="subtle"
        size="compact-sm"
        leftSection={<IconPlus size={14} />}
        onClick={() => onChange([...pairs, { name: "", value: "" }])}
      >{`Add ${one}`}</Button>
      {pairs.map((pair, index) => row(pair, index + 1))}
    </Input.Wrapper>
  );
}
