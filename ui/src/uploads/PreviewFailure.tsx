import { Button, Group, Text } from "@mantine/core";
import { isDisconnected } from "../api/backend";
import type { Failure } from "../api/generated";
import { Notice } from "../components/feedback";

interface Props {
  failure: Failure;
  pasted: boolean;
  onRetry: () => void;
  /** Gets the same file to Worktray once more. */
  onRenew: () => void;
}

const KEPT = "Your answers and corrections are kept.";

/** Why there is no preview, with a way on that keeps the answers. */
export function PreviewFailure({ failure, pasted, onRetry, onRenew }: Props) {
  const { code, field, message } = failure;
  // A workstation that has been restarted no longer has what a browser sent it.
  const isGone = code === "not_found" && field === "file";
  const needsOtherAnswer = code === "invalid" && field !== undefined && (field !== "file" || pasted);
  const said = isDisconnected(failure)
    ? `The preview goes on by itself once ${code === "unauthorized" ? "you are signed in" : "the connection is back"}. ${KEPT}`
    : isGone
      ? `${pasted ? "The rows have to be sent again." : message} ${KEPT}`
      : message;
  return (
    <Notice color={isDisconnected(failure) || isGone ? "orange" : "red"}>
      <Group justify="space-between" wrap="nowrap">
        <Text>{said}</Text>
        {!needsOtherAnswer && (
          <Button variant="default" size="compact-sm" flex="none" onClick={isGone ? onRenew : onRetry}>
            {isGone && !pasted ? "Choose it again…" : "Try again"}
          </Button>
        )}
      </Group>
    </Notice>
  );
}
