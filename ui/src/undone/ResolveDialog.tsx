import { Button, List, Stack, Text } from "@mantine/core";
import { call } from "../api/backend";
import type { Resolution, Resolved, UndoneChange, UndoneQuery } from "../api/generated";
import { notifySuccess } from "../api/hooks";
import { counted, number } from "../base/words";
import { Dialog, Footer, FormDialog, useClose, useOpen } from "../components/dialogs";
import { nameOf, RESOLUTIONS } from "./parts";

const REASONS_SHOWN = 20;

interface Props {
  resolution: Resolution;
  /** Certain rows, or all the open ones that match. */
  target: UndoneChange[] | UndoneQuery;
  /** For naming the rows that are refused. */
  known: UndoneChange[];
  onDone?: () => void;
}

export function ResolveDialog({ resolution, target, known, onDone }: Props) {
  const open = useOpen();
  const { verb, done, effect } = RESOLUTIONS[resolution];
  const rows = Array.isArray(target) ? target : null;
  const [only] = rows?.length === 1 ? rows : [];
  const what = only ? nameOf(only) : rows ? counted(rows.length, "row") : "all open rows that match";
  const kinds = Array.isArray(target) ? target.map(({ kind }) => kind) : [target.kind ?? "changed"];
  const deletes = resolution === "close" && kinds.includes("changed");
  const submit = async () => {
    const which = Array.isArray(target) ? { ids: target.map(({ id }) => id) } : { matching: target };
    const outcome = await call("restore_resolve", { resolution, ...which });
    if (outcome.refused > 0) open(<Refusals {...{ outcome, known }} />);
    else
      notifySuccess(
        outcome.changed ? `${done}: ${counted(outcome.changed, "row")}.` : "No open row has this choice.",
      );
    onDone?.();
  };
  return (
    <FormDialog
      title={<span className="user-text">{`${verb}: ${what}?`}</span>}
      confirm={deletes ? "Delete and close" : resolution === "close" ? `Close ${only ? "it" : "them"}` : verb}
      danger={deletes || resolution === "work_again"}
      onSubmit={submit}
    >
      <Text>{effect}</Text>
      {!rows && <Text>This covers every page. Rows that do not have this choice stay open.</Text>}
    </FormDialog>
  );
}

function Refusals({ outcome, known }: { outcome: Resolved; known: UndoneChange[] }) {
  const close = useClose();
  const { changed, refused, skipped } = outcome;
  const named = (id: number) => known.filter((row) => row.id === id).map((row) => `${nameOf(row)}: `);
  return (
    <Dialog title={`${counted(refused, "row was", "rows were")} left as before`} size={560}>
      <Stack gap="sm">
        {changed > 0 && <Text>{counted(changed, "other was", "others were")} dealt with.</Text>}
        <List size="sm" className="user-text">
          {skipped.slice(0, REASONS_SHOWN).map(({ id, reason }) => (
            <List.Item key={id}>
              <b>{named(id)}</b>
              {reason}
            </List.Item>
          ))}
        </List>
        {refused > REASONS_SHOWN && <Text>And {number(refused - REASONS_SHOWN)} more.</Text>}
      </Stack>
      <Footer>
        <Button onClick={close}>OK</Button>
      </Footer>
    </Dialog>
  );
}
