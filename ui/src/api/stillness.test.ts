import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { queryClient } from "./hooks";
import { followHand } from "./stillness";

let under: Element;

function pointer(type: string, selector: string, clientX: number) {
  under = document.querySelector(selector) as Element;
  under.dispatchEvent(new MouseEvent(type, { bubbles: true, clientX }));
}

/** How long a reply that comes now is kept from the page, to a tenth of a second. */
async function wait(isOnScreen = true): Promise<number> {
  queryClient.clear();
  if (isOnScreen) queryClient.setQueryData(["read"], 0);
  const started = performance.now();
  const shown = queryClient
    .fetchQuery({ queryKey: ["read"], queryFn: () => 1 })
    .then(() => performance.now());
  await vi.advanceTimersByTimeAsync(20_000);
  return Math.floor(((await shown) - started) / 100) / 10;
}

beforeEach(() => {
  vi.useFakeTimers();
  document.body.innerHTML = "<button></button><input disabled><select></select><p></p>";
  document.elementFromPoint = () => under;
  onTestFinished(followHand());
});

test("a reply waits for a pointer that has come to a control, but not for one that rests there", async () => {
  pointer("pointermove", "button", 10);
  expect(await wait()).toBe(1);
  pointer("pointermove", "button", 12);
  expect(await wait()).toBe(0);
});

test.each(["p", "input"])("it does not wait over %s, which takes no click", async (selector) => {
  pointer("pointermove", selector, 10);
  expect(await wait()).toBe(0);
});

test("what a click or a key asks for shows at once", async () => {
  for (const type of ["pointermove", "pointerdown", "pointerup"]) pointer(type, "button", 10);
  expect(await wait()).toBe(0);
  pointer("pointermove", "button", 20);
  window.dispatchEvent(new KeyboardEvent("keydown"));
  expect(await wait()).toBe(0);
  pointer("pointerdown", "select", 30);
  expect(await wait()).toBe(0);
});

test("a press whose release goes unheard does not stop the page for good", async () => {
  pointer("pointerdown", "button", 10);
  expect(await wait()).toBe(10);
  pointer("pointermove", "p", 10);
  expect(await wait()).toBe(0);
});

test("a first read waits for no pointer", async () => {
  pointer("pointermove", "button", 10);
  expect(await wait(false)).toBe(0);
});
