import { Button, Checkbox } from "@mantine/core";
import type { Earlier } from "../api/generated";
import { counted } from "../base/words";
import { Notice } from "../components/feedback";
import { exactTime } from "../components/Time";

export function EarlierNotice({
  earlier: { kind, upload },
  again,
  onAgain,
  onRetry,
}: {
  earlier: Earlier;
  again: boolean;
  onAgain: (again: boolean) => void;
  onRetry: () => void;
}) {
  const past = `${upload.actor} uploaded some or all of these rows on ${exactTime(upload.created)}`;
  if (kind === "running")
    return (
      <Notice>
        {past}, and that upload is still running.{" "}
        <Button variant="default" size="compact-sm" ml={6} onClick={onRetry}>
          Look again
        </Button>
      </Notice>
    );
  return (
    <Notice>
      {kind === "resumable"
        ? `${past}, and stopped after ${counted(upload.added, "item")}. This upload goes on from there.`
        : `${past}, adding ${counted(upload.added, "item")}. Uploading them again could have the same cases worked twice.`}
      <Checkbox
        mt={6}
        label="Upload the whole file again"
        checked={again}
        onChange={(event) => onAgain(event.target.checked)}
      />
    </Notice>
  );
}
