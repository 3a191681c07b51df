import { act, screen, waitFor } from "@testing-library/react";
import { expect, onTestFinished, test, vi } from "vitest";
import type { Field, Queue } from "../api/generated";
import { refresh } from "../api/hooks";
import { PersistentWorkPage } from "../app/Shell";
import { anItem, aQueue, type Backend, show } from "../app/testing";

const field = (name: string, more: Partial<Field> = {}): Field => ({
  name,
  title: null,
  description: null,
  kind: "text",
  required: false,
  options: [],
  blank: null,
  ...more,
});

const box = (label: string) => screen.findByLabelText<HTMLInputElement>(new RegExp(`^${label}`));

/** Stops the clock by which the window judges whether an item has been seen, and returns a function that advances it. */
function stopClock() {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  return (milliseconds: number) => vi.advanceTimersByTime(milliseconds);
}

/** The Work page with item A taken. Changing `store` and refreshing plays somebody else's write. */
async function atWork(settings: Partial<Queue> = {}, backend: Backend = {}) {
  const store = {
    queue: aQueue({ remaining: 2, standard_reasons: [], ...settings }),
    item: anItem({ status: "in_progress" }),
    draft: null as string | null,
  };
  const shown = await show(
    <PersistentWorkPage shown />,
    {
      queue_list: () => ({ queues: [store.queue] }),
      held_list: () => ({
        held: store.draft ? [{ item: store.item, lease: "L", draft: store.draft, lost_queue: null }] : [],
      }),
      claim: () => ({ item: store.item, lease: "L" }),
      item_get: () => store.item,
      item_controls: () => ({ protected_fields: [], guarded_fields: [], changes: [] }),
      item_history: () => ({ attachments: [] }),
      schema_check: () => ({ misfits: [] }),
      complete: () => store.item,
      fail: () => store.item,
      heartbeat: () => ({}),
      draft_save: ({ draft }) => {
        store.draft = draft ?? null;
        return {};
      },
      ...backend,
    },
    { at: "/work" },
  );
  await shown.user.click(await screen.findByRole("button", { name: "Take next item: Invoices" }));
  await screen.findByRole("heading", { name: "A" });
  return { ...shown, store };
}

test("an open item follows its queue's name, and beats as often as its new lease needs", async () => {
  const { store, calls } = await atWork();
  store.queue = { ...store.queue, name: "Bills", lease_seconds: 0.3 };
  await act(refresh);
  await screen.findByText(/From Bills/);
  await waitFor(() => expect(calls("heartbeat").length).toBeGreaterThan(3));
});

test("keys choose the ending and finish, but not before the item can have been seen", async () => {
  const pass = stopClock();
  const { user, calls } = await atWork();
  await user.keyboard("{Control>}{Enter}{/Control}");
  await screen.findByText(/only just appeared/);
  pass(1_000);
  await user.keyboard("{Control>}3{/Control}Ledger down{Control>}{Enter}{/Control}");
  await screen.findByText(/ended in an application exception/);
  expect(calls("complete")).toEqual([]);
  expect(calls("fail")).toEqual([
    { lease: "L", exception: "application", reason: "Ledger down", details: null },
  ]);
});

test("what was typed follows a changed schema, and a misfit stops the item from ending", async () => {
  const schemas = {
    '{"v":1}': [field("no")],
    '{"v":2}': [field("no", { title: "Posting", kind: "integer" })],
  };
  const { user, store, calls, texts } = await atWork(
    { output_schema: { $json: '{"v":1}' } },
    {
      schema_fields: ({ schema }) => ({ fields: schemas[JSON.stringify(schema) as keyof typeof schemas] }),
      number_read: ({ texts }) => ({ readings: texts.map((text) => (text.endsWith("x") ? [] : [text])) }),
    },
  );
  await user.type(await box("no"), "9007199254740993x");
  store.queue = { ...store.queue, output_schema: { $json: '{"v":2}' } };
  await act(refresh);
  expect((await box("Posting")).value).toBe("9007199254740993x");
  await user.click(screen.getByRole("button", { name: "Finish" }));
  await screen.findByText(/Write a number/);
  expect(calls("complete")).toEqual([]);
  await user.type(await box("Posting"), "{Backspace}{Enter}");
  await screen.findByText("A is done.");
  expect(texts("complete")[0]).toContain('"output":{"no":9007199254740993}');
});

test("a file never replaces another of its name", async () => {
  const kept = { id: 1, item_id: 1, name: "scan.pdf", bytes: 1, actor: "robot", at: "2026-01-05T09:00:00Z" };
  const { user, calls } = await atWork(
    {},
    { item_history: () => ({ attachments: [kept] }), attach: () => kept },
  );
  const chosen = [new File(["one"], "scan.pdf"), new File([], "scan.pdf")];
  await user.upload(document.querySelector("[type=file]") as HTMLElement, chosen);
  await waitFor(() =>
    expect(calls("attach")).toEqual([
      { lease: "L", name: "scan (2).pdf", content: btoa("one") },
      { lease: "L", name: "scan (3).pdf", content: "" },
    ]),
  );
});

test("the holder of an item that is taken back is told, and keeps what was typed", async () => {
  const { user, store } = await atWork();
  await user.keyboard("{Control>}2{/Control}half typed");
  store.item = { ...store.item, version: 3, status: "retried", abandoned_reason: "Taken back by Bo." };
  await act(refresh);
  await screen.findByText(/Taken back by Bo. It is now Retried./);
  expect((await box("Reason")).value).toBe("half typed");
});

test("a holder who loses the queue is told so, and carries on when it is given back", async () => {
  let isBarred = false;
  const refusing = (code: string) => () => {
    if (isBarred) throw { code, message: "Unknown." };
    return anItem({ status: "in_progress" });
  };
  const { user, calls } = await atWork(
    { lease_seconds: 0.3 },
    { item_get: refusing("not_found"), heartbeat: refusing("lease_lost") },
  );
  await user.keyboard("{Control>}2{/Control}half typed");
  isBarred = true;
  await screen.findByText("This item is no longer yours");
  await act(refresh);
  await screen.findByText(/Your rights have changed/);

  isBarred = false;
  const beats = calls("heartbeat").length;
  await act(refresh);
  await waitFor(() => expect(calls("heartbeat").length).toBeGreaterThan(beats));
  expect(screen.queryByText("This item is no longer yours")).toBeNull();
  expect((await box("Reason")).value).toBe("half typed");
});

test("a lost connection is not reported again by each read of an open item", async () => {
  const cutOff = () => Promise.reject({ code: "storage", message: "No answer.", unreachable: true });
  const { calls } = await atWork({}, { item_controls: cutOff });
  await act(refresh);
  await waitFor(() => expect(calls("item_controls").length).toBeGreaterThan(1));
  expect(screen.queryByRole("alert")).toBeNull();
});

test("a page that has missed a newer draft neither overwrites it nor finishes without it", async () => {
  const { user, store, calls } = await atWork();
  await user.keyboard("{Control>}2{/Control}here");
  await waitFor(() => expect(store.draft).toContain('"here"'));
  const typeElsewhere = (reason: string) => {
    store.draft = JSON.stringify({ ...JSON.parse(store.draft ?? ""), words: { business: { reason } } });
  };
  typeElsewhere("there");
  await user.keyboard("!");
  await screen.findByDisplayValue("there");
  expect(store.draft).toContain('"there"');

  typeElsewhere("there again");
  await user.click(screen.getByRole("button", { name: "Finish" }));
  await screen.findByText(/Nothing was sent/);
  await screen.findByDisplayValue("there again");
  expect(calls("fail")).toEqual([]);
});

test("the one reason in an earlier version's draft is kept, and goes out with no decision", async () => {
  const draft = JSON.stringify({ format: 1, ending: "successful", reason: "Looks forged", details: "" });
  const item = anItem({ status: "in_progress" });
  const queue = aQueue({
    standard_reasons: [],
    decisions: [{ name: "Approve", to: null, needs_reason: false, routed: false }],
  });
  const { user } = await show(
    <PersistentWorkPage shown />,
    { held_list: () => ({ held: [{ item, lease: "L", draft, lost_queue: null }] }), queue_get: () => queue },
    { at: "/work" },
  );
  expect((await box("Reason")).value).toBe("");
  await user.click(screen.getByRole("radio", { name: "Business exception" }));
  expect((await box("Reason")).value).toBe("Looks forged");
});

test("a standard reason is picked, not typed", async () => {
  const { user, calls } = await atWork({ standard_reasons: ["Duplicate", "No order"] });
  await user.click(screen.getByRole("radio", { name: "Business exception" }));
  await user.selectOptions(await box("Standard reason"), "No order");
  await user.click(screen.getByRole("button", { name: "Finish" }));
  await screen.findByText("A waits for review.");
  expect(calls("fail")).toMatchObject([{ exception: "business", reason: "No order" }]);
});

test("an item of a lost queue opens after a reload, and is put away only if it cannot be handed back", async () => {
  const held = { item: anItem({ status: "in_progress" }), lease: "L", draft: null, lost_queue: aQueue() };
  const { user, calls } = await show(
    <PersistentWorkPage shown />,
    { held_list: () => ({ held: [held] }), draft_save: () => ({}) },
    { at: "/work" },
  );
  await screen.findByText(/still finish it here/);
  expect(screen.queryByRole("button", { name: /History|Put it away/ })).toBeNull();
  await user.click(screen.getByRole("button", { name: "Hand back" }));
  await screen.findByRole("button", { name: "Put it away" });
  expect(calls("hand_back")).toEqual([{ lease: "L" }]);
});
