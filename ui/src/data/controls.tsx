// What whoever works an item must know of its case.

import { Alert, Text } from "@mantine/core";
import { IconArrowForwardUp, IconUsers } from "@tabler/icons-react";
import type { Controls, FieldChange, Json, Queue } from "../api/generated";
import { useRead } from "../api/hooks";
import { isJsonNumber, type Member, membersOf, plain } from "../api/json";
import { Amount } from "../components/Amount";
import { Notice } from "../components/feedback";
import { exactTime } from "../components/Time";
import { sameName } from "./fields";

export const useControls = (id?: number) => useRead("item_controls", id === undefined ? null : { id });

/** Whether a control that the case has passed guards fields, so that an edit of one needs a reason. */
export const isPastControl = (controls: Controls | undefined, queue: Queue) =>
  queue.behind.length > 0 || (controls?.is_control === false && controls.guarded_fields.length > 0);

/** The values of `data` that output cannot change, for `useDataForm`. */
export function fixedValues(controls: Controls | undefined, data: Json | null): Member[] {
  const names = controls ? [...controls.protected_fields, ...controls.guarded_fields] : [];
  const values = membersOf(data);
  return names.map((name) => values.find((value) => sameName(value.name, name)) ?? { name, raw: "null" });
}

/** Such as "A, B and C". */
export const listed = (names: string[]) => new Intl.ListFormat("en-GB").format(names);

export const fieldsOf = (changes: FieldChange[]) => [...new Set(changes.map(({ field }) => field))];

export const whyNoAdds = ({ behind }: Queue) =>
  `This queue lies behind ${listed(behind)}, so it takes only cases that are passed on to it. A manager can allow direct adds.`;

/** Why this person may not work the item, what its case still needs, and who had a hand in it. */
export function CaseNotices({ controls, open = true }: { controls?: Controls; open?: boolean }) {
  const { barred, sent, owes, changes = [] } = controls ?? {};
  const since = fieldsOf(changes.filter(({ at }) => sent && Date.parse(at) > Date.parse(sent.at)));
  return (
    <>
      {barred && open && <Notice title="Somebody else must work this item">{barred}</Notice>}
      {owes && (
        <Notice title={`This case still needs a decision in ${owes}`}>
          Wherever it is moved, it cannot go past that queue without one.
        </Notice>
      )}
      {controls?.is_control && <Origin controls={controls} />}
      {sent && (
        <Alert color="gray" icon={<IconArrowForwardUp size={18} />} p="xs" flex="none" className="user-text">
          {sent.actor} decided <b>{sent.decision}</b> on {exactTime(sent.at)}
          {since.length > 0 && (
            <b>{`, before ${listed(since)} ${since.length > 1 ? "were" : "was"} changed`}</b>
          )}
          {sent.reason ? `: ${sent.reason}` : "."}
        </Alert>
      )}
    </>
  );
}

/** For whoever decides. A long list of values may have a change out of sight, so they are named here. */
function Origin({ controls: { entered, changes } }: { controls: Controls }) {
  const changed = fieldsOf(changes);
  if (!entered && changed.length === 0) return null;
  return (
    <Alert
      color={changed.length > 0 ? "orange" : "gray"}
      icon={<IconUsers size={18} />}
      p="xs"
      flex="none"
      className="user-text"
    >
      {entered && `${entered.actor} ${entered.action} this case on ${exactTime(entered.at)}. `}
      {changed.length > 0 && <b>Changed since it was entered: {listed(changed)}.</b>}
    </Alert>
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
  return changes.map(({ before, after, actor, at, reason, by_output }, place) => (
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
      {reason
        ? `Reason: ${reason}`
        : by_output
          ? "It was given as output of the work."
          : "No reason was given."}
    </Text>
  ));
}
