import { Button, Checkbox, Text } from "@mantine/core";
import { useState } from "react";
import { call } from "../api/backend";
import type { Load, LoadSelection, Selection } from "../api/generated";
import { attempt, invalid, useRead } from "../api/hooks";
import { counted, number } from "../base/words";
import type { Column } from "../components/column";
import { DataTable } from "../components/DataTable";
import { FormDialog, useOpen } from "../components/dialogs";
import { Section } from "../components/Section";
import { inBatches, MOST_IDS_PER_CALL, report } from "../transactions/actions";
import { CheckFirst, useRecipients } from "../transactions/assigning";

const COLUMNS: Column<Load>[] = [
  { title: "Name", share: 50, cell: (load) => load.name },
  { title: "Has open", numeric: true, cell: (load) => number(load.held.length) },
  { title: "Assigned", numeric: true, cell: (load) => number(load.assigned) },
  { title: "To review", numeric: true, cell: (load) => number(load.reviews) },
  { title: "Assigned, but failed", numeric: true, cell: (load) => number(load.failures) },
];

const waiting = ({ assigned, reviews, failures }: Load) => assigned + reviews + failures;
const hasWork = (load: Load) => load.held.length + waiting(load) > 0;

export function TeamLoads() {
  const open = useOpen();
  const loads = useRead("load_list", {}).data?.loads ?? [];
  const startMove = async ({ name }: Load) =>
    open(<MoveLoad seen={await call("load_select", { from: name })} />);
  const rows = loads.filter((load) => load.kind === "person" || hasWork(load));
  return (
    rows.length > 0 && (
      <Section title="The team's work">
        <DataTable
          label="The team's work"
          rows={rows}
          columns={COLUMNS}
          actions={(load) => (
            <Button
              variant="light"
              size="compact-sm"
              ml="md"
              aria-label={`Move work: ${load.name}`}
              disabled={!hasWork(load)}
              onClick={() => attempt(() => startMove(load))}
            >
              Move work
            </Button>
          )}
        />
      </Section>
    )
  );
}

function MoveLoad({ seen }: { seen: LoadSelection }) {
  const from = seen.load;
  const { name, assigned, reviews, failures } = from;
  const recipients = useRecipients({ except: name });
  const [ticked, setTicked] = useState(false);
  const held = ticked && !recipients.isNobody;
  const move = async () => {
    const chosen = recipients.chosen();
    if (waiting(from) === 0 && !held)
      throw invalid("held", `All that ${name} has is open. Choose a person, and tick "Also hand over".`);
    const movePart = (part: Selection) => call("load_move", { from: name, held, ...chosen, ...part });
    const target = held ? seen.with_held : seen.waiting;
    report("Moved", await inBatches(target, "Moved", movePart, MOST_IDS_PER_CALL));
  };
  return (
    <FormDialog title={`Move the work of ${name}`} confirm="Move" onSubmit={move}>
      <Text>
        This moves {counted(assigned, "waiting item")} and {counted(reviews, "review request")}.
        {failures > 0 && ` It also moves ${counted(failures, "failed item")}, in case of another try.`}
      </Text>
      {recipients.field}
      {from.held.length > 0 && (
        <Checkbox
          mt="xs"
          label={`Also hand over the ${counted(from.held.length, "item")} that ${name} has open`}
          description="What has been typed and attached goes with it."
          disabled={recipients.isNobody}
          checked={held}
          onChange={(event) => setTicked(event.target.checked)}
        />
      )}
      {held && <CheckFirst holder={name} />}
    </FormDialog>
  );
}
