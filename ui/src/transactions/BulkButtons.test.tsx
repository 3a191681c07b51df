import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { anItem, aQueue, show } from "../app/testing";
import { BulkButtons } from "./BulkButtons";
import { ItemForm } from "./ItemForm";
import { MatchingMenu } from "./MatchingMenu";

const button = (name: string) => screen.findByRole("button", { name });
const warned = () => screen.queryByText(/could be worked twice/) !== null;

test("deleted rows offer Restore, and no second deletion", async () => {
  const items = [1, 2].map((id) => anItem({ id, version: id + 5, status: "deleted" }));
  const { user, calls } = await show(<BulkButtons items={items} onDone={() => {}} />, {
    item_restore: () => ({ changed: 2, skipped: [] }),
  });
  expect(screen.getAllByRole("button").map((it) => it.textContent)).toEqual(["Restore"]);
  await user.click(await button("Restore"));
  await screen.findByText("Restore 2 items?");
  await user.click(document.querySelector("[type=submit]") as HTMLElement);
  await screen.findByText("Restored 2 items.");
  expect(calls("item_restore")).toEqual([{ ids: [1, 2], versions: [6, 7] }]);
});

test.each([0, 1])(
  "a group with %i abandoned items warns of double work only if it has one",
  async (total) => {
    const { user } = await show(<MatchingMenu filter={{ cause: "c" }} count={2} />, {
      item_select: () => ({ ids: [1, 2], versions: [1, 1] }),
      item_list: ({ status, cause }) => ({
        total: cause === "c" && status?.join() === "abandoned" ? total : 2,
      }),
    });
    await user.click(await button("All 2"));
    await user.click(await screen.findByRole("menuitem", { name: "Resubmit" }));
    await screen.findByText("Resubmit 2 items?");
    expect(warned()).toBe(total > 0);
  },
);

test("each id keeps its version from batch to batch, and a row on screen has the one that it shows", async () => {
  const ids = Array.from({ length: 201 }, (_, at) => at + 1);
  const { user, calls } = await show(
    <MatchingMenu filter={{ status: ["failed"] }} count={201} rows={[anItem({ id: 2, version: 3 })]} />,
    {
      item_select: () => ({ ids, versions: ids.map((id) => id * 10) }),
      item_review: ({ ids }) => ({ changed: ids.length, skipped: [] }),
    },
  );
  await user.click(await button("All 201"));
  await user.click(await screen.findByRole("menuitem", { name: "Verify" }));
  await user.click(await button("Verify"));
  await screen.findByText("Verified 201 items.");
  const [first, second] = calls("item_review");
  expect(first?.versions.slice(0, 3)).toEqual([10, 3, 30]);
  expect(second).toMatchObject({ ids: [201], versions: [2010] });
});

test("All asks first when one item has left the list as another came", async () => {
  const rows = [1, 2].map((id) => anItem({ id }));
  const { user } = await show(<MatchingMenu filter={{ status: ["failed"] }} count={2} rows={rows} />, {
    item_select: () => ({ ids: [2, 3], versions: [1, 1] }),
  });
  await user.click(await button("All 2"));
  await user.click(await screen.findByRole("menuitem", { name: "Verify" }));
  expect(await screen.findByText(/As many matched when you chose, but not the same/)).toBeDefined();
});

test.each(["abandoned", "failed"] as const)("correcting an item that is %s", async (status) => {
  await show(<ItemForm queue={aQueue()} from={anItem({ status })} purpose="correct" />);
  await screen.findByText("Correct A");
  expect(warned()).toBe(status === "abandoned");
});

test.each([
  [true, /deadline goes before/],
  [false, /arrival alone/],
])("a priority that will not move an item says why (urgent first: %s)", async (urgent_first, why) => {
  const { user } = await show(<BulkButtons items={[anItem()]} onDone={() => {}} />, {
    queue_list: () => ({ queues: [aQueue({ urgent_first })] }),
    item_list: () => ({ items: [anItem({ id: 2, deadline: "2027-01-01T00:00:00Z" })] }),
  });
  await user.click(await button("Change"));
  await user.click(await screen.findByLabelText("Change priority"));
  expect(await screen.findByText(why)).toBeDefined();
});

test("under All, skipped items are named by their references", async () => {
  const ids = [1, 2, 3];
  const { user } = await show(<MatchingMenu filter={{ status: ["failed"] }} count={3} />, {
    item_select: () => ({ ids, versions: ids }),
    item_list: () => ({ items: ids.map((id) => anItem({ id, reference: `R${id}` })) }),
    item_review: () => ({
      changed: 1,
      skipped: [2, 3].map((id) => ({ id, code: "conflict", reason: "No." })),
    }),
  });
  await user.click(await button("All 3"));
  await user.click(await screen.findByRole("menuitem", { name: "Verify" }));
  await user.click(await button("Verify"));
  await screen.findByText("R2: No. (Likewise R3.)");
});
