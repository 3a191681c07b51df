// Rows from a spreadsheet's clipboard, which go to the preview as a file.

import { useEffect, useEffectEvent } from "react";
import { discardText, keepText } from "../api/backend";
import type { PickedFile, Preview, Question, UploadOptions } from "../api/generated";
import { notifyFailure } from "../api/hooks";

export interface Source {
  file: PickedFile;
  /** The text, if the file was made of pasted rows. */
  pasted?: string;
}

/** Given as answers, so that neither a guess nor a layout reads pasted rows another way. */
export const AS_PASTED: UploadOptions = { separator: "tab", encoding: "UTF-8" };

/** Two cells at least. Excel quotes a cell that has line breaks, and ends even a single cell with one. */
export function areRows(text: string): boolean {
  const cells = text.trim();
  const isOneQuoted = cells.startsWith('"') && /^"[^"]*"$/.test(cells.replaceAll('""', ""));
  return /[\t\r\n]/.test(cells) && !isOneQuoted;
}

const takesText = (target: EventTarget | null) =>
  target instanceof Element &&
  target.closest("textarea, [contenteditable], input:not([type=checkbox], [type=radio])") !== null;

/** Null if that failed, which it says. */
export async function keepRows(pasted: string): Promise<Source | null> {
  const text = /[\r\n]$/.test(pasted) ? pasted : `${pasted}\n`;
  const file = await keepText("Pasted rows.tsv", text).catch(notifyFailure);
  return file ? { file, pasted } : null;
}

/** What cannot be removed now, for want of a connection, expires on the workstation. */
export const discardRows = (file: PickedFile) => void discardText(file).catch(() => {});

/** Whoever gets the rows must discard them. `onOther` hears of a paste that is no rows. */
export function usePastedRows(enabled: boolean, onRows: (source: Source) => void, onOther?: () => void) {
  const take = useEffectEvent(onRows);
  const decline = useEffectEvent(() => onOther?.());
  useEffect(() => {
    if (!enabled) return;
    const stop = new AbortController();
    const paste = async (event: ClipboardEvent) => {
      if (takesText(event.target)) return;
      const text = event.clipboardData?.getData("text/plain") ?? "";
      if (!areRows(text)) return decline();
      event.preventDefault();
      const source = await keepRows(text);
      if (source && stop.signal.aborted) discardRows(source.file);
      else if (source) take(source);
    };
    addEventListener("paste", paste, { signal: stop.signal });
    return () => stop.abort();
  }, [enabled]);
}

const ITEM_FIELDS = ["Reference", "Priority", "Deadline", "Postpone", "DueDate", "DeferDate"];
const QUOTED_CHARACTERS = 80;

const joined = (name: string) => name.toLowerCase().replace(/[\s_]/g, "");

/**
 * A file's first line of words is taken for its header. Rows are often copied without theirs, so here that
 * needs a name that the queue knows. Without a preview, the paste was refused as a header with no rows.
 */
export function headerQuestion(
  pasted: string,
  preview: Preview | undefined,
  options: UploadOptions,
  fields: string[],
): Question | null {
  const isSettled = preview?.questions.some(({ topic }) => topic === "header_row");
  const line = preview?.layout.header_row ?? 1;
  if (isSettled || line === 0 || options.layout || typeof options.header_row === "number") return null;
  const cells = preview?.layout.columns.map(({ heading }) => heading) ?? pasted.trim().split(/[\t\r\n]/, 20);
  const known = new Set([...ITEM_FIELDS, ...fields, ...(preview?.fields ?? [])].map(joined));
  if (cells.length === 0 || cells.some((cell) => known.has(joined(cell)))) return null;
  const text = cells.filter(Boolean).join(", ");
  const quoted = text.length > QUOTED_CHARACTERS ? `${text.slice(0, QUOTED_CHARACTERS)}…` : text;
  const message = `Does line ${line} (${quoted}) name the columns, or were the rows copied without their header?`;
  return {
    topic: "header_row",
    message,
    lines: [line],
    column: null,
    role: null,
    sheets: [],
    orders: [],
    columns: [],
  };
}
