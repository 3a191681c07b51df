import { Anchor, Button, Group, Text, TextInput } from "@mantine/core";
import { IconBan, IconCode, IconPencil, IconPlus, IconRobot } from "@tabler/icons-react";
import { useState } from "react";
import { call } from "../api/backend";
import type { Account } from "../api/generated";
import { useRead } from "../api/hooks";
import { useViewItem } from "../base/navigation";
import { ApiStatus } from "../components/ApiStatus";
import { DataTable, MoreMenu } from "../components/DataTable";
import { FormDialog, useOpen } from "../components/dialogs";
import { Empty, Loaded } from "../components/feedback";
import { Page } from "../layout/Page";
import { FirstClaim } from "./FirstClaim";
import { ACCOUNT_COLUMNS, fetchAccount, GrantFields, useRights } from "./GrantFields";

export function AgentsPage() {
  const open = useOpen();
  const viewItem = useViewItem();
  const holding = (agent: Account) => (
    <Group gap="xs" wrap="nowrap">
      {agent.holding.map(({ id, reference }) => (
        <Anchor key={id} component="button" className="cell-link" onClick={() => viewItem(id)}>
          {reference ?? `Item ${id}`}
        </Anchor>
      ))}
    </Group>
  );
  const commands = (agent: Account) => [
    { label: "Show how to connect", icon: IconCode, run: () => open(<FirstClaim agent={agent} />) },
    { label: "Edit", icon: IconPencil, run: () => open(<AgentForm agent={agent} />) },
    { label: "Revoke", icon: IconBan, danger: true, run: () => open(<Revoke agent={agent} />) },
  ];
  return (
    <Page
      title="Agents"
      about="Robots and scripts call Worktray with an agent's token. Give each its own."
      actions={
        <Button leftSection={<IconPlus size={15} />} onClick={() => open(<AgentForm />)}>
          Create agent
        </Button>
      }
    >
      <ApiStatus />
      <Loaded read={useRead("agent_list", {})}>
        {({ accounts }) => (
          <DataTable
            label="Agents"
            rows={accounts}
            columns={[...ACCOUNT_COLUMNS, { title: "Current item", share: 25, cell: holding }]}
            dimmed={(agent) => agent.revoked !== null}
            actions={(agent) => <MoreMenu of={agent.name} commands={agent.revoked ? [] : commands(agent)} />}
            empty={
              <Empty
                icon={IconRobot}
                title="No agents yet"
                about="Create one to get a token, and a few lines to paste that take a first item."
              />
            }
          />
        )}
      </Loaded>
    </Page>
  );
}

function AgentForm({ agent }: { agent?: Account }) {
  const open = useOpen();
  const [name, setName] = useState(agent?.name ?? "");
  const rights = useRights(agent, "worker");
  const save = async () =>
    agent
      ? call("agent_update", await rights.grant(name))
      : open(<FirstClaim {...(await call("agent_create", await rights.grant(name)))} />);
  return (
    <FormDialog
      title={agent ? `Edit ${agent.name}` : "Create agent"}
      confirm={agent ? "Save" : "Create"}
      fields={["name"]}
      onSubmit={save}
    >
      {({ errorAt }) => (
        <>
          {!agent && (
            <TextInput
              data-autofocus
              required
              label="Name"
              description="Transactions and history show it."
              value={name}
              error={errorAt("name")}
              onChange={(event) => setName(event.target.value)}
            />
          )}
          <GrantFields rights={rights} />
        </>
      )}
    </FormDialog>
  );
}

function Revoke({ agent }: { agent: Account }) {
  const { name, holding, processes } = agent;
  return (
    <FormDialog
      title={`Revoke ${name}?`}
      confirm="Revoke"
      danger
      onSubmit={async () => call("agent_revoke", { name: (await fetchAccount(agent)).name })}
    >
      <Text>
        Its token stops working at once, for good.{" "}
        {holding.length > 0 &&
          "It cannot report on what it has in progress, which becomes Abandoned once its time is up."}
      </Text>
      {processes.length > 0 && (
        <Text>
          These processes run as it, and will wait until you give them another agent: {processes.join(", ")}.
        </Text>
      )}
    </FormDialog>
  );
}
