// The words and cells that the list and a row's dialog share.

import { Text } from "@mantine/core";
import type { Difference, Resolution, UndoneChange } from "../api/generated";
import { Standing } from "../components/Standing";

export const RESOLUTIONS: Record<Resolution, { verb: string; done: string; effect: string }> = {
  put_back: {
    verb: "Put back as it was",
    done: "Put back",
    effect:
      "Each item gets the values that it last had, and is added again if it is missing. What was finished is finished again, with its output and decision, and passed on. What had failed or was in progress goes to Review, what was deleted is deleted, and what was waiting waits.",
  },
  finish: {
    verb: "Finish as it was",
    done: "Finished",
    effect:
      "It ends as it had ended, with the same values, output and decision, and under the same name. Nobody works it again. A later item that had changed too stays withheld.",
  },
  add_again: {
    verb: "Add again",
    done: "Added again",
    effect:
      "It comes back with the values that it last had. If it had ended, it ends the same way, and nobody works it again.",
  },
  work_again: {
    verb: "Work again",
    done: "To be worked again",
    effect:
      "It waits to be worked, with the values that it last had. If the work was already done in the other system, it will be done twice.",
  },
  close: {
    verb: "Close",
    done: "Closed",
    effect:
      "An unfinished item is deleted, and a missing one stays missing. A change to anything else is only ticked off: repeat it by hand first, if you want it.",
  },
};

export function nameOf({ last, former_id, events, queue }: UndoneChange): string {
  return last.reference ?? (former_id ? `Item ${former_id}` : (events[0]?.subject ?? queue ?? "Settings"));
}

export function LastStanding({ change: { last, went_to } }: { change: UndoneChange }) {
  return (
    last.status && <Standing of={{ ...last, status: last.status, passed_on: went_to.length > 0 }} brief />
  );
}

/** Where the row stands in the restored store. */
export function stateOf({ resolution, kind, awaits_earlier, last, events }: UndoneChange): string {
  if (resolution) return RESOLUTIONS[resolution].done;
  if (last.stopped === "erased") return "Erase it again";
  if (awaits_earlier) return "Follows the item before";
  if (kind === "setup" && events[0]?.action.startsWith("upload")) return "See its items";
  return { changed: "Withheld", missing: "Missing", setup: "Repeat by hand", named: "Not withheld" }[kind];
}

export function Lines({ values, lineClamp }: { values: Difference[]; lineClamp?: number }) {
  return values.map(({ name, text }) => (
    <Text key={`${name} ${text}`} size="xs" className="user-text" lineClamp={lineClamp}>
      <span data-tone="quiet">{name}:</span> {text}
    </Text>
  ));
}
