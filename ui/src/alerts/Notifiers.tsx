import { Button, Group, Paper, Stack, Text } from "@mantine/core";
import { IconMail, IconPencil, IconPlus, IconSend, IconTrash, IconWebhook } from "@tabler/icons-react";
import { useState } from "react";
import { call } from "../api/backend";
import type { Notifier } from "../api/generated";
import { useAction, useRead } from "../api/hooks";
import { useCan } from "../base/session";
import { counted } from "../base/words";
import { MoreMenu } from "../components/DataTable";
import { Dialog, Footer, FormDialog, useClose, useOpen } from "../components/dialogs";
import { Empty, Loaded, Notice, Problem } from "../components/feedback";
import { exactTime, Time } from "../components/Time";
import { KINDS } from "./kinds";
import { fetchNotifier, NotifierForm } from "./NotifierForm";

export function NotifiersDialog() {
  const open = useOpen();
  const close = useClose();
  return (
    <Dialog title="Notifiers" size={640}>
      <Loaded read={useRead("notifier_list", {})}>
        {({ notifiers }) =>
          notifiers.length === 0 ? (
            <Empty
              icon={IconSend}
              title="Alerts are not sent anywhere"
              about="A notifier sends alerts and a daily summary by email, or to Teams or Slack. Messages hold counts and names of queues, and never an item's data."
            />
          ) : (
            <Stack gap="xs">
              {notifiers.map((notifier) => (
                <Card key={notifier.id} notifier={notifier} />
              ))}
            </Stack>
          )
        }
      </Loaded>
      <Footer>
        <Button variant="default" onClick={close}>
          Close
        </Button>
        <Button leftSection={<IconPlus size={15} />} onClick={() => open(<NotifierForm />)}>
          Add notifier
        </Button>
      </Footer>
    </Dialog>
  );
}

function whatItSends({ queues, kinds, summary }: Notifier): string {
  const daily =
    summary && `A summary at ${summary.at} ${summary.working_days_only ? "on working days" : "every day"}`;
  const alerts = kinds ? kinds.map((kind) => KINDS[kind].label).join(", ") : "All alerts";
  const scope =
    queues &&
    (queues.length > 0 ? `Only for ${queues.join(", ")}` : "For no queue, since its queues are deleted");
  return `${[alerts, daily, scope].filter(Boolean).join(". ")}.`;
}

function Card({ notifier }: { notifier: Notifier }) {
  const { name, target, failure, last_sent, waiting } = notifier;
  const open = useOpen();
  const action = useAction();
  const [accepted, setAccepted] = useState("");
  const test = async () => {
    setAccepted("");
    setAccepted((await call("notifier_test", { name: (await fetchNotifier(notifier)).name })).message);
  };
  const edit = () => {
    // What a test said is not true of a changed notifier.
    setAccepted("");
    action.clear();
    open(<NotifierForm notifier={notifier} />);
  };
  const commands = [
    { label: "Edit", icon: IconPencil, run: edit },
    { label: "Remove", icon: IconTrash, danger: true, run: () => open(<Remove notifier={notifier} />) },
  ];
  const Glyph = target.kind === "email" ? IconMail : IconWebhook;
  return (
    <Paper component="section" aria-label={name} withBorder p="sm">
      <Stack gap="xs">
        <Group wrap="nowrap" align="flex-start" gap="xs">
          <Glyph size={18} style={{ flex: "none" }} />
          <Stack gap={2} flex={1} miw={0} className="user-text">
            <Text fw={600}>{name}</Text>
            <Text>{whatItSends(notifier)}</Text>
            <Text c="dimmed">
              {target.kind === "email" ? `By email to ${target.to.join(", ")}. ` : "By webhook. "}
              {last_sent ? (
                <>
                  Last sent: <Time at={last_sent} />.
                </>
              ) : (
                "Nothing sent yet."
              )}
              {waiting > 0 && ` ${counted(waiting, "alert is", "alerts are")} waiting.`}
            </Text>
          </Stack>
          <Button variant="default" flex="none" loading={action.busy} onClick={() => action.run(test)}>
            Send a test
          </Button>
          <MoreMenu large of={name} commands={commands} />
        </Group>
        {failure && (
          <Notice color="red" title={`Failing since ${exactTime(failure.since)}`}>
            {failure.why} {waiting > 0 && `The next try is on ${exactTime(failure.next_try)}.`}
          </Notice>
        )}
        <Problem failure={action.failure} />
        {accepted && !failure && (
          <Text role="status" className="user-text">
            {accepted}
          </Text>
        )}
      </Stack>
    </Paper>
  );
}

function Remove({ notifier }: { notifier: Notifier }) {
  return (
    <FormDialog
      title={`Remove ${notifier.name}?`}
      confirm="Remove"
      danger
      onSubmit={async () => call("notifier_remove", { name: (await fetchNotifier(notifier)).name })}
    >
      <Text>It sends nothing more, not even what is waiting. Alerts still show in Worktray.</Text>
    </FormDialog>
  );
}

/** Shows on every page, since whoever relies on messages is not looking for their absence. */
export function FailingNotifiers() {
  const open = useOpen();
  const all = useRead("notifier_list", useCan()("notifier_list") ? {} : null).data?.notifiers ?? [];
  const [first, ...others] = all.filter((notifier) => notifier.keeps_failing);
  if (!first) return null;
  const more = others.length > 0 ? ` and ${counted(others.length, "other notifier")}` : "";
  return (
    <Notice color="red" title={`Messages are not getting through to ${first.name}${more}`}>
      <Group justify="space-between" wrap="nowrap">
        <Text>{first.failure?.why}</Text>
        <Button variant="default" flex="none" onClick={() => open(<NotifiersDialog />)}>
          Show notifiers
        </Button>
      </Group>
    </Notice>
  );
}
