import { fireEvent, screen, waitFor } from "@testing-library/react";
import { expect, onTestFinished, test, vi } from "vitest";
import type { Field, Misfit } from "../api/generated";
import { aFieldList, anItem, aQueue, show } from "../app/testing";
import { ItemForm } from "./ItemForm";

const PLAIN = { title: null, description: null, kind: "text", required: false, options: [], blank: null };

const HARMLESS = { needs_reason: [], goes_to: null, needs_approval: false, refusal: null };

const READINGS: Record<string, string[]> = { "4200,50": ["4200.50"], "52.000": ["52.000", "52000"] };

function editing(data: string, fields: Partial<Field>[], misfits: Misfit[] = []) {
  const item = anItem({ data: { $json: data } });
  return show(<ItemForm queue={aQueue({ specific_schema: { $json: "{}" } })} from={item} purpose="edit" />, {
    schema_fields: () => ({ fields: fields.map((field) => ({ ...PLAIN, ...field }) as Field) }),
    schema_check: () => ({ misfits }),
    item_edit_preview: () => HARMLESS,
    number_read: ({ texts }) => ({ readings: texts.map((text) => READINGS[text] ?? []) }),
    item_edit: () => item,
  });
}

const save = () => screen.getByRole("button", { name: "Save" });

test("a pick-list and a yes or no keep their types, and untouched values their digits", async () => {
  const { user, texts } = await editing('{"id":9007199254740993,"Amount":100.50}', [
    { name: "vat", title: "VAT rate", kind: "number", options: [{ $json: "7" }, { $json: "19" }] },
    { name: "Paid", kind: "boolean" },
    { name: "Unused" },
  ]);
  await user.selectOptions(await screen.findByLabelText("VAT rate"), "19");
  await user.selectOptions(screen.getByLabelText("Paid"), "No");
  await user.click(save());
  await screen.findByText("Saved A.");
  expect(texts("item_edit")[0]).toContain('{"id":9007199254740993,"Amount":100.50,"vat":19,"Paid":false}');
});

test("each fault is told at its box, by its label, and nothing is sent", async () => {
  const { user, calls } = await editing(
    "{}",
    [
      { name: "po", title: "Order" },
      { name: "iban", title: "Account", required: true },
    ],
    [{ field: "po", message: 'Order must be 6 digits, not "12"' }],
  );
  await user.type(await screen.findByLabelText("Order"), "12");
  await user.type(screen.getByLabelText(/Account/), " ");
  await user.click(save());
  await screen.findByRole("textbox", { name: "Order", description: 'Order must be 6 digits, not "12".' });
  screen.getByRole("textbox", { name: "Account", description: "Account is required." });
  expect(calls("item_edit")).toEqual([]);
});

test("an added field cannot take the place of one that is there", async () => {
  const { user, calls } = await editing('{"Amount":1}', []);
  await screen.findByLabelText("Amount");
  await user.click(screen.getByRole("button", { name: "Add field" }));
  await user.type(screen.getByLabelText("Field name"), "Amount");
  await user.click(save());
  await screen.findByText("Another field has this name.");
  expect(calls("item_edit")).toEqual([]);
});

test("retyped text becomes a number, and what was not touched is not blamed", async () => {
  const data = '{"Amount":"4.200,5 EUR","Old":"n/a","Name":""}';
  const { user, texts } = await editing(data, [
    { name: "Amount", kind: "number" },
    { name: "Old", kind: "number" },
    { name: "Name", required: true },
    { name: "Later", required: true },
    { name: "Nullable", required: true, blank: { $json: "null" } },
  ]);
  await user.clear(await screen.findByLabelText("Amount"));
  await user.keyboard("4200,50{Enter}");
  await screen.findByText("Saved A.");
  expect(texts("item_edit")[0]).toContain('{"Amount":4200.50,"Old":"n/a","Name":""}');
  expect(texts("schema_check")[0]).toContain(`"before":${data}`);
});

test("nothing is sent until one of two readings is chosen", async () => {
  const { user, texts } = await editing("{}", [{ name: "Amount", kind: "number" }]);
  await user.type(await screen.findByLabelText("Amount"), "52.000{Enter}");
  await screen.findByText("This can be read in two ways. Choose one.");
  expect(texts("item_edit")).toEqual([]);
  await user.click(await screen.findByRole("radio", { name: "52000 (52 thousand)" }));
  await user.click(save());
  await screen.findByText("Saved A.");
  expect(texts("item_edit")[0]).toContain('{"Amount":52000}');
});

test("the smaller reading is stored as it was offered, without the zeros of thousands", async () => {
  const { user, texts } = await editing("{}", [{ name: "Qty", kind: "integer" }]);
  await user.type(await screen.findByLabelText("Qty"), "52.000");
  await user.click(await screen.findByRole("radio", { name: "52 (just 52)" }));
  await user.click(save());
  await screen.findByText("Saved A.");
  expect(texts("item_edit")[0]).toContain('{"Qty":52}');
});

test("neither a quick Save nor a second one outruns the notice that the case needs approval again", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const item = anItem({ data: { $json: '{"IBAN":"DE11"}' } });
  const { user, calls } = await show(<ItemForm queue={aQueue()} from={item} purpose="edit" />, {
    item_edit_preview: () => ({ ...HARMLESS, goes_to: "Approval", needs_approval: true }),
    item_edit: () => ({ ...item, id: 2, queue: "Approval" }),
  });
  await user.type(await screen.findByLabelText("IBAN"), "9");
  fireEvent.submit(screen.getByLabelText("IBAN"));
  await screen.findByText("This case will need approval");
  const send = screen.getByRole("button", { name: "Save and send to Approval" });
  await user.click(send);
  await screen.findByText(/Nothing is saved yet/);
  expect(calls("item_edit")).toEqual([]);
  vi.advanceTimersByTime(1_000);
  await user.click(send);
  await screen.findByText("Saved A. It now waits for approval in Approval.");
});

function withoutFields(data: string) {
  const item = anItem({ data: { $json: data } });
  const compared = ["Amount", "Net"].map((name) => ({ name, kind: "number" as const, stays_text: false }));
  return show(<ItemForm queue={aQueue()} from={item} purpose="edit" />, {
    field_list: () => aFieldList([], { compared }),
    item_edit_preview: () => HARMLESS,
    number_read: ({ texts }) => ({ readings: texts.map((text) => READINGS[text] ?? []) }),
    item_edit: () => item,
  });
}

test("without fields, the amount and what a threshold tests are typed as numbers", async () => {
  const { user, texts } = await withoutFields('{"Amount":"","Net":"","Code":""}');
  await waitFor(() => expect(screen.getByLabelText("Amount").inputMode).toBe("decimal"));
  for (const name of ["Amount", "Net", "Code"]) await user.type(screen.getByLabelText(name), "4200,50");
  await user.click(save());
  await screen.findByText("Saved A.");
  expect(texts("item_edit")[0]).toContain('{"Amount":4200.50,"Net":4200.50,"Code":"4200,50"}');
});

test("an added field's type follows its name, until one is chosen", async () => {
  const { user } = await withoutFields("{}");
  await user.click(await screen.findByRole("button", { name: "Add field" }));
  const [name, type] = [
    screen.getByLabelText("Field name"),
    screen.getByLabelText<HTMLSelectElement>("Type"),
  ];
  await user.type(name, "net");
  expect(type.value).toBe("number");
  await user.type(name, "s");
  expect(type.value).toBe("text");
  await user.selectOptions(type, "Yes or no");
  await user.type(name, "{Backspace}");
  expect(type.value).toBe("boolean");
});

test("a correction of an approved amount goes on in Edit, which needs a reason and names no hidden queue", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const [item, queue] = [anItem({ data: { $json: '{"Amount":"1"}' } }), "(another queue, no. 3)"];
  const sent = { decision: "Approve", reason: null, actor: "Bo", at: "2026-01-05T09:00:00Z" };
  const { user } = await show(<ItemForm queue={aQueue()} from={item} purpose="correct" />, {
    item_controls: () => ({ is_control: false, protected_fields: [], guarded_fields: ["Amount"], sent }),
    item_edit_preview: () => ({
      ...HARMLESS,
      needs_reason: ["Amount"],
      goes_to: queue,
      needs_approval: true,
    }),
    item_edit: () => ({ ...item, queue }),
  });
  await user.type(await screen.findByLabelText("Amount"), "9");
  await user.click(await screen.findByText("Edit instead"));
  const reason = screen.getByLabelText(/Reason for the change/);
  expect(document.activeElement).toBe(reason);
  screen.getByText("Guarded: a change needs a reason.");
  screen.getByText("This case will need approval again");
  vi.advanceTimersByTime(1_000);
  await user.click(screen.getByText("Save and send for approval"));
  await screen.findByText("Give a reason.");
  await user.type(reason, "typo");
  await user.click(screen.getByText("Save and send for approval"));
  await screen.findByText("Saved A. It now waits for approval.");
});
