import { MultiSelect, Switch } from "@mantine/core";
import { useState } from "react";
import { call } from "../api/backend";
import type { Account, Failure, Role } from "../api/generated";
import { useRead } from "../api/hooks";
import { ROLE } from "../base/words";
import type { Column } from "../components/column";
import { Choice } from "../components/inputs";
import { fetchQueueName, optionsOf, useQueues } from "../components/queueById";
import { Time } from "../components/Time";
import { Wrapped } from "../components/Wrapped";

const ROLE_DESCRIPTIONS: Record<Role, string> = {
  viewer: "May see queues, transactions, charts and failures.",
  worker: "May also add items, take them and report results.",
  editor: "May also upload, edit, clone, review and resubmit.",
  manager: "May also delete items, and create, edit and delete queues.",
  admin: "May do everything, including accounts, processes, settings and backups.",
};

/** The account as it is now. Operations take its name, which may have passed to another since. */
export async function fetchAccount({ id, kind, name }: Account): Promise<Account> {
  const now = (await call(`${kind}_list`, {})).accounts.find((account) => account.id === id);
  if (now && !now.revoked) return now;
  throw {
    code: "not_found",
    message: `${name} has been ${kind === "agent" ? "revoked" : "removed"}.`,
  } satisfies Failure;
}

/** A form's rights. It holds only what was changed, and queues by id, so that it undoes nobody's work. */
export function useRights(account: Account | undefined, usual: Role) {
  const [changes, setChanges] = useState<{ role?: Role; queues?: number[] | null }>({});
  const all = useQueues() ?? [];
  const listed = useRead(`${account?.kind ?? "agent"}_list`, account ? {} : null).data?.accounts;
  const shown = listed?.find(({ id }) => id === account?.id) ?? account;
  const saved = shown?.queues
    ? all.filter(({ name }) => shown.queues?.includes(name)).map(({ id }) => id)
    : null;
  const grant = async (name: string) => {
    const now = account && (await fetchAccount(account));
    const queues = changes.queues && (await Promise.all(changes.queues.map(fetchQueueName)));
    return {
      name: now?.name ?? name,
      role: changes.role ?? now?.role ?? usual,
      queues: queues === undefined ? (now?.queues ?? null) : queues,
    };
  };
  return {
    all,
    role: changes.role ?? shown?.role ?? usual,
    queues: changes.queues === undefined ? saved : changes.queues,
    set: (change: typeof changes) => setChanges({ ...changes, ...change }),
    grant,
  };
}

export function GrantFields({
  rights: { all, role, queues, set },
}: {
  rights: ReturnType<typeof useRights>;
}) {
  return (
    <>
      <Choice
        label="Role"
        labels={ROLE}
        value={role}
        description={ROLE_DESCRIPTIONS[role]}
        inputWrapperOrder={["label", "input", "description"]}
        onChange={(role) => set(role === "admin" ? { role, queues: null } : { role })}
      />
      {role !== "admin" && (
        <Switch
          label="Only certain queues"
          checked={queues !== null}
          onChange={(event) => set({ queues: event.target.checked ? [] : null })}
        />
      )}
      {queues !== null && (
        <MultiSelect
          label="Queues"
          placeholder="Choose…"
          data={optionsOf(all)}
          value={queues.map(String)}
          onChange={(ids) => set({ queues: ids.map(Number) })}
        />
      )}
    </>
  );
}

export const ACCOUNT_COLUMNS: Column<Account>[] = [
  {
    title: "Name",
    share: 25,
    cell: ({ name, revoked }) => <Wrapped>{revoked ? `${name} (revoked)` : name}</Wrapped>,
  },
  { title: "Role", cell: ({ role }) => ROLE[role] },
  {
    title: "Queues",
    share: 30,
    cell: ({ queues }) => <Wrapped>{queues ? queues.join(", ") || "None" : "All"}</Wrapped>,
  },
  { title: "Last seen", cell: ({ last_seen }) => (last_seen ? <Time at={last_seen} /> : "Never") },
];
