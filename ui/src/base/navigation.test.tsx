import { act, screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";
import { anItem, show } from "../app/testing";
import { useDebouncedAddress, useViewItem } from "./navigation";

function Probe() {
  const [typed, setTyped, committed] = useDebouncedAddress("search", "");
  const view = useViewItem();
  return (
    <>
      <input value={typed} onChange={(event) => setTyped(event.target.value)} />
      <output>{committed}</output>
      <button type="button" onClick={() => view(7)}>
        Open
      </button>
    </>
  );
}

const box = () => screen.getByRole<HTMLInputElement>("textbox");

test.each(["0042", "1.50", "9007199254740993", "null", 'a&b#c="d"%+'])(
  "the typed text %s comes back from the address as it was, and Back undoes it",
  async (text) => {
    const { user, history } = await show(<Probe />);
    await user.click(box());
    await user.paste(text);
    await waitFor(() => expect(screen.getByRole("status").textContent).toBe(text));
    await act(async () => history.back());
    await waitFor(() => expect(box().value).toBe(""));
    await act(async () => history.forward());
    await waitFor(() => expect(box().value).toBe(text));
  },
);

test("the open item follows the address, and closing it keeps the filter", async () => {
  const tries = [anItem({ id: 7, reference: "INV-7" })];
  const item_history = () => ({ tries, events: [], attachments: [], logs: [] });
  const { user, history, address } = await show(<Probe />, { item_history }, { at: "/review?search=x" });
  await user.click(screen.getByText("Open"));
  await screen.findAllByText("INV-7");
  expect(address()).toBe("/review?search=x&item=7");
  await act(async () => history.back());
  await waitFor(() => expect(screen.queryByRole("dialog")).toBeNull());
  await act(async () => history.forward());
  await screen.findByRole("dialog");
  await user.keyboard("{Escape}");
  await waitFor(() => expect(address()).toBe("/review?search=x"));
});
