import { Checkbox, Stack, TagsInput } from "@mantine/core";
import type { Queue } from "../api/generated";
import { useRead } from "../api/hooks";
import { QueueChoice, useQueues } from "../components/queueById";
import { inheritedOf } from "../data/entries";
import { Behind, LinksRound } from "./ControlSettings";
import { Decisions } from "./Decisions";
import type { FormSectionProps } from "./formSection";
import { Routes } from "./Routes";
import { ROUTED, type Routing, routingOf } from "./routing";

export const CASE_SETTINGS = [
  "next_queue",
  "routes",
  "decisions",
  "different_person",
  "protected_fields",
  "direct_adds",
];

interface Props extends FormSectionProps {
  queue?: Queue;
  /** Those that the form has changed. */
  chosen: Partial<Routing>;
  choose: (change: Partial<Routing>) => void;
}

/** Where a queue's cases go, and the controls on them. */
export function CaseSettings({ queue, settings, set, errorAt, chosen, choose }: Props) {
  const queues = useQueues();
  const { specific_schema: data, output_schema: output } = settings;
  const own = useRead("schema_fields", data && { schema: data }, { once: true }).data?.fields ?? [];
  const listed = useRead("field_list", queue ? { queue: queue.name } : null, { once: true }).data;
  const outputs = useRead("schema_fields", output && { schema: output }, { once: true }).data?.fields ?? [];
  const dataFields = [...own, ...(listed?.fields ?? [])].map(({ name }) => name);
  // A route sees the output laid over the data.
  const typed = [...outputs, ...(data ? own : inheritedOf(listed))];
  if (!queues) return null;
  const others = queues.filter(({ id, standard }) => id !== queue?.id && !standard);
  const routing = { ...routingOf(settings, queues), ...chosen };
  const { next, routes, decisions } = routing;
  const unused = decisions.length > 0 && !decisions.some(({ to }) => to === ROUTED);
  // What it lies behind follows the other queues, which may change while the form is open.
  const current = queues.find(({ id }) => id === queue?.id);
  return (
    <Stack gap="md">
      {current && <Behind queue={current} {...{ settings, set, errorAt }} />}
      <Decisions
        queues={others}
        decisions={decisions}
        error={errorAt("decisions")}
        onChange={(decisions) => choose({ decisions })}
      />
      {(!unused || routes.length > 0 || next !== null) && (
        <>
          <Routes
            queues={others}
            fields={[...new Set([...dataFields, ...outputs.map(({ name }) => name)])]}
            {...{ routes, typed, unused }}
            error={errorAt("routes")}
            onChange={(routes) => choose({ routes, typed })}
          />
          <QueueChoice
            label="Next queue"
            description={
              unused
                ? "Not used, since no decision goes by the routes."
                : `${decisions.length > 0 ? "An item that goes by the routes" : "A successful item"} ${routes.length > 0 ? (decisions.length > 0 ? "and meets none " : "that meets no route ") : ""}passes on to it, with its output merged over its data.`
            }
            queues={others}
            none="None"
            value={next}
            error={errorAt("next_queue")}
            onChange={(next) => choose({ next })}
          />
        </>
      )}
      <LinksRound queue={current} {...{ queues, routing }} />
      <Checkbox
        label="A different person"
        description="Nobody who entered, edited or worked a case may work it here, not even an administrator. A later change to its amount or another guarded value needs approval again."
        checked={settings.different_person}
        onChange={(event) => set({ different_person: event.target.checked })}
      />
      <TagsInput
        label="Protected fields"
        description="They change only by an edit with a reason, here and in every later queue. Whoever works the case next sees the change."
        placeholder={settings.protected_fields.length > 0 ? undefined : "Such as IBAN"}
        data={[...new Set(dataFields)]}
        splitChars={[]}
        value={settings.protected_fields}
        error={errorAt("protected_fields")}
        onChange={(protected_fields) => set({ protected_fields })}
      />
    </Stack>
  );
}
