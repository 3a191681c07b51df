import { Button, NativeSelect } from "@mantine/core";
import { IconPlayerPlay } from "@tabler/icons-react";
import { useState } from "react";
import { call } from "../api/backend";
import type { Process } from "../api/generated";
import { notifySuccess, useRead } from "../api/hooks";
import { useNavigate } from "../base/navigation";
import { useCan } from "../base/session";
import { PostponeInput } from "../calendar/PostponeInput";
import { FormDialog, useOpen } from "../components/dialogs";
import { Notice } from "../components/feedback";
import { Section } from "../components/Section";
import { DataForm, useDataForm } from "../data/DataForm";
import { currentProcess } from "./current";

export function RunOnceButton() {
  const open = useOpen();
  const callable =
    useRead("process_list", useCan()("add") ? {} : null).data?.processes.filter(
      (process) => process.callable,
    ) ?? [];
  return (
    callable.length > 0 && (
      <Button
        variant="default"
        leftSection={<IconPlayerPlay size={15} />}
        onClick={() => open(<RunOnce processes={callable} />)}
      >
        Run once
      </Button>
    )
  );
}

export function RunOnce({ processes }: { processes: Process[] }) {
  const [process, setProcess] = useState(processes[0]);
  const choose = (name: string) => setProcess(processes.find((candidate) => candidate.name === name));
  // Keyed, so that each process gets a fresh form for its own parameters.
  return (
    process && (
      <Form key={process.id} process={process} names={processes.map(({ name }) => name)} onChoose={choose} />
    )
  );
}

function Form({
  process,
  names,
  onChoose,
}: {
  process: Process;
  names: string[];
  onChoose: (name: string) => void;
}) {
  const navigate = useNavigate();
  const form = useDataForm(null, process.parameters);
  const [postpone, setPostpone] = useState<string | null>(null);
  const [runAs, setRunAs] = useState("");
  const agents =
    useRead("agent_list", useCan()("agent_list") ? {} : null).data?.accounts.filter(
      (agent) => !agent.revoked,
    ) ?? [];
  const listed = useRead("process_list", {}).data?.processes.find(({ id }) => id === process.id);
  const waits = (listed ?? process).wait_reason;
  const run = async () => {
    const { name, wait_reason: why } = await currentProcess(process);
    await call("add", { process: name, data: await form.checked(), postpone, run_as: runAs || null });
    notifySuccess(
      why
        ? `The call to ${name} is waiting. ${why}`
        : `${name} will run ${postpone ? "at that time" : "as soon as its turn comes"}.`,
    );
    navigate({ page: "activity" });
  };
  return (
    <FormDialog title="Run once" size={560} confirm={waits ? "Add the call" : "Run"} onSubmit={run}>
      <NativeSelect
        data-autofocus
        label="Process"
        description={process.description}
        data={names}
        value={process.name}
        onChange={(event) => onChoose(event.target.value)}
      />
      {waits && <Notice title="It will not run yet">{waits}</Notice>}
      <Section title="Parameters">
        <DataForm form={form} />
      </Section>
      <PostponeInput
        label="Run at"
        description="Leave it empty to run now."
        value={postpone}
        onChange={setPostpone}
      />
      {agents.length > 0 && (
        <NativeSelect
          label="Run as"
          data={[{ value: "", label: process.agent ?? process.name }, ...agents.map(({ name }) => name)]}
          value={runAs}
          onChange={(event) => setRunAs(event.target.value)}
        />
      )}
    </FormDialog>
  );
}
