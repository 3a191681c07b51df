// Keeps clicks and key presses off what a person has had no time to see: the second half of a double
// click, a row that slid under the pointer, a dialog that opened under a held-down Enter.

import { notifications } from "@mantine/notifications";

/** The longest usual gap between the halves of a double click. */
export const SETTLE_MS = 500;
/** Two clicks as close as this were meant as one, and the second needs no explaining. */
const ONE_GESTURE_MS = 250;
/** How long a turn of the wheel goes on moving the page. */
const GLIDE_MS = 300;
const LONG_AGO = Number.NEGATIVE_INFINITY;

const PRESSABLE = "button, a, label, select, [type=checkbox], [type=radio], [role=option], tr";
const STEERING_KEYS = /^(Tab|Arrow.*|Home|End)$/;

type Listen = <Type extends keyof WindowEventMap>(
  type: Type,
  listener: (event: WindowEventMap[Type]) => void,
) => void;

function refuse(event: Event) {
  event.preventDefault();
  event.stopPropagation();
}

export function sayTooSoon() {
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

/** What a control says that it does. Counts are left out, since robots change them all the time. */
function wordsOf(control: Element | null): string {
  if (!control || control.matches("tr, select")) return "";
  return (control.ariaLabel ?? control.textContent).replace(/\P{L}/gu, "");
}

/** Gives the function to call whenever the page has changed. */
function guardPointer(listen: Listen): () => void {
  let pointer = { x: -1, y: -1 };
  let under = { control: null as Element | null, words: "", since: LONG_AGO };
  let press = { at: LONG_AGO, refused: false };
  let wheeledAt = LONG_AGO;

  /** What the person `aimed` at, by moving or scrolling, is no surprise to them. */
  const look = (aimed: boolean) => {
    const control = document.elementFromPoint(pointer.x, pointer.y)?.closest(PRESSABLE) ?? null;
    const words = wordsOf(control);
    // A refresh may be the first to notice what the wheel has brought.
    const expected = aimed || performance.now() - wheeledAt < GLIDE_MS;
    if (control !== under.control || words !== under.words)
      under = { control, words, since: expected ? LONG_AGO : performance.now() };
  };
  const follow = ({ clientX: x, clientY: y }: MouseEvent) => {
    const moved = x !== pointer.x || y !== pointer.y;
    pointer = { x, y };
    look(moved);
  };

  listen("mousemove", follow);
  listen("scroll", () => look(true));
  listen("wheel", () => {
    wheeledAt = performance.now();
  });
  listen("mousedown", (event) => {
    follow(event);
    wheeledAt = LONG_AGO;
    const at = performance.now();
    const oneGesture = at - press.at < ONE_GESTURE_MS;
    const halfOfDouble = event.detail > 1 && under.since > press.at;
    press = { at, refused: under.control !== null && (halfOfDouble || at - under.since < SETTLE_MS) };
    if (!press.refused) return;
    // Clicking on and on is not looking either.
    under.since = at;
    refuse(event);
    if (!oneGesture) sayTooSoon();
  });
  listen("mouseup", () => {
    if (press.refused || under.control === null || under.since <= press.at) return;
    press.refused = true;
    sayTooSoon();
  });
  for (const type of ["click", "dblclick"] as const)
    listen(type, (event) => event.detail > 0 && press.refused && refuse(event));
  return () => look(false);
}

function guardKeys(listen: Listen) {
  let steering = false;
  let focusedAt = LONG_AGO;
  listen("focusin", () => {
    focusedAt = steering ? LONG_AGO : performance.now();
  });
  for (const type of ["keyup", "mouseup", "input"] as const)
    listen(type, () => {
      steering = false;
      if (type !== "keyup") focusedAt = LONG_AGO;
    });
  listen("keydown", (event) => {
    const { key, repeat } = event;
    const target = event.target as Element;
    steering = STEERING_KEYS.test(key);
    const presses = key === "Enter" ? !target.matches("textarea") : key === " " && target.matches(PRESSABLE);
    if (presses && (repeat || performance.now() - focusedAt < SETTLE_MS)) {
      focusedAt = performance.now();
      refuse(event);
      if (!repeat) sayTooSoon();
    }
    if (key === "Escape" && repeat) refuse(event);
  });
}

/** Guards the whole window until the returned function is called. */
export function guardUnsettled(): () => void {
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
