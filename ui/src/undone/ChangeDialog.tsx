import { Button, Group, Stack, Text } from "@mantine/core";
import type { UndoneChange } from "../api/generated";
import { useViewItem } from "../base/navigation";
import { Dialog, Footer, useClose, useOpen } from "../components/dialogs";
import { Section } from "../components/Section";
import { exactTime } from "../components/Time";
import { Facts } from "../data/Values";
import { ACTIONS } from "../transactions/events";
import { LastStanding, Lines, nameOf, RESOLUTIONS, stateOf } from "./parts";
import { ResolveDialog } from "./ResolveDialog";

/** All that one row has, and what can be done with it. */
export function ChangeDialog({ change }: { change: UndoneChange }) {
  const [open, close, view] = [useOpen(), useClose(), useViewItem()];
  const { last, item_id, choices, resolved_by } = change;
  // For one row, these two say more exactly what putting it back does.
  const isCovered = choices.includes("finish") || choices.includes("add_again");
  const offered = choices.filter((choice) => choice !== "put_back" || !isCovered).reverse();
  const closing =
    choices.includes("work_again") && change.kind === "changed" ? "Delete the item" : "Close the row";
  const showItem = (id: number) => {
    close();
    view(id);
  };
  return (
    <Dialog title={<span className="user-text">{nameOf(change)}</span>} size={720}>
      <Stack gap="md">
        <Facts
          rows={[
            ["Queue", change.queue],
            ["Last status", last.status && <LastStanding key="standing" change={change} />],
            ["By", last.agent],
            ["Reason", last.decision_reason ?? last.trouble],
            ["Went on to", change.went_to.join(", ") || null],
            ["Now", stateOf(change) + (resolved_by ? `, by ${resolved_by}` : "")],
          ]}
        />
        {change.values.length > 0 && (
          <Section title="Last values">
            <div>
              <Lines values={change.values} />
            </div>
          </Section>
        )}
        <Section title="Since the backup">
          <Stack gap="xs">
            {change.events.map((event) => (
              <div key={`${event.id} ${event.at}`}>
                <Group gap="xs" justify="space-between" wrap="nowrap" align="flex-start">
                  <Text className="user-text">
                    <b>{ACTIONS[event.action]}</b> by {event.actor}
                    {event.reason && `: ${event.reason}`}
                  </Text>
                  <Text c="dimmed" size="xs" flex="none">
                    {exactTime(event.at)}
                  </Text>
                </Group>
                <Lines values={event.changes} />
              </div>
            ))}
          </Stack>
        </Section>
      </Stack>
      <Footer>
        {item_id !== null && (
          <Button variant="subtle" mr="auto" onClick={() => showItem(item_id)}>
            Show the restored item
          </Button>
        )}
        {offered.map((resolution, at) => (
          <Button
            key={resolution}
            variant={at > 0 && at === offered.length - 1 ? undefined : "default"}
            onClick={() =>
              open(
                <ResolveDialog resolution={resolution} target={[change]} known={[change]} onDone={close} />,
              )
            }
          >
            {resolution === "close" ? closing : RESOLUTIONS[resolution].verb}…
          </Button>
        ))}
      </Footer>
    </Dialog>
  );
}
