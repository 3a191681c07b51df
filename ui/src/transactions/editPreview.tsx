// What saving an edit would do to a case, said before it is saved.

import { Button } from "@mantine/core";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { call, type Reply } from "../api/backend";
import type { Item, Json } from "../api/generated";
import { INPUT_GUARD_MS } from "../base/inputGuard";
import { Notice } from "../components/feedback";
import { listed } from "../data/controls";
import type { useDataForm } from "../data/DataForm";

const PAUSE_MS = 300;

type Preview = Reply<"item_edit_preview">;

const HARMLESS: Preview = { needs_reason: [], goes_to: null, needs_approval: false, refusal: null };

/** Follows what is typed in `form`. Without an item it asks nothing. */
export function useEditPreview(item: Item | undefined, form: ReturnType<typeof useDataForm>) {
  const [preview, setPreview] = useState(HARMLESS);
  const latest = useRef(0);
  const shown = useRef({ goes_to: preview.goes_to, since: 0 });

  /** An answer that a later question has overtaken is not shown. */
  async function ask(data: Json, turn = ++latest.current): Promise<Preview> {
    const answer = item ? await call("item_edit_preview", { id: item.id, data }) : HARMLESS;
    if (turn !== latest.current) return answer;
    if (answer.goes_to !== shown.current.goes_to)
      shown.current = { goes_to: answer.goes_to, since: performance.now() };
    setPreview(answer);
    return answer;
  }

  const follow = useEffectEvent(async () => {
    const turn = ++latest.current;
    const { json, problems } = await form.read(item?.data);
    if (problems.size === 0) await ask(json, turn);
  });
  const typed = item && form.typed;
  useEffect(() => {
    if (!typed) return;
    // Saving asks again, and tells of a failure.
    const timer = setTimeout(() => follow().catch(() => {}), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);

  /** The control that has been named on screen for long enough to be read. */
  const seen = () =>
    performance.now() - shown.current.since < INPUT_GUARD_MS ? null : shown.current.goes_to;

  return { preview, ask, seen };
}

/** The engine gives a number in place of the name of a queue that the person may not see. */
const isHidden = (queue: string) => /^\(another queue, no\. \d+\)$/.test(queue);

/** As in "Save and send …". */
export const whither = (queue: string, forApproval: boolean) =>
  isHidden(queue) ? (forApproval ? "for approval" : "to another queue") : `to ${queue}`;

export function nowWaits(queue: string, forApproval: boolean): string {
  if (isHidden(queue)) return `It now waits ${forApproval ? "for approval" : "in another queue"}.`;
  return `It now waits ${forApproval ? "for approval " : ""}in ${queue}.`;
}

export function EditNotice({ preview, wasDecided }: { preview: Preview; wasDecided: boolean }) {
  const { goes_to, needs_approval, refusal } = preview;
  if (refusal) return <Notice color="red">{refusal}</Notice>;
  if (!goes_to) return null;
  const sends = `sends it ${whither(goes_to, needs_approval)}`;
  return needs_approval ? (
    <Notice title={`This case will need approval${wasDecided ? " again" : ""}`}>
      Saving {sends} at once. Somebody else sees your change and decides.
    </Notice>
  ) : (
    <Notice title="This case will be routed afresh">With these values, saving {sends}.</Notice>
  );
}

/** A correction has no reason with it, and so cannot change what needs one. */
export function UseEdit({ fields, onEdit }: { fields: string[]; onEdit: () => void }) {
  return (
    <Notice title={`Only Edit can change ${listed(fields)}`}>
      The change needs a reason. Edit keeps what you have typed here.
      <Button display="block" mt={6} variant="default" onClick={onEdit}>
        Edit instead
      </Button>
    </Notice>
  );
}
