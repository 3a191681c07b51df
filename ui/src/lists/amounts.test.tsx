import { screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";
import type { Row } from "../api/generated";
import { aField, aFieldList, anItem, aQueue, type Backend, show } from "../app/testing";
import { Leading } from "../data/Leading";
import { Values } from "../data/Values";
import { Transactions } from "./Transactions";

/** A later queue: all of this is another's. */
const INHERITED = aFieldList([aField("Amount", "number", "Gross")], {
  ...{ inherited: true, amount: "Amount", decimals: { Amount: 2 } },
});
const CELLS: [string, boolean][] = [
  ["262.5", true],
  ["-48000", true],
  ["12.500", false],
];
const ROWS = CELLS.map(
  ([cell, isNumber], id): Row => ({
    ...anItem({ id }),
    cells: [cell],
    is_number: [isNumber],
    leading: [],
    leading_is_number: [],
  }),
);
const OVER = `/?filter=${JSON.stringify({ where: [{ field: "Amount", op: "more", value: { $json: "5" } }] })}`;

function showList(at?: string, role?: "viewer") {
  const backend: Backend = {
    field_list: () => INHERITED,
    row_list: ({ filter }) => ({ rows: ROWS, total: 3, unread: filter.where ? 2 : 0, next_cursor: null }),
    item_totals: () => ({ totals: [{ by: null, items: 3, sum: "-47737.5", unread: 1 }] }),
    view_list: () => ({ views: [] }),
    view_save: () => ({ id: 1, name: "Mine" }),
    queue_list: () => ({ queues: [aQueue()] }),
  };
  return show(<Transactions queue={aQueue()} />, backend, { at, role });
}

const texts = (selector: string) => [...document.querySelectorAll(selector)].map((it) => it.textContent);

test("inherited amounts are grouped and summed, and text is shown as it is stored", async () => {
  await showList();
  await waitFor(() => expect(texts("[data-sum]")).toEqual(["-47,737.50"]));
  expect(texts("td[data-column=Gross][data-numeric]")).toEqual(["262.50", "-48,000.00", "12.500"]);
  expect(texts(".unread")).toEqual(["12.500"]);
});

test("a sum opens the items that it left out, among those that it covers", async () => {
  const { user, calls } = await showList();
  await user.click(await screen.findByText("Show it"));
  await screen.findByText(/that the sum of Gross could not read/);
  const { where, status } = calls("row_list").at(-1)?.filter ?? {};
  expect(where).toEqual([{ field: "Amount", op: "not_a_number" }]);
  expect(status).toEqual(["new", "in_progress", "successful", "failed", "abandoned"]);
  screen.getByText("Convert…");
  await user.click(screen.getByText("Back to the list"));
  await waitFor(() => expect(calls("row_list").at(-1)?.filter.where).toBeUndefined());
});

test("what a filter could not read is opened, and is saved in no view", async () => {
  const { user, calls, address } = await showList(OVER, "viewer");
  await user.click(await screen.findByText("Show them"));
  await waitFor(() => expect(calls("row_list").at(-1)?.filter.unread).toBe(true));
  expect(screen.queryByText("Convert…")).toBeNull();

  await user.click(screen.getByLabelText("Views: All items"));
  await user.click(await screen.findByText("Save as a new view…"));
  await user.type(await screen.findByLabelText(/Name/), "Mine{Enter}");
  await waitFor(() => expect(calls("view_save")).toHaveLength(1));
  expect(calls("view_save")[0]?.filter.unread).toBeUndefined();
  await waitFor(() => expect(address()).not.toContain("unread"));
});

test("removing the condition leaves its unread items", async () => {
  const { user, calls, address } = await showList(`${OVER}&unread=true`);
  await user.click(await screen.findByLabelText(/^Remove: Gross/));
  await waitFor(() => expect(address()).not.toContain("unread"));
  expect(calls("row_list").at(-1)?.filter.unread).toBeUndefined();
});

test("an item's values have inherited labels, and only real numbers of amounts are grouped", async () => {
  const values = (json: string) => <Values json={{ $json: json }} queue="Invoices" empty="" />;
  const leading = (isNumber: boolean) => (
    <p>
      <Leading
        row={{ queue: "Invoices", leading: [["Amount", "1200.500"]], leading_is_number: [isNumber] }}
      />
    </p>
  );
  const { user } = await show(
    <>
      {values('{"Order":4500012,"amount":1200.5}')}
      {values('{"Amount":"12.500"}')}
      {leading(true)}
      {leading(false)}
    </>,
    { field_list: () => INHERITED },
  );
  await waitFor(() => expect(texts("dd")).toEqual(["4500012", "1,200.50", "12.500"]));
  expect(texts("dt").at(-1)).toBe("Gross");
  expect(texts("p")).toEqual(["Gross: 1,200.500", "Gross: 1200.500"]);
  await user.click(screen.getByLabelText("Copy amount"));
  expect(await navigator.clipboard.readText()).toBe("1200.5");
});

test("semicolons bring a decimal comma, which can be changed", async () => {
  const { user } = await showList();
  await screen.findByText("262.50");
  await user.click(screen.getByLabelText("Export"));
  await user.selectOptions(await screen.findByLabelText("Format"), "CSV");
  const mark = screen.getByLabelText<HTMLSelectElement>("Decimal mark");
  expect(mark.value).toBe("point");
  await user.selectOptions(screen.getByLabelText("Separator"), "Semicolon");
  expect(mark.value).toBe("comma");
  await user.selectOptions(mark, "point");
  expect(screen.getByLabelText<HTMLSelectElement>("Separator").value).toBe("semicolon");
});
