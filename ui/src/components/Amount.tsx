import { DECIMAL_MARK, shownNumber } from "../base/numbers";

/** A number in the desk's notation. Without `decimals` it is no amount and may be a code, so it is not grouped. */
export function Amount({ stored, decimals }: { stored: string; decimals?: number }) {
  const shown =
    decimals === undefined
      ? stored.replace(/^(-?\d+)\.(\d+)$/, `$1${DECIMAL_MARK}$2`)
      : shownNumber(stored, decimals);
  return <span data-stored={stored}>{shown}</span>;
}

/** Copies a selection with each of its amounts whole, and as it is stored. */
export function copyAsStored(event: ClipboardEvent) {
  const selection = getSelection();
  if (!selection || selection.isCollapsed || !event.clipboardData) return;
  const range = selection.getRangeAt(0).cloneRange();
  const amounts = [...document.querySelectorAll<HTMLElement>("[data-stored]")].flatMap((amount) => {
    const text = amount.firstChild;
    if (!(text instanceof Text) || !range.intersectsNode(text)) return [];
    const [starts, ends] = [amount.contains(range.startContainer), amount.contains(range.endContainer)];
    // A selection may touch an amount without holding any of it.
    if (ends && range.endOffset === 0) return [];
    if (range.startContainer === text && range.startOffset === text.length) return [];
    if (starts) range.setStartBefore(amount);
    if (ends) range.setEndAfter(amount);
    return { text, shown: text.data, stored: amount.dataset.stored ?? "" };
  });
  if (amounts.length === 0) return;
  // The browser lays the text out, with its tabs between cells, so it must find the stored values in the page.
  for (const { text, stored } of amounts) text.data = stored;
  selection.removeAllRanges();
  selection.addRange(range);
  event.clipboardData.setData("text/plain", selection.toString());
  for (const { text, shown } of amounts) text.data = shown;
  event.preventDefault();
}
