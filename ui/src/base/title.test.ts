import { renderHook } from "@testing-library/react";
import { expect, test } from "vitest";
import { useTitle } from "./title";

test("a page that goes late leaves the next one's title alone", () => {
  const [last, next] = ["Queues", "My work"].map((title) => renderHook(() => useTitle("page", title)));
  last?.unmount();
  expect(document.title).toBe("My work · Worktray");
  next?.unmount();
  expect(document.title).toBe("Worktray");
});
