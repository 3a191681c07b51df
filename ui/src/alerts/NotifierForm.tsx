import { Checkbox, Group, MultiSelect, PasswordInput, SimpleGrid, Switch, TextInput } from "@mantine/core";
import { replaceEqualDeep } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "../api/backend";
import type { AlertKind, Email, Failure, Notifier, NotifierTarget } from "../api/generated";
import { invalid } from "../api/hooks";
import { FormDialog } from "../components/dialogs";
import { Choice } from "../components/inputs";
import { fetchQueueName, optionsOf, useQueues } from "../components/queueById";
import { EMAIL_FIELDS, EmailFields } from "./EmailFields";
import { KINDS } from "./kinds";

const CHANNELS = { email: "Email", webhook: "Teams, Slack or another webhook" };
const NO_EMAIL: Email = { host: "", port: 587, security: "starttls", from: "", to: [] };
const SENT_KINDS = (Object.keys(KINDS) as AlertKind[]).filter((kind) => kind !== "notifier_failing");

/** The notifier as it is now. Operations take its name, which may have passed to another since. */
export async function fetchNotifier({ id, name }: Notifier): Promise<Notifier> {
  const now = (await call("notifier_list", {})).notifiers.find((notifier) => notifier.id === id);
  if (!now) throw { code: "not_found", message: `${name} has been removed.` } satisfies Failure;
  return now;
}

/** Only what was touched is sent, and queues are held by id, so that saving undoes nobody's work. */
type Changes = Partial<Pick<Notifier, "name" | "kinds" | "summary">> & { queues?: number[] | null };

export function NotifierForm({ notifier }: { notifier?: Notifier }) {
  const saved = notifier?.target;
  const all = useQueues() ?? [];
  const [changes, setChanges] = useState<Changes>({});
  const [channel, setChannel] = useState(saved?.kind ?? "email");
  const [url, setUrl] = useState("");
  const [email, setEmail] = useState<Email>(saved?.kind === "email" ? saved : NO_EMAIL);
  const set = (change: Changes) => setChanges({ ...changes, ...change });
  const { name, kinds, summary, queues } = {
    ...{ name: "", kinds: null, summary: null, ...notifier },
    queues: notifier?.queues
      ? all.filter((it) => notifier.queues?.includes(it.name)).map(({ id }) => id)
      : null,
    ...changes,
  };

  const save = async () => {
    const { name: new_name, queues: ids, ...rest } = changes;
    if (summary && !/^([01]?\d|2[0-3]):[0-5]\d$/.test(summary.at)) {
      throw invalid("summary", "Enter a time such as 17:00.");
    }
    const target: NotifierTarget =
      channel === "email" ? { ...email, kind: channel } : { kind: channel, url: url || null };
    const filters = { ...rest, queues: ids && (await Promise.all(ids.map(fetchQueueName))) };
    if (!notifier) return call("notifier_add", { ...filters, name, target });
    return call("notifier_update", {
      ...filters,
      name: (await fetchNotifier(notifier)).name,
      new_name,
      target: replaceEqualDeep(saved, target) === saved ? null : target,
    });
  };
  return (
    <FormDialog
      title={notifier ? `Edit ${notifier.name}` : "Add notifier"}
      confirm={notifier ? "Save" : "Add"}
      size={640}
      fields={["name", "url", "queues", "summary", ...EMAIL_FIELDS]}
      onSubmit={save}
    >
      {({ errorAt }) => (
        <>
          <Group grow align="flex-start">
            <TextInput
              data-autofocus
              required
              label="Name"
              placeholder="Such as Team leads"
              value={name}
              error={errorAt("name")}
              onChange={(event) => set({ name: event.target.value })}
            />
            <Choice label="Send by" labels={CHANNELS} value={channel} onChange={setChannel} />
          </Group>
          {channel === "email" ? (
            <EmailFields
              {...{ email, errorAt }}
              hasPassword={saved?.kind === "email" && Boolean(saved.username)}
              onChange={setEmail}
            />
          ) : (
            <PasswordInput
              required={saved?.kind !== "webhook"}
              autoComplete="off"
              label="Webhook address"
              description="From a Teams workflow that posts to a channel when a webhook request is received, or from a Slack incoming webhook. It is a secret, and is not shown again."
              placeholder={saved?.kind === "webhook" ? "Unchanged" : "https://"}
              value={url}
              error={errorAt("url")}
              onChange={(event) => setUrl(event.target.value)}
            />
          )}
          <Switch
            mt="xs"
            label="Only certain queues"
            checked={queues !== null}
            onChange={(event) => set({ queues: event.target.checked ? [] : null })}
          />
          {queues && (
            <MultiSelect
              label="Queues"
              description="Alerts that belong to no queue, such as a failed backup, are then sent only if you tick their kind."
              placeholder="Choose…"
              data={optionsOf(all)}
              value={queues.map(String)}
              error={errorAt("queues")}
              onChange={(ids) => set({ queues: ids.map(Number) })}
            />
          )}
          <Switch
            label="Only certain kinds of alert"
            checked={kinds !== null}
            onChange={(event) => set({ kinds: event.target.checked ? [] : null })}
          />
          {kinds && (
            <Checkbox.Group
              label="Kinds"
              description="Tick none to send only the daily summary."
              value={kinds}
              onChange={(kinds) => set({ kinds: kinds as AlertKind[] })}
            >
              <SimpleGrid cols={2} verticalSpacing={6} mt={6}>
                {SENT_KINDS.map((kind) => (
                  <Checkbox key={kind} value={kind} label={KINDS[kind].label} />
                ))}
              </SimpleGrid>
            </Checkbox.Group>
          )}
          <Switch
            label="Send a daily summary"
            description="What arrived, ended, is late and needs attention."
            checked={summary !== null}
            onChange={(event) =>
              set({ summary: event.target.checked ? { at: "17:00", working_days_only: true } : null })
            }
          />
          {summary && (
            <Group align="flex-start">
              <TextInput
                w={110}
                label="Time of day"
                value={summary.at}
                error={errorAt("summary")}
                onChange={(event) => set({ summary: { ...summary, at: event.target.value.trim() } })}
              />
              <Choice
                label="On"
                labels={{ working: "Working days", every: "Every day" }}
                value={summary.working_days_only ? "working" : "every"}
                onChange={(days) => set({ summary: { ...summary, working_days_only: days === "working" } })}
              />
            </Group>
          )}
        </>
      )}
    </FormDialog>
  );
}
