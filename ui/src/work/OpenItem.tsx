import { Button, Checkbox, Grid, Group, Radio, Stack, Textarea, TextInput } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { notifications } from "@mantine/notifications";
import { useState } from "react";
import { call } from "../api/backend";
import type { Item } from "../api/generated";
import { invalid, tell, useAction } from "../api/hooks";
import { PriorityText, StatusTag } from "../components/badges";
import { useOpen } from "../components/dialogs";
import { TimeInput } from "../components/inputs";
import { Notice, Page, Problem, Section } from "../components/Page";
import { exactTime } from "../components/Time";
import { DataForm, useDataForm } from "../data/DataForm";
import { Facts, Values } from "../data/Values";
import { itemName } from "../transactions/columns";
import { TransactionDialog } from "../transactions/TransactionDialog";
import { type Held, useDesk } from "./desk";

const ENDINGS = {
  successful: { label: "Successful", description: "The work is done.", did: "is done" },
  business: {
    label: "Business exception",
    description: "The case itself is wrong or incomplete. It waits for review, and is not retried.",
    did: "waits for review",
  },
  application: {
    label: "Application exception",
    description: "A system was down or misbehaved. Another try may work, and the queue may retry it.",
    did: "ended in an application exception",
  },
  postpone: {
    label: "Postpone",
    description: "It cannot be worked yet, and comes back at a time that you choose.",
    did: "is postponed",
  },
};

type Ending = keyof typeof ENDINGS;

export function OpenItem({ held: { item, lease, queue } }: { held: Held }) {
  const open = useOpen();
  const action = useAction();
  const { lost, take, release } = useDesk();
  const [ending, setEnding] = useState<Ending>("successful");
  const [reason, setReason] = useState("");
  const [details, setDetails] = useState("");
  const [until, setUntil] = useState<string | null>(null);
  const [takeNext, setTakeNext] = useLocalStorage({ key: "take-next", defaultValue: false });
  const output = useDataForm(null, queue.output_schema);
  const analytics = useDataForm(null, queue.analytics_schema);

  const report = async (): Promise<Item> => {
    if (ending === "postpone") {
      if (!until) throw invalid("until", "Choose when it should come back.");
      return call("postpone", { lease, until });
    }
    if (ending !== "successful")
      return call("fail", { lease, exception: ending, reason, details: details || null });
    const filled = (json: { $json: string }) => (json.$json === "{}" ? null : json);
    return call("complete", {
      lease,
      output: filled(await output.checked()),
      analytics: filled(await analytics.checked()),
    });
  };
  const finish = async () => {
    const ended = await report();
    if (ended.work_done)
      notifications.show({
        title: `${itemName(item)} waits for review`,
        message: ended.exception?.reason,
        color: "orange",
        autoClose: false,
      });
    else tell(`${itemName(item)} ${ENDINGS[ending].did}.`);
    release();
    if (takeNext) await take(queue);
  };
  const handBack = async () => {
    await call("hand_back", { lease });
    release();
  };
  const gone = lost ?? (action.failure?.code === "lease_lost" ? action.failure.message : null);

  return (
    <Page
      title={item.reference ?? `Item ${item.id}`}
      tags={<StatusTag status="in_progress" />}
      about={`From ${queue.name}. Nobody else gets it while you have it open.`}
      actions={
        <>
          <Button variant="default" onClick={() => open(<TransactionDialog id={item.id} />)}>
            History
          </Button>
          <Button
            variant="default"
            data-tip="Put it back unworked, for somebody else to take"
            onClick={() => action.run(handBack)}
          >
            Hand back
          </Button>
        </>
      }
    >
      {gone && (
        <Notice color="red" title="This item is no longer yours">
          {gone} Stop working on it, and tell whoever reviews this queue how far you got.
          <Group mt={6}>
            <Button variant="default" onClick={release}>
              Put it away
            </Button>
          </Group>
        </Notice>
      )}
      <Grid pb="md">
        <Grid.Col span={6}>
          <Stack className="panel">
            <Section title="Specific data">
              <Values json={item.data} empty="This item has no data." />
            </Section>
            <Section title="Details">
              <Facts
                rows={[
                  ["Reference", item.reference, item.reference ?? undefined],
                  ["Priority", <PriorityText key="priority" priority={item.priority} />],
                  ["Deadline", item.deadline && `${exactTime(item.deadline)}${item.late ? " (late)" : ""}`],
                  ["Progress", item.progress],
                  ["Earlier tries", item.previous_id !== null && "Yes: see History"],
                  ["Source", item.source.description],
                ]}
              />
            </Section>
          </Stack>
        </Grid.Col>
        <Grid.Col span={6}>
          <form
            noValidate
            className="panel"
            onSubmit={(event) => {
              event.preventDefault();
              void action.run(finish);
            }}
          >
            <Stack>
              <Section title="How did it end?">
                <Radio.Group
                  aria-label="How did it end?"
                  value={ending}
                  onChange={(chosen) => {
                    setEnding(chosen as Ending);
                    action.clear();
                  }}
                >
                  <Stack gap="xs">
                    {Object.entries(ENDINGS).map(([value, { label, description }]) => (
                      <Radio key={value} {...{ value, label, description }} />
                    ))}
                  </Stack>
                </Radio.Group>
              </Section>
              {ending === "successful" && (
                <Section title="Output">
                  <DataForm form={output} />
                </Section>
              )}
              {ending === "successful" && queue.analytics_schema && (
                <Section title="Analytics">
                  <DataForm form={analytics} />
                </Section>
              )}
              {ending === "postpone" && (
                <TimeInput
                  label="Postpone until"
                  defaultTime="08:00"
                  value={until}
                  error={action.errorAt("until")}
                  onChange={setUntil}
                />
              )}
              {(ending === "business" || ending === "application") && (
                <>
                  <TextInput
                    required
                    label="Reason"
                    value={reason}
                    error={action.errorAt("reason")}
                    onChange={(event) => setReason(event.target.value)}
                  />
                  <Textarea
                    label="Details"
                    autosize
                    minRows={2}
                    value={details}
                    onChange={(event) => setDetails(event.target.value)}
                  />
                </>
              )}
              {!gone && !["reason", "until"].includes(action.failure?.field ?? "") && (
                <Problem failure={action.failure} />
              )}
              <Group justify="space-between">
                <Checkbox
                  label="Then take the next item"
                  checked={takeNext}
                  onChange={(event) => setTakeNext(event.target.checked)}
                />
                <Button type="submit" loading={action.busy}>
                  Finish
                </Button>
              </Group>
            </Stack>
          </form>
        </Grid.Col>
      </Grid>
    </Page>
  );
}
