import { call } from "../api/backend";
import type { Failure } from "../api/generated";

interface Named {
  id: number;
  name: string;
}

function findById<Row extends Named>(rows: Row[], { id, name }: Named): Row {
  const row = rows.find((candidate) => candidate.id === id);
  if (!row) throw { code: "not_found", message: `${name} has been deleted.` } satisfies Failure;
  return row;
}

/** Operations take names, and a name may have passed to another since a dialog was opened. */
export async function currentProcess(process: Named) {
  return findById((await call("process_list", {})).processes, process);
}

export async function currentQueue(queue: Named) {
  return findById((await call("queue_list", {})).queues, queue);
}
