import { notifications } from "@mantine/notifications";
import { keepPreviousData, QueryClient, skipToken, useQuery } from "@tanstack/react-query";
import { useCallback, useRef, useState } from "react";
import { asFailure, call, isDisconnected, type Name, type Reply, type Request, reaches } from "./backend";
import type { Failure } from "./generated";
import { whenFreeToMove } from "./stillness";

let costlyReplyAt = 0;

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      // The store says when it changes, and needs no internet.
      retry: false,
      refetchOnWindowFocus: false,
      networkMode: "always",
      // The one hook that wraps every read.
      persister: (read, context, query) =>
        Promise.resolve(read(context)).finally(() => {
          if (context.meta?.costly) costlyReplyAt = performance.now();
          const isAwaited = query.state.data === undefined && !context.meta?.hint;
          return isAwaited ? undefined : whenFreeToMove();
        }),
    },
  },
});

const COSTLY_PAUSE_MS = 1_000;

/**
 * Reads again those that are `costly` or the others. Slow reads are waited for, never piled up.
 * A caller waits for one round, and not for the later ones that busy robots ask for.
 */
function refresher(costly: boolean) {
  let last = Promise.resolve();
  let isQueued = false;
  const round = async () => {
    isQueued = false;
    const started = performance.now();
    await queryClient.invalidateQueries({
      predicate: ({ meta, state }) =>
        (meta?.once !== true || isDisconnected(state.error && asFailure(state.error))) &&
        Boolean(meta?.costly) === costly,
    });
    // They take a quarter of the time at most.
    const pause = Math.max(COSTLY_PAUSE_MS, 3 * (costlyReplyAt - started));
    if (costly) await new Promise((resume) => setTimeout(resume, pause));
  };
  return () => {
    if (!isQueued) last = last.then(round);
    isQueued = true;
    return last;
  };
}

const [refreshQuick, refreshCostly] = [refresher(false), refresher(true)];

/** Reads all that is on screen again. */
export function refresh(): Promise<void> {
  void refreshCostly();
  return refreshQuick();
}

interface ReadOptions {
  /** For answers that do not depend on the store, or that cost too much to keep current. */
  once?: boolean;
  /** For answers that cost much, or that time alone changes: polls at this interval instead. */
  everySeconds?: number;
  /** For answers that read every item: they follow the store with pauses, and hold no other read up. */
  costly?: boolean;
  /** For what a form says after a pause in typing. Nobody waits for it, so it gives way to a click. */
  hint?: boolean;
}

/** The whole page says that the connection or the session is gone, and reads again when they are back. */
function asTransient(failure: Failure): never {
  throw isDisconnected(failure)
    ? { ...failure, message: "It will appear when the connection is back.", passing: true }
    : failure;
}

/** An operation's reply, kept current. A null request reads nothing, and nor does one that a browser may not make. */
export function useRead<N extends Name>(
  name: N,
  request: Request<N> | null,
  { once, everySeconds, costly, hint }: ReadOptions = {},
) {
  return useQuery<Reply<N>, Failure>({
    queryKey: [name, request],
    queryFn: request === null || !reaches(name) ? skipToken : () => call(name, request).catch(asTransient),
    placeholderData: request === null ? undefined : keepPreviousData,
    meta: { once: once ?? everySeconds !== undefined, costly, hint },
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

/** A failure found in the page, to show at a field as the back end's are. */
export function invalid(field: string, message: string): Failure {
  return { code: "invalid", field, message };
}

let lastSuccessId = "";

/** Says that something worked, in place of the last such message. */
export function notifySuccess(message: string) {
  notifications.hide(lastSuccessId);
  lastSuccessId = notifications.show({
    message,
    color: "teal",
    withBorder: true,
    withCloseButton: false,
    style: { pointerEvents: "none" },
  });
}

export function notifyFailure(thrown: unknown) {
  const failure = asFailure(thrown);
  notifications.show({
    // What was sent over a connection that then broke may well have worked.
    title: "unreachable" in failure ? "No connection" : "That did not work",
    message: failure.message,
    color: "red",
    autoClose: false,
  });
}

/** For a change that has no form in which to show its failure. */
export async function attempt(action: () => Promise<unknown>) {
  try {
    await action();
  } catch (thrown) {
    notifyFailure(thrown);
  }
  await refresh();
}
