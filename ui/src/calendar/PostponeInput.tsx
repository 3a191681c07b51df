import { Anchor, Stack } from "@mantine/core";
import type { ComponentProps } from "react";
import { call } from "../api/backend";
import { attempt } from "../api/hooks";
import { Notice } from "../components/feedback";
import { TimeInput } from "../components/inputs";
import { exactTime } from "../components/Time";

type Props = ComponentProps<typeof TimeInput> & {
  /** The item's deadline, if its queue stops at that. */
  stopsAt?: string | null;
};

/** A time to postpone to, with the start of the next working day one click away. */
export function PostponeInput({ stopsAt, ...props }: Props) {
  // Asked at the click, since a form may have been open since yesterday.
  const choose = async () => props.onChange((await call("calendar_get", {})).next_working_day);

  // One that has passed is no obstacle to an item that was resubmitted after it.
  const deadline = stopsAt ? Date.parse(stopsAt) : Number.NaN;
  const isTooLate = props.value && Date.now() < deadline && deadline < Date.parse(props.value);
  return (
    <Stack gap={4}>
      <TimeInput {...props} />
      <Anchor component="button" type="button" size="sm" mr="auto" onClick={() => attempt(choose)}>
        Next working day
      </Anchor>
      {stopsAt && isTooLate && (
        <Notice>
          That is after its deadline, {exactTime(stopsAt)}. This queue stops at the deadline, so the item will
          go to Review then, and not come back.
        </Notice>
      )}
    </Stack>
  );
}
