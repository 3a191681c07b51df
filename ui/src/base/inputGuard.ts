// Ignores clicks and key presses on what a person has had no time to see: the second half of a double
// click, a row that slid under the pointer, a dialog that opened under a held-down Enter.

import { notifications } from "@mantine/notifications";

/** The longest usual gap between the halves of a double click. */
export const INPUT_GUARD_MS = 500;
/** Two clicks as close as this were meant as one, and the second needs no explaining. */
const ONE_GESTURE_MS = 250;
/** How long a turn of the wheel goes on moving the page. */
const SCROLL_MOMENTUM_MS = 300;
const LONG_AGO = Number.NEGATIVE_INFINITY;

const PRESSABLE = "button, a, label, select, [type=checkbox], [type=radio], [role=option], tr";
const NAVIGATION_KEYS = /^(Tab|Arrow.*|Home|End)$/;

type Listen = <Type extends keyof WindowEventMap>(
  type: Type,
  listener: (event: WindowEventMap[Type]) => void,
) => void;

function refuse(event: Event) {
  event.preventDefault();
  event.stopPropagation();
}

export function notifyTooSoon() {
  notifications.show({
    id: "too soon",
    message: "That had only just appeared, so nothing was done. Look, then try again.",
    color: "gray",
    withBorder: true,
    withCloseButton: false,
    autoClose: 3_000,
    style: { pointerEvents: "none" },
  });
}

/** A control's label. Counts are left out, since robots change them all the time. */
function labelOf(control: Element | null): string {
  if (!control || control.matches("tr, select")) return "";
  return (control.ariaLabel ?? control.textContent).replace(/\P{L}/gu, "");
}

/** Returns the function to call whenever the page has changed. */
function guardPointer(listen: Listen): () => void {
  let pointer = { x: -1, y: -1 };
  let under = { control: null as Element | null, label: "", since: LONG_AGO };
  let press = { at: LONG_AGO, refused: false };
  let wheeledAt = LONG_AGO;

  /** A `deliberate` change of target, by moving or scrolling, needs no delay. */
  const hitTest = (deliberate: boolean) => {
    const control = document.elementFromPoint(pointer.x, pointer.y)?.closest(PRESSABLE) ?? null;
    const label = labelOf(control);
    // A refresh may be the first to notice what the wheel has brought.
    const expected = deliberate || performance.now() - wheeledAt < SCROLL_MOMENTUM_MS;
    if (control !== under.control || label !== under.label)
      under = { control, label, since: expected ? LONG_AGO : performance.now() };
  };
  const follow = ({ clientX: x, clientY: y }: MouseEvent) => {
    const moved = x !== pointer.x || y !== pointer.y;
    pointer = { x, y };
    hitTest(moved);
  };

  listen("mousemove", follow);
  listen("scroll", () => hitTest(true));
  listen("wheel", () => {
    wheeledAt = performance.now();
  });
  listen("mousedown", (event) => {
    follow(event);
    wheeledAt = LONG_AGO;
    const at = performance.now();
    const oneGesture = at - press.at < ONE_GESTURE_MS;
    const halfOfDouble = event.detail > 1 && under.since > press.at;
    press = { at, refused: under.control !== null && (halfOfDouble || at - under.since < INPUT_GUARD_MS) };
    if (!press.refused) return;
    // Repeated clicks restart the delay.
    under.since = at;
    refuse(event);
    if (!oneGesture) notifyTooSoon();
  });
  listen("mouseup", () => {
    if (press.refused || under.control === null || under.since <= press.at) return;
    press.refused = true;
    notifyTooSoon();
  });
  for (const type of ["click", "dblclick"] as const)
    listen(type, (event) => event.detail > 0 && press.refused && refuse(event));
  return () => hitTest(false);
}

function guardKeys(listen: Listen) {
  let navigating = false;
  let focusedAt = LONG_AGO;
  listen("focusin", () => {
    focusedAt = navigating ? LONG_AGO : performance.now();
  });
  for (const type of ["keyup", "mouseup", "input"] as const)
    listen(type, () => {
      navigating = false;
      if (type !== "keyup") focusedAt = LONG_AGO;
    });
  listen("keydown", (event) => {
    const { key, repeat } = event;
    const target = event.target as Element;
    navigating = NAVIGATION_KEYS.test(key);
    const presses = key === "Enter" ? !target.matches("textarea") : key === " " && target.matches(PRESSABLE);
    const unseen = performance.now() - focusedAt < INPUT_GUARD_MS || target.closest("[aria-busy=true]");
    if (presses && (repeat || unseen)) {
      focusedAt = performance.now();
      refuse(event);
      if (!repeat) notifyTooSoon();
    }
    if (key === "Escape" && repeat) refuse(event);
  });
}

/** Guards the whole window until the returned function is called. */
export function installInputGuard(): () => void {
  const stop = new AbortController();
  const listen: Listen = (type, listener) =>
    window.addEventListener(type, listener, {
      capture: true,
      passive: type === "wheel",
      signal: stop.signal,
    });
  guardKeys(listen);
  const changes = new MutationObserver(guardPointer(listen));
  changes.observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true });
  return () => {
    stop.abort();
    changes.disconnect();
  };
}
