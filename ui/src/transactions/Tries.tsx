import { Anchor, Stack, Text, Timeline } from "@mantine/core";
import type { Action, CaseHistory, Event, History } from "../api/generated";
import { type Subject, standingOf } from "../components/Standing";
import { exactTime } from "../components/Time";
import { ACTIONS, Differences } from "./events";
import { headline } from "./reasons";

/** The other actions say all in their name. */
const DETAILED: Action[] = [
  "edited",
  "converted",
  "changed_by_output",
  "moved",
  "assigned",
  "handed_over",
  "reviewed",
  "uploaded",
  "late_report_refused",
];

/** A try of the item, or another stage of its case. */
interface Part {
  id: number;
  order: number;
  name: string;
  subject: Subject;
  events: Event[];
  removed?: boolean;
}

interface Props {
  /** Without tries once they have been removed. */
  history: Pick<History, "tries" | "events">;
  /** With it, the timeline covers the other stages too. */
  ofCase?: CaseHistory;
  shown: number;
  onShow: (id: number) => void;
}

function partsOf({ history: { tries, events }, ofCase, shown }: Props): Part[] {
  const stages = ofCase?.stages ?? [];
  const others = stages.filter((stage) => tries.length === 0 || !stage.tries.includes(shown));
  const own = tries.map((attempt, index): Part => {
    const inCase = [attempt.queue, tries.length > 1 && `try ${index + 1}`].filter(Boolean).join(", ");
    return {
      id: attempt.id,
      order: tries[0]?.id ?? 0,
      name: others.length > 0 ? inCase : `Try ${index + 1}`,
      subject: attempt,
      events: events.filter(
        (event) => (event.item_id ?? tries[0]?.id) === attempt.id && event.action !== "commented",
      ),
    };
  });
  const rest = others.map((stage): Part => {
    const reference = stage.reference !== tries[0]?.reference && stage.reference;
    return {
      id: stage.id,
      order: Math.min(...stage.tries),
      name: [stage.queue, reference].filter(Boolean).join(", "),
      subject: stage,
      events: (ofCase?.events ?? []).filter(({ item_id }) =>
        stage.tries.includes(item_id ?? ofCase?.case ?? 0),
      ),
      removed: stage.removed,
    };
  });
  return [...own, ...rest].sort((one, other) => one.order - other.order);
}

function reasonOf(event: Event, { tries }: Props["history"]) {
  if (event.action !== "failed") return event.reason;
  const reason = tries.find(({ id }) => id === event.item_id)?.exception?.reason;
  return headline(reason ?? event.changes.find(({ name }) => name === "Exception reason")?.text ?? "");
}

export function Tries(props: Props) {
  const { history, ofCase, shown, onShow } = props;
  const parts = partsOf(props);
  return (
    <>
      <Timeline bulletSize={22} lineWidth={2} active={parts.length} mt={4}>
        {parts.map(({ id, name: place, subject, events, removed }) => {
          const { label, color, icon: Glyph } = standingOf(subject);
          const name = `${place}: ${label}`;
          return (
            <Timeline.Item
              key={id}
              color={color}
              bullet={<Glyph size={13} stroke={2.5} />}
              title={
                id === shown || removed ? (
                  <Text fw={id === shown ? 600 : undefined}>{name}</Text>
                ) : (
                  <Anchor component="button" ta="left" onClick={() => onShow(id)}>
                    {name}
                  </Anchor>
                )
              }
            >
              <Stack gap={6}>
                {events.map((event) => (
                  <div key={event.id}>
                    <Text className="user-text">
                      {event.action === "completed" && subject.decision ? "Decided" : ACTIONS[event.action]}{" "}
                      <span data-tone="quiet">· {event.actor}</span>
                    </Text>
                    <Text size="xs" c="dimmed">
                      {exactTime(event.at)}
                    </Text>
                    <Text size="xs" className="user-text" lineClamp={4}>
                      {reasonOf(event, history)}
                    </Text>
                    {DETAILED.includes(event.action) && <Differences event={event} />}
                  </div>
                ))}
              </Stack>
            </Timeline.Item>
          );
        })}
      </Timeline>
      {ofCase?.more && (
        <Text c="dimmed">This case is too large to show whole. These are its nearest parts.</Text>
      )}
    </>
  );
}
