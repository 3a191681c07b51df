import { Button, Text } from "@mantine/core";
import { call, type Reply } from "../api/backend";
import { useRead } from "../api/hooks";
import type { Column } from "../components/column";
import { DataTable } from "../components/DataTable";
import { FormDialog, useOpen } from "../components/dialogs";
import { Section } from "../components/Section";
import { Time } from "../components/Time";
import { Wrapped } from "../components/Wrapped";

type Session = Reply<"session_list">["sessions"][number];

const COLUMNS: Column<Session>[] = [
  { title: "Person", share: 25, cell: ({ name }) => <Wrapped>{name}</Wrapped> },
  { title: "From", share: 25, cell: ({ address }) => address },
  { title: "Since", cell: ({ started }) => <Time at={started} /> },
  { title: "Last used", cell: ({ last_used }) => <Time at={last_used} /> },
];

/** Who is signed in from a browser. */
export function Sessions() {
  const open = useOpen();
  const sessions = useRead("session_list", {}).data?.sessions;
  if (!sessions) return null;
  return (
    <Section title="Signed in from a browser">
      {sessions.length === 0 ? (
        <Text c="dimmed">Nobody is.</Text>
      ) : (
        <DataTable
          label="Sessions"
          rows={sessions}
          columns={COLUMNS}
          actions={(session) => (
            <Button
              variant="subtle"
              size="compact-sm"
              aria-label={`End session: ${session.name}`}
              onClick={() => open(<End session={session} />)}
            >
              End session
            </Button>
          )}
        />
      )}
    </Section>
  );
}

function End({ session: { id, name, address } }: { session: Session }) {
  return (
    <FormDialog
      title={`Sign ${name} out?`}
      confirm="End session"
      danger
      onSubmit={() => call("session_end", { id })}
    >
      <Text>
        The browser at {address} asks for a sign-in again. An item that they hold becomes Abandoned if they do
        not come back in time. To keep them out, set a new password or remove them.
      </Text>
    </FormDialog>
  );
}
