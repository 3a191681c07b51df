import { Anchor } from "@mantine/core";
import type { Place, Upload } from "../api/generated";
import { useNavigate } from "../base/navigation";
import { number } from "../base/words";
import { DataTable } from "../components/DataTable";
import { Dialog, useClose } from "../components/dialogs";
import { useQueues } from "../components/queueById";
import { stateAt } from "../components/Standing";

/** Whether the counts of its own items no longer say it all. */
export const hasMovedOn = ({ places, queue }: Upload) =>
  places.some((place) => place.queue !== queue || place.decision !== null);

/** A rejection is no success to whoever sent the file, so decided cases are counted apart. */
export function casesThatAre({ places }: Upload, state: Place["status"] | "decided"): number {
  const stateIn = ({ status, decision }: Place) => (status === "successful" && decision ? "decided" : status);
  return places.reduce((sum, place) => sum + (stateIn(place) === state ? place.cases : 0), 0);
}

export function Places({ upload }: { upload: Upload }) {
  const navigate = useNavigate();
  const close = useClose();
  const queues = useQueues();
  const count = ({ queue, status, decision, cases }: Place) => {
    const id = queues?.find(({ name }) => name === queue)?.id;
    // No filter tells the successes that ended a case from those that passed it on.
    if (id === undefined || !status || (status === "successful" && !decision)) return number(cases);
    const show = () => {
      close();
      navigate({ page: "queue", id, filter: { upload: upload.id, status: [status], decision } });
    };
    return (
      <Anchor component="button" className="cell-link" onClick={show}>
        {number(cases)}
      </Anchor>
    );
  };
  return (
    <Dialog title={`Where the cases of ${upload.file_name} are`} size={560}>
      <DataTable
        label="Where the cases are"
        rows={upload.places.map((place, id) => ({ ...place, id }))}
        columns={[
          { title: "Queue", share: 50, cell: ({ queue }) => queue ?? "Another queue" },
          { title: "State", share: 30, cell: stateAt },
          { title: "Cases", numeric: true, cell: count },
        ]}
      />
    </Dialog>
  );
}
