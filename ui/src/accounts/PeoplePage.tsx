import { Button, Text, TextInput } from "@mantine/core";
import { IconKey, IconPencil, IconPlus, IconTrash, IconUsers } from "@tabler/icons-react";
import { useState } from "react";
import { call, signIn } from "../api/backend";
import type { Account } from "../api/generated";
import { useRead } from "../api/hooks";
import { useSession } from "../base/session";
import { DataTable, MoreMenu } from "../components/DataTable";
import { FormDialog, useOpen } from "../components/dialogs";
import { Empty, Loaded, Notice } from "../components/feedback";
import { Page } from "../layout/Page";
import { ACCOUNT_COLUMNS, fetchAccount, GrantFields, useRights } from "./GrantFields";
import { SetPassword, useNewPassword } from "./passwords";
import { Sessions } from "./Sessions";

export function PeoplePage() {
  const open = useOpen();
  const { account } = useSession();
  const commands = (person: Account) => [
    { label: "Edit", icon: IconPencil, run: () => open(<PersonForm person={person} />) },
    { label: "Set password", icon: IconKey, run: () => open(<SetPassword of={person} />) },
    { label: "Remove", icon: IconTrash, danger: true, run: () => open(<Remove person={person} />) },
  ];
  return (
    <Page
      title="People"
      about="Who may sign in, and what each may do."
      actions={
        <Button leftSection={<IconPlus size={15} />} onClick={() => open(<PersonForm />)}>
          Add person
        </Button>
      }
    >
      <Loaded read={useRead("person_list", {})}>
        {({ accounts }) => (
          <DataTable
            label="People"
            rows={accounts.filter((person) => !person.revoked)}
            columns={ACCOUNT_COLUMNS}
            actions={(person) => <MoreMenu of={person.name} commands={commands(person)} />}
            empty={
              <Empty
                icon={IconUsers}
                title="There is no sign-in yet"
                about="Whoever opens this window is its administrator. Add people to have it ask who is there."
              />
            }
          />
        )}
      </Loaded>
      {account !== null && <Sessions />}
    </Page>
  );
}

function PersonForm({ person }: { person?: Account }) {
  const session = useSession();
  const first = session.account === null;
  const [name, setName] = useState(person?.name ?? (first ? session.name : ""));
  const rights = useRights(person, first ? "admin" : "worker");
  const newPassword = useNewPassword(!first);
  const save = async () => {
    if (person) return call("person_update", await rights.grant(name));
    const { password, must_change } = newPassword.checked();
    await call("person_add", { ...(await rights.grant(name)), password, must_change });
    if (first) await signIn({ name, password });
  };
  return (
    <FormDialog
      title={person ? `Edit ${person.name}` : "Add person"}
      confirm={person ? "Save" : "Add"}
      fields={["name", "password", "repeated"]}
      onSubmit={save}
    >
      {({ errorAt }) => (
        <>
          {first && (
            <Notice>
              Start with yourself, as administrator. From then on, the window asks for a sign-in.
            </Notice>
          )}
          {!person && (
            <TextInput
              data-autofocus
              required
              label="Name"
              value={name}
              error={errorAt("name")}
              onChange={(event) => setName(event.target.value)}
            />
          )}
          {!first && <GrantFields rights={rights} />}
          {!person && newPassword.inputs(errorAt)}
        </>
      )}
    </FormDialog>
  );
}

function Remove({ person }: { person: Account }) {
  return (
    <FormDialog
      title={`Remove ${person.name}?`}
      confirm="Remove"
      danger
      onSubmit={async () => call("person_remove", { name: (await fetchAccount(person)).name })}
    >
      <Text>They can no longer sign in. What they did stays in the history.</Text>
    </FormDialog>
  );
}
