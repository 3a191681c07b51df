import { Button, Checkbox, Grid, Group, Kbd, Radio, Stack } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { notifications } from "@mantine/notifications";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { asFailure, call } from "../api/backend";
import type { Item } from "../api/generated";
import { invalid, notifySuccess, useAction } from "../api/hooks";
import { useViewItem } from "../base/navigation";
import { itemName } from "../base/words";
import { PostponeInput } from "../calendar/PostponeInput";
import { Earlier } from "../cases/Earlier";
import { PriorityText } from "../components/badges";
import { Explained } from "../components/Explained";
import { Notice, Problem } from "../components/feedback";
import { Section } from "../components/Section";
import { Standing } from "../components/Standing";
import { exactTime } from "../components/Time";
import { CaseNotices, fixedValues, useControls } from "../data/controls";
import { DataForm, useDataForm } from "../data/DataForm";
import { Facts, Values } from "../data/Values";
import { type Held, type Lost, useDesk } from "../desk/desk";
import { type Draft, readDraft, saveDraft, type Words } from "../desk/drafts";
import { Page } from "../layout/Page";
import { DecisionButtons, DecisionReason } from "./Decide";
import { Files } from "./Files";
import { HandedOver, useHandOver } from "./HandedOver";
import { useEndingKeys } from "./keys";
import { Reason } from "./Reason";
import { Stopped, tellIfStopped } from "./Stopped";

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

const DECIDING = {
  label: "Decide",
  description: "The work is done, and ends in one of the decisions below.",
};

/** Part of its work may be done, so only a review makes it wait again. */
const HANDED_OVER = {
  application: {
    label: ENDINGS.application.label,
    description: "A system was down or misbehaved. It waits for review, since somebody had it before you.",
  },
  postpone: {
    label: ENDINGS.postpone.label,
    description: "An item that was handed over cannot be postponed. Hand it back for review.",
  },
};

const STOPPED = {
  successful: "The work is done. It waits for review, and is not passed on.",
  application: "A system was down or misbehaved. It waits for review, and is not retried.",
  postpone: "A stopped case does not come back. Hand it back instead.",
};

function advice({ abandoned, renewable, isOutOfSight }: Lost): string {
  if (isOutOfSight)
    return "Do no more on it. If you had already done the work, still finish it here, so that this is on record. If not, hand it back.";
  if (renewable) return "Check that nobody else has done the work before you take it up again.";
  if (abandoned) return "If you had already done the work, Finish still records that.";
  return "Do no more on it. If you had already done the work, still finish it here, so that this is on record.";
}

/**
 * Keeps the draft in the store as it changes, and gives the reason if that fails. Even a blank one is
 * saved, since that is what lets the person be told later of a lease that ended while they were away.
 */
function useSaving(lease: string, draft: Draft): string | null {
  const [trouble, setTrouble] = useState<string | null>(null);
  // The schema's part of each entry is looked up afresh.
  const text = JSON.stringify(draft, (name, value) => (name === "field" ? undefined : value));
  useEffect(() => {
    saveDraft(lease, text).then(
      () => setTrouble(null),
      (thrown) => setTrouble(asFailure(thrown).message),
    );
  }, [lease, text]);
  return trouble;
}

const Key = ({ children }: { children: ReactNode }) => (
  <Kbd size="xs" flex="none" aria-hidden>
    {children}
  </Kbd>
);

export function OpenItem({ held }: { held: Held }) {
  const { item, lease, queue } = held;
  const view = useViewItem();
  const action = useAction();
  const { lost, stopped, take, renew, end } = useDesk();
  const [draft, setDraft] = useState(() => readDraft(held.draft));
  const { ending, until } = draft;
  const words = { reason: "", details: "", ...draft.words[ending] };
  const { reason, details } = words;
  const set = (change: Partial<Draft>) => setDraft((draft) => ({ ...draft, ...change }));
  const say = (change: Partial<Words>) =>
    set({ words: { ...draft.words, [ending]: { ...words, ...change } } });
  const [takeNext, setTakeNext] = useLocalStorage({ key: "take-next", defaultValue: false });
  const controls = useControls(item.id);
  const fixed = fixedValues(controls.data, item.data);
  const output = useDataForm(null, queue.output_schema, { saved: draft.output, queue, fixed });
  const analytics = useDataForm(null, queue.analytics_schema, { saved: draft.analytics });
  const unsaved = useSaving(lease, { ...draft, output: output.typed, analytics: analytics.typed });

  const isOutOfSight = lost?.isOutOfSight ?? false;
  const wasHandedOver = useHandOver(item) !== undefined;
  const { decisions } = queue;
  const endings: Record<Draft["ending"], { label: string; description: string }> = {
    ...ENDINGS,
    ...(decisions.length > 0 && { successful: DECIDING }),
    ...(wasHandedOver && HANDED_OVER),
  };
  if (stopped)
    for (const name of ["successful", "application", "postpone"] as const)
      endings[name] = { ...endings[name], description: STOPPED[name] };
  if (isOutOfSight)
    endings.postpone = { ...endings.postpone, description: "It is no longer yours to postpone." };
  const isBarred = (ending: string) =>
    (wasHandedOver || stopped !== null || isOutOfSight) && ending === "postpone";
  const deciding = ending === "successful" && decisions.length > 0;

  const report = async (decision?: string): Promise<Item> => {
    if (ending === "postpone") {
      if (isBarred(ending)) throw invalid("ending", endings.postpone.description);
      if (!until) throw invalid("until", "Choose when it should come back.");
      return call("postpone", { lease, until });
    }
    if (ending !== "successful")
      return call("fail", { lease, exception: ending, reason, details: details || null });
    if (deciding && !decision) throw invalid("decision", "Press the button of your decision.");
    const filled = (json: { $json: string }) => (json.$json === "{}" ? null : json);
    return call("complete", {
      lease,
      ...(decision && { decision, reason }),
      output: filled(await output.checked()),
      analytics: filled(await analytics.checked()),
    });
  };
  const tell = (ended: Item, decision?: string) => {
    if (tellIfStopped(ended)) return;
    if (ended.work_done)
      notifications.show({
        title: `${itemName(item)} waits for review`,
        message: ended.exception?.reason,
        color: "orange",
        autoClose: false,
      });
    else notifySuccess(`${itemName(item)}${decision ? `: ${decision}` : ` ${ENDINGS[ending].did}`}.`);
  };
  const finish = async (decision?: string) => {
    tell(await end(() => report(decision)), decision);
    if (takeNext && !isOutOfSight) await take(queue);
  };
  const form = useRef<HTMLFormElement>(null);
  const first = (selector: string) => form.current?.querySelector<HTMLElement>(selector);
  const submit = async (decision?: string) => {
    if (!(await action.run(() => finish(decision))))
      setTimeout(() => first("[aria-invalid=true]")?.focus(), 50);
  };
  const choose = (ending: Draft["ending"]) => {
    set({ ending });
    action.clear();
  };
  useEndingKeys(
    (index) => {
      const ending = Object.keys(ENDINGS)[index] as Draft["ending"] | undefined;
      if (!ending || isBarred(ending)) return;
      flushSync(() => choose(ending));
      (first(".mantine-Input-input") ?? first(":checked"))?.focus();
      // Ctrl+Enter on a decision's button presses it.
    },
    () => submit(first("[data-decision]:focus")?.dataset.decision),
  );
  const handBack = async () => tellIfStopped(await end(() => call("hand_back", { lease })));
  // An item that is out of sight may be gone, and then cannot be handed back.
  const [isStuck, setStuck] = useState(false);
  // A lease that the store no longer knows has no draft to discard.
  const putAway = () =>
    end(() =>
      saveDraft(lease, null).catch(
        (thrown) => asFailure(thrown).code === "lease_lost" || Promise.reject(thrown),
      ),
    );

  return (
    <Page
      title={item.reference ?? `Item ${item.id}`}
      tags={!lost && <Standing of={{ status: "in_progress", stopped }} />}
      about={`From ${queue.name}.${lost ? "" : " Nobody else gets it while you have it open."}`}
      actions={
        !isOutOfSight && (
          <>
            <Button variant="default" onClick={() => view(item.id)}>
              History
            </Button>
            <Button
              variant="default"
              disabled={lost !== null}
              data-tip={
                wasHandedOver
                  ? "Somebody had it before you, so it goes to Review"
                  : stopped
                    ? "Its case is stopped, so it is deleted"
                    : `Put it back unworked${item.owner ? ". It stays assigned to you" : ", for somebody else to take"}`
              }
              onClick={() => action.run(handBack)}
            >
              Hand back
            </Button>
          </>
        )
      }
    >
      {lost && (
        <Notice color="red" title="This item is no longer yours">
          {lost.why} {advice(lost)}
          <Group mt={6} gap="xs">
            {isOutOfSight && (
              <Button variant="default" onClick={async () => setStuck(!(await action.run(handBack)))}>
                Hand back
              </Button>
            )}
            {(!isOutOfSight || isStuck) && (
              <Button
                variant="default"
                data-tip="Discards what you have typed"
                onClick={() => action.run(putAway)}
              >
                Put it away
              </Button>
            )}
            {lost.renewable && (
              <Button variant="default" onClick={() => action.run(renew)}>
                Take it up again
              </Button>
            )}
          </Group>
        </Notice>
      )}
      {stopped && !lost && <Stopped item={item} stop={stopped} wasHandedOver={wasHandedOver} />}
      {!lost && <HandedOver item={item} />}
      {unsaved && !lost && <Notice title="What you type is not being saved">{unsaved}</Notice>}
      {controls.error?.code !== "not_found" && <Problem failure={controls.error} />}
      <CaseNotices controls={controls.data} />
      <Grid pb="md">
        <Grid.Col span={6}>
          <Stack className="panel">
            <Section title={<Explained term="Specific data" />}>
              <Values
                json={item.data}
                schema={queue.specific_schema}
                queue={queue.name}
                changes={controls.data?.changes}
                empty="This item has no data."
              />
            </Section>
            <Earlier item={item} />
            <Section title="Details">
              <Facts
                explained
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
            ref={form}
            noValidate
            className="panel"
            style={{ position: "sticky", top: 12 }}
            onSubmit={(event) => {
              event.preventDefault();
              void submit();
            }}
          >
            <Stack>
              <Section title="How did it end?">
                <Radio.Group
                  aria-label="How did it end?"
                  value={ending}
                  onChange={(chosen) => choose(chosen as Draft["ending"])}
                >
                  <Stack gap="xs">
                    {Object.entries(endings).map(([value, { label, description }], index) => (
                      <Group key={value} justify="space-between" align="flex-start" gap="xs" wrap="nowrap">
                        <Radio
                          aria-keyshortcuts={`Control+${index + 1}`}
                          disabled={isBarred(value)}
                          {...{ value, label, description }}
                        />
                        <Key>Ctrl {index + 1}</Key>
                      </Group>
                    ))}
                  </Stack>
                </Radio.Group>
              </Section>
              {ending === "successful" && (
                <Section title="Output">
                  {/* Until then it is not known which of the schema's boxes to offer. */}
                  {!(queue.output_schema && controls.isPending) && <DataForm form={output} />}
                </Section>
              )}
              {ending === "successful" && queue.analytics_schema && (
                <Section title="Analytics">
                  <DataForm form={analytics} />
                </Section>
              )}
              {deciding && (
                <DecisionReason
                  decisions={decisions}
                  value={reason}
                  error={action.errorAt("reason")}
                  onChange={(reason) => say({ reason })}
                />
              )}
              {ending === "postpone" && !isBarred(ending) && (
                <PostponeInput
                  label="Postpone until"
                  defaultTime="08:00"
                  value={until}
                  error={action.errorAt("until")}
                  minDate={new Date()}
                  stopsAt={queue.stop_at_deadline ? item.deadline : null}
                  onChange={(until) => set({ until })}
                />
              )}
              {(ending === "business" || ending === "application") && (
                <Reason
                  standard={ending === "business" ? queue.standard_reasons : []}
                  error={action.errorAt("reason")}
                  words={words}
                  set={say}
                />
              )}
              {!isOutOfSight && <Files held={held} mayRemove={!lost} />}
              {!["reason", "until"].includes(action.failure?.field ?? "") && (
                <Problem failure={action.failure} />
              )}
              <Group justify="space-between">
                <Checkbox
                  label="Then take the next item"
                  checked={takeNext}
                  onChange={(event) => setTakeNext(event.target.checked)}
                />
                {deciding ? (
                  // Nobody decides before the changes to guarded values are on screen.
                  <DecisionButtons
                    decisions={decisions}
                    stopped={stopped !== null}
                    disabled={controls.isPending}
                    onDecide={submit}
                  />
                ) : (
                  <Group gap="xs" ml="auto">
                    <Key>Ctrl Enter</Key>
                    <Button type="submit" aria-keyshortcuts="Control+Enter" loading={action.busy}>
                      Finish
                    </Button>
                  </Group>
                )}
              </Group>
            </Stack>
          </form>
        </Grid.Col>
      </Grid>
    </Page>
  );
}
