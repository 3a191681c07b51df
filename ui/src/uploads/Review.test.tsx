import { act, screen, waitFor } from "@testing-library/react";
import { useState } from "react";
import { expect, test } from "vitest";
import type { Preview, SavedLayout, UploadOptions } from "../api/generated";
import { aQueue, type Backend, show } from "../app/testing";
import { HiddenContext } from "../base/hidden";
import { aLayout, aPreview, aQuestion } from "./testing";
import { UploadDialog } from "./UploadDialog";

let hide = (_: boolean) => {};

/** As the sign-in does, it hides the dialog and keeps it. */
function Gate() {
  const [hidden, setHidden] = useState(false);
  hide = setHidden;
  return (
    <HiddenContext value={hidden}>
      <UploadDialog queue={aQueue()} source={{ file: { id: "f", name: "a.csv" } }} />
    </HiddenContext>
  );
}

async function previewing(answer: (options: UploadOptions) => Preview, backend: Backend = {}) {
  const shown = await show(<Gate />, { upload_preview: ({ options }) => answer(options ?? {}), ...backend });
  const { user, calls } = shown;
  return {
    ...shown,
    press: async (name: string) => user.click(await screen.findByRole("button", { name })),
    choose: async (label: string, value: string) =>
      user.selectOptions(await screen.findByLabelText(label), value),
    asked: () => calls("upload_preview").at(-1)?.options,
    signInAgain() {
      act(() => hide(true));
      act(() => hide(false));
    },
  };
}

const canUpload = () =>
  waitFor(() => expect(screen.getByRole("button", { name: /^Upload/ })).toHaveProperty("disabled", false));

test("a preview that was cut off goes on with its answers, by a button or after signing in", async () => {
  let isOut = false;
  const { choose, press, asked, signInAgain } = await previewing(() => {
    if (isOut) throw { code: "unauthorized", message: "Try again." };
    return aPreview(aLayout(["Order"]));
  });
  const ways = { reference: () => press("Try again"), priority: signInAgain };
  for (const [role, goOn] of Object.entries(ways)) {
    await canUpload();
    isOut = true;
    await choose("Order becomes", role);
    await screen.findByText(/answers and corrections are kept/);
    isOut = false;
    await goOn();
    await canUpload();
    expect(asked()?.roles).toEqual({ Order: role });
  }
});

test("a correction outlasts an encoding that cannot be read, and is listed when it has to go", async () => {
  const { user, choose, press, asked } = await previewing(({ encoding = "windows-1252", corrections }) => {
    if (encoding === "UTF-8") return aPreview(aLayout([]), { questions: [aQuestion("encoding")] });
    if (encoding === "windows-1250" && corrections?.length)
      throw { code: "conflict", field: "corrections", message: "It holds something else." };
    const [name, cell] = encoding === "windows-1252" ? ["Èìÿ", "Èâàí"] : ["Имя", "Иван"];
    return aPreview(aLayout([name], { encoding }), {
      problems: [{ line: 2, column: name, cause: "Wrong" }],
      cells: [{ line: 2, cells: [cell] }],
    });
  });
  await choose("Èìÿ becomes", "reference");
  await press("Correct: line 2");
  await user.type(screen.getByLabelText("Èìÿ"), "{Control>}a{/Control}Ivan{Enter}");
  await choose("Encoding", "UTF-8");
  await choose("Saved in", "windows-1251");
  await screen.findByLabelText("Имя becomes");
  expect(asked()).toMatchObject({
    roles: { Имя: "reference" },
    corrections: [{ line: 2, column: "Имя", was: "Иван", value: "Ivan" }],
  });
  await choose("Encoding", "windows-1250");
  await screen.findByText(/This correction was taken back/);
  expect(asked()).toMatchObject({ roles: { Имя: "reference" }, corrections: [] });
});

test("a layout's differences are answered one by one, and go with the layout", async () => {
  const differences = [
    aQuestion("layout", { message: "No Nr", role: "reference", columns: ["Invoice", "Betrag"] }),
    aQuestion("layout", { message: "No Amount", column: "Amount", columns: ["Betrag"] }),
    aQuestion("layout", { message: "No Town", column: "Town" }),
  ];
  const { choose, press, asked } = await previewing(
    ({ layout = null, roles, renames }) => {
      const answered = Object.keys({ ...roles, ...renames }).length;
      return aPreview(aLayout(["Invoice", "Betrag"], { saved_as: layout }), {
        questions: layout ? differences.slice(answered, answered + 1) : [],
      });
    },
    { layout_list: () => ({ layouts: [{ name: "Lindner" } as SavedLayout] }) },
  );
  await choose("Layout", "Lindner");
  for (const answer of ["Use Invoice as the reference", "It is now Betrag"]) await press(answer);
  await screen.findByText("No Town");
  await press("The file does not have it");
  expect(await screen.findByLabelText("Save these answers in the layout Lindner")).toHaveProperty(
    "checked",
    false,
  );
  expect(asked()).toEqual({
    layout: "Lindner",
    roles: { Invoice: "reference", Town: "leave_out" },
    renames: { Betrag: "Amount" },
  });
  await choose("Layout", "None");
  await waitFor(() => expect(asked()?.roles).toEqual({ Invoice: "reference" }));
});

test("unchanged rows stop nothing, and lacking columns and each currency are named", async () => {
  const layout = aLayout(["Invoice"], {
    lacking: ["Reference", "Town"],
    suggestions: [{ column: "Invoice", field: "Reference" }],
  });
  const sum = (sum: string, currency: string) => ({
    ...{ column: "Amount", sum, added: sum, currency, unread: 0, stated: null },
  });
  const sums = [sum("1200.00", "EUR"), sum("35000", "JPY")];
  const counts = { added: 1, rejected: 0, unchanged: 12 };
  const { user, press, asked } = await previewing(
    () => aPreview(layout, { already_here: 12, unchanged: 12, sums }),
    {
      upload: () => ({ state: "complete", ...counts, lacking: ["Town"], problems: [], left_out_lines: [] }),
    },
  );
  await press("Use Invoice as the reference");
  expect(asked()?.roles).toEqual({ Invoice: "reference" });
  expect(document.body.textContent).toContain('expects: "Reference" and "Town".');
  expect(document.body.textContent).toContain("Sum of Amount: 1,200.00 EUR and 35,000 JPY.");
  await user.click(screen.getByLabelText("All or Nothing"));
  await press("Upload 1 item");
  await screen.findByText("Added 1 item. 12 were here already, unchanged.");
  expect(document.body.textContent).toContain('a column that this queue expects: "Town".');
});
