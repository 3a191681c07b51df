// Keeps the page still under a hand that is about to click: replies wait until the click is made.

/** How long after the pointer has come to a control a click is expected. */
const AIMING_MS = 1_000;
/** The same between the ticks in a table. */
const TICKING_MS = 3_000;
/** A release can go unheard, and what is shown must not grow old. */
const LONGEST_WAIT_MS = 10_000;
const LOOK_EVERY_MS = 30;
/** A resting hand trembles. */
const TREMOR_PX = 4;

const CONTROL = ":enabled:not(fieldset), a, label, [role=option]";
/** No reply moves the main menu. */
const UNMOVED = "nav[aria-label=Main]";
const TICKED_TABLE = "table:has(tr[data-selected])";

let hand: { x: number; y: number; at: number; does: "aim" | "press" | "rest" } | null = null;

function isAboutToClick(): boolean {
  if (!hand) return false;
  if (hand.does === "press") return true;
  const since = performance.now() - hand.at;
  if (since >= TICKING_MS) return false;
  const under = document.elementFromPoint(hand.x, hand.y);
  if (!under || under.closest(UNMOVED)) return false;
  if (under.closest(TICKED_TABLE)) return true;
  return hand.does === "aim" && since < AIMING_MS && under.closest(CONTROL) !== null;
}

/** Resolves when the page may change. */
export async function whenFreeToMove() {
  const started = performance.now();
  while (isAboutToClick() && performance.now() - started < LONGEST_WAIT_MS)
    await new Promise((resume) => setTimeout(resume, LOOK_EVERY_MS));
}

/** Follows the pointer until the returned function is called. */
export function followHand(): () => void {
  const stop = new AbortController();
  const options = { capture: true, signal: stop.signal };
  const note = ({ clientX: x, clientY: y }: PointerEvent, does: "aim" | "press" | "rest") => {
    hand = { x, y, does, at: performance.now() };
  };
  const move = (event: PointerEvent) => {
    if (hand?.does === "press" && event.buttons !== 0) return;
    const moved = !hand || Math.hypot(event.clientX - hand.x, event.clientY - hand.y) > TREMOR_PX;
    if (moved || hand?.does === "press") note(event, "aim");
  };
  // A drop-down's list is the system's own, and its release never comes.
  const press = (event: PointerEvent) =>
    note(event, event.button !== 0 || (event.target as Element).matches("select") ? "rest" : "press");
  window.addEventListener("pointermove", move, options);
  window.addEventListener("pointerdown", press, options);
  // A finger's click comes a moment after it is lifted.
  const lift = (event: PointerEvent) => note(event, event.pointerType === "touch" ? "aim" : "rest");
  window.addEventListener("pointerup", lift, options);
  for (const type of ["click", "pointercancel"] as const)
    window.addEventListener(type, (event) => note(event, "rest"), options);
  // Whoever types waits for an answer, wherever the pointer lies.
  const forget = () => {
    if (hand) hand = { ...hand, does: "rest", at: Number.NEGATIVE_INFINITY };
  };
  window.addEventListener("keydown", forget, options);
  return () => {
    stop.abort();
    hand = null;
  };
}
