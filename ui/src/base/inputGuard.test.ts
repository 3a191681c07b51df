import { notifications } from "@mantine/notifications";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { installInputGuard } from "./inputGuard";

let pressed: string[];
let told: () => number;

/** Puts a new button under the pointer, as a refresh does. */
async function appears(name: string) {
  const button = Object.assign(document.createElement("button"), { textContent: name });
  button.onclick = () => pressed.push(name);
  document.body.replaceChildren(button);
  await Promise.resolve();
}

function mouse(...types: string[]) {
  for (const type of types)
    document
      .querySelector("button")
      ?.dispatchEvent(new MouseEvent(type, { bubbles: true, cancelable: true, detail: 1 }));
}

function clickAfter(milliseconds: number) {
  vi.advanceTimersByTime(milliseconds);
  mouse("mousedown", "mouseup", "click");
}

beforeEach(async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  const show = vi.spyOn(notifications, "show").mockReturnValue("").mockClear();
  [pressed, told] = [[], () => show.mock.calls.length];
  document.elementFromPoint = () => document.querySelector("button");
  onTestFinished(installInputGuard());
  await appears("First");
  clickAfter(1_000);
});

test("the second half of a double click is dropped in silence", async () => {
  await appears("Second");
  clickAfter(150);
  expect([pressed, told()]).toEqual([["First"], 0]);
});

test("a click of its own that comes too soon is refused aloud, and works when repeated", async () => {
  await appears("Second");
  clickAfter(400);
  expect([pressed, told()]).toEqual([["First"], 1]);
  clickAfter(600);
  expect(pressed).toEqual(["First", "Second"]);
});

test("what the wheel brings under the pointer takes a click at once, though a refresh saw it first", async () => {
  vi.advanceTimersByTime(1_000);
  mouse("wheel");
  await appears("Second");
  mouse("scroll");
  clickAfter(200);
  expect(pressed).toEqual(["First", "Second"]);
});
