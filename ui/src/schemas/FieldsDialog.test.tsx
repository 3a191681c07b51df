import { act, fireEvent, screen, waitFor } from "@testing-library/react";
import { expect, onTestFinished, test } from "vitest";
import type { Question } from "../api/generated";
import { followHand } from "../api/stillness";
import { aField, aFieldList, aQueue, type Backend, show } from "../app/testing";
import { FieldsDialog } from "./FieldsDialog";

const SCHEMA = { $json: "{}" };
const AMOUNT = aField("Amount", "number");
const QUESTION: Question = {
  ...{
    topic: "decimal_mark",
    column: null,
    message: "What is 12.500?",
    sheets: [],
    lines: [],
    orders: [],
    columns: [],
    role: null,
  },
};

test("saving a later queue's amount gives it no fields of its own", async () => {
  const { user, calls } = await show(<FieldsDialog queue={aQueue()} />, {
    field_list: () => aFieldList([AMOUNT], { inherited: true, inherited_from: ["Intake"] }),
    queue_list: () => ({ queues: [aQueue()] }),
    queue_update: () => aQueue(),
  });
  await screen.findByText(/come with the cases from Intake/);
  await user.selectOptions(screen.getByLabelText("Amount"), "Amount");
  await user.click(screen.getByText("Save"));
  await waitFor(() => expect(calls("queue_update")).toHaveLength(1));
  expect(calls("queue_update")[0]?.changes).toEqual({ amount_field: "Amount", currency_field: null });
});

test("an editor makes fields, answers the question, and converts the stored text", async () => {
  let list = aFieldList([aField("Amount", "text")], { declared: 0 });
  let left = 1;
  const backend: Backend = {
    field_list: () => list,
    queue_list: () => ({ queues: [aQueue()] }),
    fields_make: () => {
      list = aFieldList([AMOUNT]);
      return aQueue({ specific_schema: SCHEMA });
    },
    fields_convert: ({ decimal_mark, dry_run }) => {
      const changed = decimal_mark ? left : 0;
      if (!dry_run) left = 0;
      return {
        ...{ changed, skipped_count: 1, question: decimal_mark ? null : QUESTION },
        skipped: [{ id: 7, reference: null, code: "invalid", reason: "It is no number." }],
        examples: changed ? [{ id: 1, reference: "A", before: "12.500", after: { $json: "12500" } }] : [],
      };
    },
  };
  const { user, calls, address } = await show(<FieldsDialog queue={aQueue()} />, backend, { role: "editor" });
  await user.selectOptions(await screen.findByLabelText("Type of Amount"), "Number");
  expect(screen.queryByLabelText("Currency")).toBeNull();
  await user.click(screen.getByText("Save"));
  await user.click(await screen.findByText("Comma (1.234,50)"));
  expect(calls("fields_make")).toMatchObject([{ fields: [{ name: "Amount", kind: "number" }] }]);
  await screen.findByText("12,500.00");
  expect(calls("fields_convert").every(({ dry_run }) => dry_run)).toBe(true);

  await user.click(screen.getByText("Convert 1 value"));
  await screen.findByText("Converted 1 value.");
  expect(calls("fields_convert").filter(({ dry_run }) => !dry_run)).toMatchObject([
    { decimal_mark: "comma" },
  ]);
  await user.click(await screen.findByText("item 7"));
  expect(address()).toContain("item=7");
});

test("an editor cannot change fields, but can convert to them", async () => {
  const queue = aQueue({ specific_schema: SCHEMA });
  await show(<FieldsDialog queue={queue} />, { field_list: () => aFieldList([AMOUNT]) }, { role: "editor" });
  await screen.findByText("Convert stored text…");
  expect(screen.queryByText("Save")).toBeNull();
});

test("a cancelled conversion does not claim that nothing was changed", async () => {
  let changed = 900;
  const { user } = await show(<FieldsDialog queue={aQueue({ specific_schema: SCHEMA })} />, {
    field_list: () => aFieldList([AMOUNT]),
    queue_list: () => ({ queues: [aQueue()] }),
    fields_convert: ({ dry_run }) => {
      if (dry_run) return { changed, skipped_count: 0, skipped: [], examples: [], question: null };
      changed = 400;
      throw { code: "cancelled", message: "Cancelled. Nothing was changed." };
    },
  });
  await user.click(await screen.findByText("Convert stored text…"));
  await user.click(await screen.findByText("Convert 900 values"));
  await screen.findByText("Convert 400 values");
  screen.getByText(/stay converted/);
  expect(screen.queryByText(/Nothing was changed/)).toBeNull();
});

test("the word on waiting items does not push Save from under a press", async () => {
  onTestFinished(followHand());
  document.elementFromPoint = () => null;
  const { user, calls } = await show(<FieldsDialog queue={aQueue()} />, {
    field_list: () => aFieldList([AMOUNT], { declared: 0 }),
    schema_build: () => ({ schema: SCHEMA, fields: [AMOUNT] }),
    schema_fit: () => {
      if (calls("schema_fit").length === 1) fireEvent.pointerDown(screen.getByText("Save"));
      return { waiting: 4, not_fitting: 3, example: "offen" };
    },
  });
  await waitFor(() => expect(calls("schema_fit")).toHaveLength(1));
  await act(() => new Promise((resume) => setTimeout(resume, 200)));
  expect(screen.queryByText(/would not fit/)).toBeNull();
  await user.keyboard("{Shift}");
  await screen.findByText(/3 of 4 waiting items would not fit/);
});
