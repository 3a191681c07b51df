// What component tests share: the window's providers around a component, over a back end that the test plays.

import { MantineProvider } from "@mantine/core";
import { Notifications, notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import {
  createMemoryHistory,
  createRootRoute,
  createRoute,
  createRouter,
  RouterProvider,
} from "@tanstack/react-router";
import { mockIPC } from "@tauri-apps/api/mocks";
import { act, cleanup, render } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import type { ReactNode } from "react";
import { onTestFinished, vi } from "vitest";
import type { Name, Reply, Request } from "../api/backend";
import type { Field, FieldList, Item, Queue, Role } from "../api/generated";
import { queryClient } from "../api/hooks";
import { type Session, SessionContext } from "../base/session";
import { Dialogs } from "../components/dialogs";
import { Desk } from "../desk/desk";
import { FollowAddress } from "./Shell";
import { theme } from "./theme";

vi.stubGlobal("isTauri", true);
// jsdom lays nothing out, and so lacks what Mantine measures with.
const watcher = { addEventListener() {}, removeEventListener() {} };
vi.stubGlobal("matchMedia", (media: string) => ({ media, matches: false, ...watcher }));
vi.stubGlobal("scrollTo", () => {});
vi.stubGlobal(
  "ResizeObserver",
  class {
    observe() {}
    unobserve() {}
    disconnect() {}
  },
);
Element.prototype.scrollIntoView = () => {};
Object.defineProperty(document, "fonts", { value: watcher, configurable: true });

type Answer<N extends Name> = Partial<Reply<N>> | Promise<Partial<Reply<N>>>;

/** An operation refuses by throwing a `Failure`. Its request is as it was sent, with plain JSON for `Json`. */
export type Backend = { [N in Name]?: (request: Request<N>) => Answer<N> };

export async function show(
  ui: ReactNode,
  backend: Backend = {},
  { role = "admin", at = "/" }: { role?: Role; at?: string } = {},
) {
  const sent: { operation: Name; request: string }[] = [];
  const answer = async (operation: Name, request: string) => {
    sent.push({ operation, request });
    const reply = backend[operation];
    if (!reply) throw { code: "not_found", message: `The test does not answer ${operation}.` };
    return JSON.stringify((await reply(JSON.parse(request))) ?? {});
  };
  mockIPC(
    (command, payload) => {
      const { operation, request } = payload as (typeof sent)[number];
      return command === "call" ? answer(operation, request) : null;
    },
    { shouldMockEvents: true },
  );

  const root = createRootRoute({
    component: () => (
      <Desk>
        <Dialogs>
          <FollowAddress />
          {ui}
        </Dialogs>
      </Desk>
    ),
  });
  const router = createRouter({
    routeTree: root.addChildren([createRoute({ getParentRoute: () => root, path: "$" })]),
    history: createMemoryHistory({ initialEntries: [at] }),
  });
  const session = { name: "Ann", role, account: null, limited: false, folder: "", version: "" } as Session;
  onTestFinished(() => {
    cleanup();
    notifications.clean();
    queryClient.clear();
    localStorage.clear();
  });
  await router.load();
  await act(async () =>
    render(
      <MantineProvider theme={theme} env="test">
        <QueryClientProvider client={queryClient}>
          <Notifications />
          <SessionContext value={session}>
            <RouterProvider router={router} />
          </SessionContext>
        </QueryClientProvider>
      </MantineProvider>,
    ),
  );
  return {
    user: userEvent.setup(),
    history: router.history,
    address: () => decodeURIComponent(router.history.location.href),
    /** As they were sent, with every digit. */
    texts: (name: Name) => sent.filter(({ operation }) => operation === name).map(({ request }) => request),
    calls: <N extends Name>(name: N): Request<N>[] =>
      sent.filter(({ operation }) => operation === name).map(({ request }) => JSON.parse(request)),
  };
}

const nulls = (...names: string[]) => Object.fromEntries(names.map((name) => [name, null]));

export const aQueue = (changes: Partial<Queue> = {}) =>
  ({
    ...nulls("paused_reason", "trigger", "sla_state", "deleted", "sla_minutes", "next_queue", "lock_by"),
    ...nulls("amount_field", "currency_field"),
    ...nulls("specific_schema", "output_schema", "analytics_schema", "average_seconds"),
    id: 1,
    name: "Invoices",
    description: "",
    version: 1,
    mode: "fifo",
    urgent_first: true,
    paused: false,
    standard: false,
    max_retries: 0,
    routes: [],
    decisions: [],
    behind: [],
    ways_round: [],
    takes_adds: true,
    lease_seconds: 600,
    in_progress: 0,
    remaining: 0,
    successful: 0,
    app_exceptions: 0,
    biz_exceptions: 0,
    needs_attention: 0,
    ...changes,
  }) as Queue;

export const anItem = (changes: Partial<Item> = {}) =>
  ({
    ...nulls("deadline", "postpone", "started", "ended", "previous_id", "output", "analytics", "progress"),
    ...nulls("agent", "exception", "abandoned_reason", "reviewer", "upload_id", "lock_key", "process"),
    id: 1,
    key: "key",
    version: 1,
    queue: "Invoices",
    reference: "A",
    status: "new",
    priority: "normal",
    revision: "none",
    retry_number: 0,
    created: "2026-01-05T09:00:00Z",
    data: { $json: "{}" },
    source: { description: "Added by hand" },
    ...changes,
  }) as Item;

export const aField = (name: string, kind: Field["kind"], title: string | null = null): Field => ({
  ...{ name, kind, title, description: null, required: false, options: [], blank: null },
});

/** All of them are declared. */
export const aFieldList = (fields: Field[], changes: Partial<FieldList> = {}): FieldList => ({
  ...{
    fields,
    declared: fields.length,
    used: ["reference"],
    inherited: false,
    inherited_from: [],
    compared: [],
  },
  ...{ amount: null, currency: null, decimals: {} },
  ...changes,
});
