import { MultiSelect, Switch } from "@mantine/core";
import type { Account, Role } from "../api/generated";
import { useRead } from "../api/hooks";
import type { Column } from "../components/DataTable";
import { Choice } from "../components/inputs";
import { Time } from "../components/Time";
import { ROLE } from "../components/words";

const MAY: Record<Role, string> = {
  viewer: "May see queues, transactions, charts and failures.",
  worker: "May also add items, take them and report results.",
  editor: "May also upload, edit, clone, review and resubmit.",
  manager: "May also delete items, and create, edit and delete queues.",
  admin: "May do everything, including accounts, processes, settings and backups.",
};

export type Rights = Pick<Account, "role" | "queues">;

export function GrantFields({
  rights: { role, queues },
  onChange,
}: {
  rights: Rights;
  onChange: (rights: Rights) => void;
}) {
  const names = useRead("queue_list", {}).data?.queues.map((queue) => queue.name) ?? [];
  return (
    <>
      <Choice
        label="Role"
        labels={ROLE}
        value={role}
        description={MAY[role]}
        inputWrapperOrder={["label", "input", "description"]}
        onChange={(role) => onChange({ role, queues: role === "admin" ? null : queues })}
      />
      {role !== "admin" && (
        <Switch
          label="Only certain queues"
          checked={queues !== null}
          onChange={(event) => onChange({ role, queues: event.target.checked ? [] : null })}
        />
      )}
      {queues !== null && (
        <MultiSelect
          label="Queues"
          placeholder="Choose…"
          data={names}
          value={queues}
          onChange={(queues) => onChange({ role, queues })}
        />
      )}
    </>
  );
}

export const ACCOUNT_COLUMNS: Column<Account>[] = [
  { title: "Name", share: 25, cell: ({ name, revoked }) => (revoked ? `${name} (revoked)` : name) },
  { title: "Role", cell: ({ role }) => ROLE[role] },
  { title: "Queues", share: 30, cell: ({ queues }) => (queues ? queues.join(", ") || "None" : "All") },
  { title: "Last seen", cell: ({ last_seen }) => (last_seen ? <Time at={last_seen} /> : "Never") },
];
