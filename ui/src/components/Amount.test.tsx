import { cleanup, render } from "@testing-library/react";
import { afterEach, expect, test } from "vitest";
import { Amount, copyAsStored } from "./Amount";

afterEach(cleanup);

test("a selection is copied with its amounts whole, and as they are stored", () => {
  const { container } = render(
    <p>
      Pay <Amount stored="502255.2" decimals={2} /> now
    </p>,
  );
  const [before, amount, after] = container.querySelector("p")?.childNodes ?? [];
  const digits = amount?.firstChild;
  if (!before || !digits || !after) throw new Error("It is not drawn.");
  const copied = (...ends: Parameters<Selection["setBaseAndExtent"]>) => {
    let text: string | undefined;
    getSelection()?.setBaseAndExtent(...ends);
    const clipboardData = { setData: (_: string, given: string) => (text = given) };
    copyAsStored({ clipboardData, preventDefault() {} } as unknown as ClipboardEvent);
    return text;
  };
  expect(copied(digits, 1, digits, 5)).toBe("502255.2");
  expect(copied(before, 0, after, 4)).toBe("Pay 502255.2 now");
  expect(copied(before, 0, digits, 0)).toBeUndefined();
  expect(copied(digits, 10, after, 4)).toBeUndefined();
  expect(container.textContent).toBe("Pay 502,255.20 now");
});
