import { act, screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";
import type { Row, SavedView } from "../api/generated";
import { refresh } from "../api/hooks";
import { aField, aFieldList, anItem, aQueue, type Backend, show } from "../app/testing";
import { Transactions } from "./Transactions";

const aRow = (id: number, ...cells: string[]): Row => ({
  ...anItem({ id, reference: `R${id}` }),
  ...{ cells, is_number: cells.map(() => true), leading: [], leading_is_number: [] },
});

function showList(
  row_list: Backend["row_list"],
  field = aField("Amount", "number"),
  at?: string,
  more?: Backend,
) {
  const backend: Backend = {
    row_list,
    field_list: () => aFieldList([field]),
    view_list: () => ({ views: [] }),
    item_totals: () => ({ totals: [], mixes_currencies: false }),
    ...more,
  };
  return show(<Transactions queue={aQueue()} />, backend, { at });
}

const whole = (rows: Row[]) => ({ rows, total: rows.length, next_cursor: null });
const column = (title: string) =>
  [...document.querySelectorAll(`td[data-column='${title}']`)].map((cell) => cell.textContent);
const ticked = () =>
  [...document.querySelectorAll("[data-selected] [data-column=Reference]")].map((cell) => cell.textContent);

test("a tick lasts through a refresh, leaves with its row, and does not return with it", async () => {
  let rows = [aRow(1), aRow(2)];
  const { user } = await showList(() => whole(rows));
  await user.click(await screen.findByLabelText("Select R1"));
  await user.click(screen.getByLabelText("Select R2"));
  for (const [ids, left] of [
    [
      [3, 1, 2],
      ["R1", "R2"],
    ],
    [[3, 2], ["R2"]],
    [[3, 1, 2], ["R2"]],
  ] as const) {
    rows = ids.map((id) => aRow(id));
    await act(refresh);
    await waitFor(() => expect(column("Reference")).toEqual(ids.map((id) => `R${id}`)));
    expect(ticked()).toEqual(left);
  }
});

test("another order drops the ticks, and starts again from the first page", async () => {
  const { user, calls } = await showList(() => ({ ...whole([aRow(1)]), total: 60 }), undefined, "/?page=2");
  await user.click(await screen.findByLabelText("Select the displayed rows"));
  expect(ticked()).toEqual(["R1"]);
  await user.click(screen.getByRole("button", { name: "Amount" }));
  await waitFor(() =>
    expect(calls("row_list").at(-1)?.filter).toMatchObject({ sort_field: "Amount", offset: 0 }),
  );
  expect(ticked()).toEqual([]);
});

test("short replies are joined into a whole page, so that the next one skips no row", async () => {
  const all = Array.from({ length: 23 }, (_, index) => aRow(index));
  const { user } = await showList(
    ({ filter: { cursor, offset, limit } }) => {
      const from = Number(cursor ?? offset);
      const to = from + Math.min(4, limit ?? 4);
      return { rows: all.slice(from, to), total: all.length, next_cursor: to < all.length ? `${to}` : null };
    },
    undefined,
    "/?size=10",
  );
  for (const from of [0, 10, 20]) {
    const expected = all.slice(from, from + 10).map((row) => row.reference);
    await waitFor(() => expect(column("Reference")).toEqual(expected));
    await user.click(screen.getByLabelText("next page"));
  }
});

test("a number keeps its digits in a cell, a condition and a sum", async () => {
  const long = "9007199254740993.10";
  const { user, texts } = await showList(() => whole([aRow(1, long)]));
  await waitFor(() => expect(column("Amount")).toEqual([long]));
  await user.click(screen.getByRole("button", { name: "Filter" }));
  await user.click(await screen.findByText("Add a condition"));
  await user.click(screen.getByLabelText("Value of condition 1"));
  await user.paste(long);
  await waitFor(() => expect(texts("row_list").at(-1)).toContain(`"op":"more","value":"${long}"`));
  expect(texts("row_list").join()).not.toContain('"value":null');
});

test("only a web address in a link field can be clicked", async () => {
  const links = ["https://scans.example/1", "file:///scans/2.pdf", "https://scans.example/cut…"];
  await showList(() => whole(links.map((link, id) => aRow(id, link))), aField("Scan", "link"));
  await waitFor(() => expect(column("Scan")).toEqual(links));
  const clickable = [...document.querySelectorAll("[data-column=Scan] button")];
  expect(clickable.map((link) => link.textContent)).toEqual([links[0]]);
});

test("changes to a view are saved against the version they began from, and its deletion is told", async () => {
  const view: SavedView = {
    ...{ id: 1, queue: aQueue().name, name: "Team", shared: true, filter: {}, columns: [] },
    ...{ split_by: null, version: 1, may_change: true },
  };
  let views = [view];
  const { user, calls } = await showList(() => whole([aRow(1)]), undefined, "/?view=1", {
    view_list: () => ({ views }),
    view_save: () => view,
    queue_list: () => ({ queues: [aQueue()] }),
  });
  await user.click(await screen.findByRole("button", { name: "Amount" }));
  views = [{ ...view, name: "Theirs", version: 2, filter: { reference: "R" } }];
  await act(refresh);
  await user.click(await screen.findByLabelText("Views: Theirs"));
  await user.click(await screen.findByText("Save changes to this view"));
  await waitFor(() => expect(calls("view_save")).toMatchObject([{ version: 1 }]));

  expect(screen.queryByText(/has been deleted/)).toBeNull();
  views = [];
  await act(refresh);
  await screen.findByText(/has been deleted/);
});

test("a ticked row that changes is unticked, and the person is told", async () => {
  let rows = [aRow(1), aRow(2)];
  const { user } = await showList(() => whole(rows));
  await user.click(await screen.findByLabelText("Select R1"));
  await user.click(screen.getByLabelText("Select R2"));
  rows = [{ ...aRow(1), version: 2 }, aRow(2)];
  await act(refresh);
  await screen.findByText("Unticked 1 item that changed after you ticked");
  expect(ticked()).toEqual(["R2"]);
});
