import { useWindowEvent } from "@mantine/hooks";
import { useState } from "react";
import { INPUT_GUARD_MS, notifyTooSoon } from "../base/inputGuard";
import { useRoute } from "../base/navigation";
import { useCovered } from "../components/dialogs";

/** Ctrl with a digit chooses that ending, and Ctrl+Enter finishes, from anywhere on the Work page. */
export function useEndingKeys(choose: (index: number) => void, finish: () => void) {
  const [shownAt] = useState(() => performance.now());
  const covered = useCovered();
  const { page } = useRoute();
  useWindowEvent("keydown", (event) => {
    // AltGr counts as Ctrl and Alt on Windows.
    if (covered || page !== "work" || !(event.ctrlKey || event.metaKey) || event.altKey) return;
    // By its place, since some layouts have the digits under Shift.
    const digit = /^(?:Digit|Numpad)([1-9])$/.exec(event.code)?.[1];
    if (!digit && event.key !== "Enter") return;
    event.preventDefault();
    if (event.repeat) return;
    if (digit) choose(Number(digit) - 1);
    else if (performance.now() - shownAt < INPUT_GUARD_MS) notifyTooSoon();
    else finish();
  });
}
