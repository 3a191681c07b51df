import { QueryClientProvider, useQuery } from "@tanstack/react-query";
import { act, cleanup, render } from "@testing-library/react";
import { afterEach, expect, test, vi } from "vitest";
import { queryClient } from "../api/hooks";
import { useArriving } from "./arrival";

/** Each read starts when the one before it has been drawn. */
function Reads({ lasting: [first, ...rest] }: { lasting: number[] }) {
  const queryFn = () => new Promise((reply) => setTimeout(reply, first, true));
  const { data } = useQuery({ queryKey: [rest.length], queryFn });
  return Boolean(data) && rest.length > 0 && <Reads lasting={rest} />;
}

const Screen = ({ lasting }: { lasting: number[] }) => (
  <main aria-busy={useArriving()}>
    <Reads lasting={lasting} />
  </main>
);

/** When it shows, to a tenth of a second. */
async function shownAfter(...lasting: number[]) {
  vi.useFakeTimers();
  const started = performance.now();
  render(
    <QueryClientProvider client={queryClient}>
      <Screen lasting={lasting} />
    </QueryClientProvider>,
  );
  while (document.querySelector("[aria-busy=true]")) await act(() => vi.advanceTimersByTimeAsync(5));
  return Math.floor((performance.now() - started) / 100) / 10;
}

afterEach(() => {
  cleanup();
  queryClient.clear();
});

test("a page shows when its reads have come, and those that they led to", async () => {
  expect(await shownAfter(100, 200, 100)).toBe(0.4);
});

test("a slow read does not keep it hidden", async () => {
  expect(await shownAfter(5_000)).toBe(0.8);
});
