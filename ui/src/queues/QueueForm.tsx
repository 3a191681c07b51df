import { Accordion, Checkbox, Stack, Switch, Text, Textarea, TextInput } from "@mantine/core";
import { useState } from "react";
import { call } from "../api/backend";
import type { Mode, Queue, QueueSettings } from "../api/generated";
import { notifySuccess, useRead } from "../api/hooks";
import { useNavigate } from "../base/navigation";
import { counted, linesOf, MODE } from "../base/words";
import { FormDialog } from "../components/dialogs";
import { Choice, WholeInput } from "../components/inputs";
import { fetchQueueName } from "../components/queueById";
import { Section } from "../components/Section";
import { useOfferConversion } from "../data/Convert";
import { AdvancedSettings } from "./AdvancedSettings";
import { CASE_SETTINGS, CaseSettings } from "./CaseSettings";
import { asSettings, type Routing } from "./routing";
import { SchemaPicker } from "./SchemaPicker";

const ORDER: Record<Mode, [urgentFirst: string, byArrival: string]> = {
  fifo: [
    "Items with a deadline go first, by priority and then earliest deadline. The rest follow by priority, oldest first.",
    "The oldest item goes first.",
  ],
  lifo: ["By priority, and then the newest item first.", "The newest item goes first."],
  random: [
    "By priority, and then the oldest or the newest item, on the toss of a coin.",
    "The oldest or the newest item goes first, on the toss of a coin.",
  ],
};

const SPELLED_OUT: Record<Mode, string> = {
  fifo: "First in, first out. ",
  lifo: "Last in, first out. ",
  random: "",
};

const BASIC = [
  "name",
  "standard_reasons",
  "description",
  "max_retries",
  "specific_schema",
  "output_schema",
  "analytics_schema",
];

export function QueueForm({ queue }: { queue?: Queue }) {
  const defaults = useRead("queue_defaults", {}, { once: true }).data;
  return defaults && <Form queue={queue} defaults={defaults} />;
}

function Form({ queue, defaults }: { queue?: Queue; defaults: QueueSettings }) {
  const navigate = useNavigate();
  const offerConversion = useOfferConversion();
  const [changes, setChanges] = useState<Partial<QueueSettings>>({});
  const settings = { ...(queue ?? defaults), ...changes };
  const autoRetry = settings.max_retries !== 0;
  const [unfolded, setUnfolded] = useState<string | null>(null);
  const [routing, setRouting] = useState<Partial<Routing>>({});
  const set = (change: Partial<QueueSettings>) => setChanges((changes) => ({ ...changes, ...change }));

  const save = async () => {
    const link = await asSettings(routing);
    if (!queue)
      return navigate({ page: "queue", id: (await call("queue_create", { ...settings, ...link })).id });
    const update = {
      queue: await fetchQueueName(queue.id),
      version: queue.version,
      changes: { ...changes, ...link },
    };
    const saved = await call("queue_update", update);
    notifySuccess(`Saved "${saved.name}".`);
    await offerConversion(queue, saved);
  };

  return (
    <FormDialog
      title={queue ? "Edit queue" : "Create queue"}
      size={640}
      confirm="Save"
      fields={Object.keys(defaults)}
      onSubmit={save}
    >
      {({ errorAt, failure }) => {
        const field = failure?.field ?? "";
        const faulty = CASE_SETTINGS.includes(field)
          ? "cases"
          : field in defaults && !BASIC.includes(field) && "advanced";
        return (
          <>
            <TextInput
              data-autofocus
              required
              label="Name"
              value={settings.name}
              error={errorAt("name")}
              onChange={(event) => set({ name: event.target.value })}
            />
            <Textarea
              label="Description"
              autosize
              value={settings.description}
              error={errorAt("description")}
              onChange={(event) => set({ description: event.target.value })}
            />
            <Choice
              label="Mode"
              labels={MODE}
              value={settings.mode}
              description={`${SPELLED_OUT[settings.mode]}${ORDER[settings.mode][settings.urgent_first ? 0 : 1]}`}
              inputWrapperOrder={["label", "input", "description"]}
              onChange={(mode) => set({ mode })}
            />
            <Checkbox
              label="Unique reference"
              description={`Every item needs a reference that no other item here has. ${queue ? "This was chosen when the queue was created, and is permanent." : "This choice is permanent."}`}
              disabled={Boolean(queue)}
              checked={settings.unique_reference}
              onChange={(event) => set({ unique_reference: event.target.checked })}
            />
            <Switch
              label="Auto retry"
              description="Try again after a technical fault (an application exception). A fault in the case itself (a business exception) always waits for a person."
              checked={autoRetry}
              onChange={({ target: { checked } }) => {
                set({ max_retries: checked ? queue?.max_retries || 1 : 0 });
                // Its box goes, and could no longer be corrected.
                if (Number.isNaN(settings.retry_delay_seconds))
                  set({ retry_delay_seconds: (queue ?? defaults).retry_delay_seconds });
              }}
            />
            {autoRetry && (
              <Stack pl={50}>
                <WholeInput
                  label="Max retries"
                  description={`From 1 to 50.${settings.max_retries ? ` Up to ${counted(settings.max_retries + 1, "try", "tries")} in all.` : ""}`}
                  min={1}
                  max={50}
                  value={settings.max_retries}
                  error={errorAt("max_retries")}
                  onChange={(max_retries) => set({ max_retries })}
                />
              </Stack>
            )}
            <Textarea
              label="Standard reasons"
              description="Clerks pick from these when they end an item in a business exception. One on each line."
              autosize
              maxRows={6}
              defaultValue={settings.standard_reasons.join("\n")}
              error={errorAt("standard_reasons")}
              onChange={(event) => set({ standard_reasons: linesOf(event.target.value) })}
            />
            <Section title="Schemas">
              <Text size="xs" c="dimmed">
                A schema lists the fields that data must fit, each with its type.
              </Text>
              <SchemaPicker
                label="Specific data"
                about="What each item must hold"
                setting="specific_schema"
                queue={queue}
                {...{ settings, set, errorAt }}
              />
              <SchemaPicker
                label="Output data"
                about="What a successful try reports"
                setting="output_schema"
                {...{ settings, set, errorAt }}
              />
              <SchemaPicker
                label="Analytics data"
                about="Figures that a try reports"
                setting="analytics_schema"
                {...{ settings, set, errorAt }}
              />
            </Section>
            <Accordion
              variant="contained"
              transitionDuration={0}
              value={faulty || unfolded}
              onChange={setUnfolded}
            >
              <Accordion.Item value="cases" bg="transparent">
                <Accordion.Control>Where cases go, and controls</Accordion.Control>
                <Accordion.Panel onFocus={() => setUnfolded("cases")}>
                  <CaseSettings
                    chosen={routing}
                    choose={(change) => setRouting((routing) => ({ ...routing, ...change }))}
                    {...{ queue, settings, set, errorAt }}
                  />
                </Accordion.Panel>
              </Accordion.Item>
              <Accordion.Item value="advanced" bg="transparent">
                <Accordion.Control>Advanced</Accordion.Control>
                <Accordion.Panel onFocus={() => setUnfolded("advanced")}>
                  <AdvancedSettings {...{ settings, defaults, set, errorAt }} />
                </Accordion.Panel>
              </Accordion.Item>
            </Accordion>
          </>
        );
      }}
    </FormDialog>
  );
}
