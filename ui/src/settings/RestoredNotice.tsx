import { Button, Group, List, Spoiler, Stack, Text } from "@mantine/core";
import { call } from "../api/backend";
import type { LostWork, Restored } from "../api/generated";
import { useRead } from "../api/hooks";
import { counted, fileName, number, STATUS } from "../base/words";
import { FormDialog, useOpen } from "../components/dialogs";
import { Notice } from "../components/feedback";
import { exactTime } from "../components/Time";

/** What the last restore brought back, what it could not, and what to do about that. */
export function RestoredNotice() {
  const restored = useRead("backup_status", {}).data?.restored;
  const open = useOpen();
  if (!restored) return null;
  const { at, file, last_change, missing } = restored;
  return (
    <Notice title={`${fileName(file)} was restored on ${exactTime(at)}`}>
      <Group justify="space-between" align="flex-end" wrap="nowrap">
        <Stack gap={4} mah="35vh" style={{ overflowY: "auto", flex: 1 }}>
          <Text>
            {last_change ? `It holds the work up to ${exactTime(last_change)}.` : "It holds no work."} The
            restore paused every queue. Before you resume one:
          </Text>
          <List size="sm">
            <Step
              count={missing.items_worked}
              names={missing.worked.map(withOutcome)}
              what="taken since would be worked again"
            >
              Mark the Successful ones as done by hand, with the same decision. Check the rest in the other
              system.
            </Step>
            <Step
              count={missing.items_added}
              names={missing.added.map(withOutcome)}
              what="added since, now missing"
            >
              Add again only the cases that were not finished.
            </Step>
            <Step
              count={missing.items_passed_on}
              names={missing.passed_on.map(withOutcome)}
              what="passed on to later queues"
            >
              Done by hand passes a case on again. Then mark the Successful ones as done there too.
            </Step>
            <Step
              count={missing.items_deleted}
              names={missing.deleted.map((item) => named(item))}
              what="deleted, withdrawn or verified since would be handed out"
            >
              Delete what should not be worked.
            </Step>
            {steps(restored).map((step) => (
              <List.Item key={step}>{step}</List.Item>
            ))}
          </List>
        </Stack>
        <Button variant="default" flex="none" onClick={() => open(<Dismiss />)}>
          Dismiss
        </Button>
      </Group>
    </Notice>
  );
}

const Dismiss = () => (
  <FormDialog
    title="Dismiss the notice of the restore?"
    confirm="Dismiss"
    onSubmit={() => call("restore_dismiss", {})}
  >
    <Text>Its lists cannot be shown again. Keep it until you have dealt with every item in them.</Text>
  </FormDialog>
);

const named = ({ id, reference, queue }: LostWork, ...more: (string | null)[]) =>
  `${reference ?? `#${id}`} (${[queue, ...more].filter(Boolean).join(", ")})`;

const withOutcome = (item: LostWork) => named(item, STATUS[item.status], item.decision);

function Step(props: { count: number; names: string[]; what: string; children: string }) {
  const { count, names, what, children } = props;
  const more = count - names.length;
  return (
    count > 0 && (
      <List.Item>
        {counted(count, "item")} {what}. {children}
        <Spoiler maxHeight={44} showLabel="Show all" hideLabel="Show fewer">
          <Text size="sm" fw={600} className="user-text">
            {names.join(", ")}
            {more > 0 && ` and ${number(more)} more`}
          </Text>
        </Spoiler>
      </List.Item>
    )
  );
}

function steps({ missing, abandoned, accounts_kept, settings_kept }: Restored): string[] {
  const { is_partial, queues } = missing;
  const steps = [
    is_partial &&
      "Check the other system for work since. It is not all named here, as the data to compare with is missing or unreadable.",
    is_partial && "Mark as done by hand what was finished since, in every queue that its case had reached.",
    is_partial && "Add again the items that came since and are still open. They are missing.",
    queues.length > 0 && `Create again the ${queues.length === 1 ? "queue" : "queues"} ${queues.join(", ")}.`,
    abandoned > 0 && `Review ${counted(abandoned, "item")} that the backup had in progress, now Abandoned.`,
    !accounts_kept && "Revoke again any person or agent that you revoked since. They are the backup's.",
    !settings_kept && "Look through Settings. They are the backup's, with serving the network turned off.",
    "Repeat any change made since to the settings of queues, processes or triggers.",
  ];
  return steps.filter((step) => step !== false);
}
