import { notifications } from "@mantine/notifications";
import { keepPreviousData, QueryClient, skipToken, useQuery } from "@tanstack/react-query";
import { useCallback, useRef, useState } from "react";
import { asFailure, call, type Name, type Reply, type Request } from "./backend";
import type { Failure } from "./generated";

export const queryClient = new QueryClient({
  // The store says when it changes, and it is on this computer whether or not that is online.
  defaultOptions: { queries: { retry: false, refetchOnWindowFocus: false, networkMode: "always" } },
});

let refreshing: Promise<void> | null = null;
let refreshAgain = false;

/** Reads all that is on screen again. Slow reads are waited for, never piled up. */
export function refresh(): Promise<void> {
  refreshAgain = true;
  refreshing ??= (async () => {
    while (refreshAgain) {
      refreshAgain = false;
      await queryClient.invalidateQueries({ predicate: (query) => query.meta?.once !== true });
    }
    refreshing = null;
  })();
  return refreshing;
}

interface ReadOptions {
  /** For answers that do not depend on the store, or that cost too much to keep current. */
  once?: boolean;
  /** For answers that cost much, or that time alone changes: reads at this pace instead. */
  everySeconds?: number;
}

/** An operation's reply, kept current. A null request reads nothing. */
export function useRead<N extends Name>(
  name: N,
  request: Request<N> | null,
  { once, everySeconds }: ReadOptions = {},
) {
  return useQuery<Reply<N>, Failure>({
    queryKey: [name, request],
    queryFn: request === null ? skipToken : () => call(name, request),
    placeholderData: request === null ? undefined : keepPreviousData,
    meta: { once: once ?? everySeconds !== undefined },
    refetchInterval: everySeconds && everySeconds * 1_000,
    gcTime: 0,
  });
}

/** Runs one change at a time, so that a double click acts once. */
export function useAction() {
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState<Failure | null>(null);
  const running = useRef(false);
  const run = useCallback(async (action: () => Promise<unknown>): Promise<boolean> => {
    if (running.current) return false;
    running.current = true;
    setBusy(true);
    setFailure(null);
    try {
      await action();
      return true;
    } catch (thrown) {
      setFailure(asFailure(thrown));
      return false;
    } finally {
      running.current = false;
      setBusy(false);
      void refresh();
    }
  }, []);
  const errorAt = (field: string) => (failure?.field === field ? failure.message : undefined);
  return { run, busy, failure, errorAt, clear: () => setFailure(null) };
}

export type Action = ReturnType<typeof useAction>;

/** A failure found in the window, to show at a field as the back end's are. */
export function invalid(field: string, message: string): Failure {
  return { code: "invalid", field, message };
}

let lastTold = "";

/** Says that something worked, in place of the last such message. */
export function tell(message: string) {
  notifications.hide(lastTold);
  lastTold = notifications.show({
    message,
    color: "teal",
    withBorder: true,
    withCloseButton: false,
    style: { pointerEvents: "none" },
  });
}

/** For a change that has no form in which to show its failure. */
export async function attempt(action: () => Promise<unknown>) {
  try {
    await action();
  } catch (thrown) {
    notifications.show({
      title: "That did not work",
      message: asFailure(thrown).message,
      color: "red",
      autoClose: false,
    });
  }
  await refresh();
}
