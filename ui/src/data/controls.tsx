// What whoever works an item must know of its case.

import { Alert, Text } from "@mantine/core";
import { IconArrowForwardUp } from "@tabler/icons-react";
import type { Controls, FieldChange, Json } from "../api/generated";
import { useRead } from "../api/hooks";
import { isJsonNumber, plain } from "../api/json";
import { Amount } from "../components/Amount";
import { Notice } from "../components/feedback";
import { exactTime } from "../components/Time";

export const useControls = (id?: number) => useRead("item_controls", id === undefined ? null : { id });

/** Only for marking boxes: the engine judges every change. */
export const isProtected = (controls: Controls | undefined, name: string) =>
  controls?.protected_fields.some((field) => field.toLowerCase() === name.trim().toLowerCase()) ?? false;

/** Why this person may not work the item, and the last decision on its way here. */
export function CaseNotices({ controls, open = true }: { controls?: Controls; open?: boolean }) {
  const { barred, sent } = controls ?? {};
  return (
    <>
      {barred && open && <Notice title="Somebody else must work this item">{barred}</Notice>}
      {sent && (
        <Alert color="gray" icon={<IconArrowForwardUp size={18} />} p="xs" flex="none" className="user-text">
          {sent.actor} decided <b>{sent.decision}</b> on {exactTime(sent.at)}
          {sent.reason ? `: ${sent.reason}` : "."}
        </Alert>
      )}
    </>
  );
}

/** Each value keeps to one line where it fits, so that the two can be compared. */
const shown = (value: Json | null, decimals?: number) => (
  <b style={{ display: "inline-block" }}>
    {value && isJsonNumber(value.$json) ? (
      <Amount stored={value.$json} decimals={decimals} />
    ) : (
      (value && value.$json !== "null" && plain(value.$json)) || "nothing"
    )}
  </b>
);

/** Goes under a field's value. */
export function Changes({ changes, decimals }: { changes: FieldChange[]; decimals?: number }) {
  return changes.map(({ before, after, actor, at, reason }, place) => (
    <Text
      // biome-ignore lint/suspicious/noArrayIndexKey: the list only grows at its end.
      key={place}
      span
      display="block"
      size="sm"
      mt={4}
      px={8}
      py={4}
      bdrs="sm"
      bg="var(--mantine-color-orange-light)"
    >
      Changed from {shown(before, decimals)} to {shown(after, decimals)} by {actor} on {exactTime(at)}.
      <br />
      {reason ? `Reason: ${reason}` : "No reason was given."}
    </Text>
  ));
}
