// Where the window is: its page, and the filters and the open item in its address.

import { replaceEqualDeep } from "@tanstack/react-query";
import { type RouterHistory, useLocation, useRouter, useSearch } from "@tanstack/react-router";
import { useCallback, useEffect, useEffectEvent, useRef, useState } from "react";
import type { ItemQuery } from "../api/generated";

/** Also keeps clear of WebKit's limit on how often the address may change. */
const TYPING_PAUSE_MS = 200;

export type Page =
  | "queues"
  | "work"
  | "activity"
  | "processes"
  | "agents"
  | "monitor"
  | "alerts"
  | "review"
  | "people"
  | "audit"
  | "undone"
  | "settings";

export type Route =
  | { page: "queue"; id: number; filter?: ItemQuery; unread?: string; tab?: "chart" | "monitor" | "uploads" }
  | { page: Page };

export function routeAt(path: string): Route {
  const [, page, id] = path.split("/");
  return id ? { page: "queue", id: Number(id) } : { page: (page || "queues") as Page };
}

export const useRoute = () => routeAt(useLocation({ select: ({ pathname }) => pathname }));

/** Receives the destination, and calls `leave` if and when the page may be left. */
type Guard = (route: Route, leave: () => void) => void;

let guard: Guard | null = null;

/** Until the returned function is called, going anywhere is up to `ask`. */
export function guardLeaving(ask: Guard): () => void {
  guard = ask;
  return () => {
    guard = null;
  };
}

export function useNavigate(): (route: Route) => void {
  const router = useRouter();
  return useCallback(
    (route) => {
      const go = () => {
        const target =
          route.page === "queue"
            ? {
                to: `/queues/${route.id}`,
                search: { filter: route.filter, unread: route.unread, tab: route.tab },
              }
            : { to: `/${route.page}` };
        void router.navigate({ ...target, ignoreBlocker: true });
        document.querySelector("main")?.focus();
      };
      if (guard) guard(route, go);
      else go();
    },
    [router],
  );
}

/** Back and Forward do nothing while `blocked`, and ask the page's guard as a link does. */
export function useGuardedHistory(blocked: boolean) {
  const history: RouterHistory = useRouter().history;
  useEffect(
    () =>
      history.block({
        enableBeforeUnload: false,
        blockerFn: ({ currentLocation: from, nextLocation: to }) => {
          if (blocked) return true;
          if (!guard || from.pathname === to.pathname) return false;
          const steps = to.state.__TSR_index - from.state.__TSR_index;
          guard(routeAt(to.pathname), () => history.go(steps, { ignoreBlocker: true }));
          return true;
        },
      }),
    [history, blocked],
  );
}

/** Changes parts of the address at once. Each `step` is one that Back undoes. */
export function useChangeAddress() {
  const router = useRouter();
  return useCallback(
    (change: Record<string, unknown>, step = true) =>
      void router.navigate({
        to: ".",
        search: (before: object) => ({ ...before, ...change }),
        replace: !step,
        resetScroll: false,
        ignoreBlocker: true,
      }),
    [router],
  );
}

export const deepEqual = (one: unknown, other: unknown) => replaceEqualDeep(one, other) === one;

/** Like `useState`, but kept in the address, which omits `defaultValue`. */
export function useAddress<T>(name: string, defaultValue: T): [T, (value: T, step?: boolean) => void] {
  const change = useChangeAddress();
  const value = (useSearch({ strict: false }) as Record<string, T | undefined>)[name];
  return [
    value === undefined ? defaultValue : value,
    (value, step) => change({ [name]: deepEqual(value, defaultValue) ? undefined : value }, step),
  ];
}

/** Shows what is typed at once, and hands it to `commit` after a pause. A new `committed` replaces it. */
export function useDebouncedInput<T>(committed: T, commit: (value: T) => void): [T, (value: T) => void] {
  const key = JSON.stringify(committed);
  const [draft, setDraft] = useState<{ value: T } | null>(null);
  const sent = useRef<string>(null);
  const send = useEffectEvent((value: T) => {
    sent.current = JSON.stringify(value);
    commit(value);
  });
  useEffect(() => {
    if (!draft) return;
    const timer = setTimeout(() => send(draft.value), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [draft]);
  useEffect(() => {
    // Keys that were pressed while the last value was on its way are kept.
    const echo = key === sent.current;
    sent.current = null;
    setDraft((draft) => (echo && JSON.stringify(draft?.value) !== key ? draft : null));
  }, [key]);
  return [draft ? draft.value : committed, (value) => setDraft({ value })];
}

/** `useAddress` for what is typed: the value as typed, its setter, and the value once typing has paused. */
export function useDebouncedAddress<T>(name: string, defaultValue: T): [T, (value: T) => void, T] {
  const [committed, commit] = useAddress(name, defaultValue);
  return [...useDebouncedInput(committed, commit), committed];
}

/** Opens a transaction over the page. */
export function useViewItem(): (id: number) => void {
  const change = useChangeAddress();
  return useCallback((item) => change({ item }), [change]);
}

/** Runs when the window goes to another page. */
export function useOnLeave(action: () => void) {
  const router = useRouter();
  const run = useEffectEvent(action);
  useEffect(() => router.subscribe("onBeforeNavigate", ({ pathChanged }) => pathChanged && run()), [router]);
}
