// What has been typed about a held item. The store keeps it with the try.

import { asFailure, call, isDisconnected } from "../api/backend";
import type { Entry } from "../data/entries";

export interface Words {
  reason: string;
  details: string;
}

export interface Draft {
  format: 1;
  ending: "successful" | "business" | "application" | "postpone";
  /** By ending, so that what was typed for one never goes out with another. */
  words: Partial<Record<Draft["ending"], Words>>;
  until: string | null;
  output: Entry[] | null;
  analytics: Entry[] | null;
}

const BLANK: Draft = {
  format: 1,
  ending: "successful",
  words: {},
  until: null,
  output: null,
  analytics: null,
};

/** Any caller may store any text as a draft, and what these pages did not write counts as blank. */
export function readDraft(text: string | null): Draft {
  try {
    const { reason = "", details = "", ...draft } = JSON.parse(text ?? "{}");
    if (draft.format !== BLANK.format) return BLANK;
    // Earlier versions kept one reason for all endings. It may not be meant for a decision.
    const words = { [draft.ending === "application" ? "application" : "business"]: { reason, details } };
    return { ...BLANK, words, ...draft };
  } catch {
    return BLANK;
  }
}

/** The held item's draft, as this page knows it. The same person may have it open in another tab or at another desk. */
interface TrackedDraft {
  lease: string;
  /** What the store is known to hold, and what it may hold because a save went unanswered. */
  ours: (string | null)[];
  /** The newest, while the store lacks it. Null discards the draft. */
  unsaved?: string | null;
  onReplaced: (draft: string) => void;
}

let tracked: TrackedDraft | null = null;
let lastTask: Promise<unknown> = Promise.resolve();

export function trackDraft(lease: string, stored: string | null, onReplaced: TrackedDraft["onReplaced"]) {
  tracked = { lease, ours: [stored], onReplaced };
}

export function forgetDraft() {
  tracked = null;
}

export const hasUnsavedDraft = () => tracked?.unsaved !== undefined;

/** False if a draft that was read calls for `syncDraft`. */
export const isInSync = (stored: string | null) => !hasUnsavedDraft() && tracked?.ours.includes(stored);

/** `unlisted` says that the store no longer counts the lease among the person's open work. */
type Synced = "kept" | "replaced" | "unlisted";

async function sync(draft: TrackedDraft): Promise<Synced> {
  const found = (await call("held_list", {})).held.find(({ lease }) => lease === draft.lease);
  if (found && found.draft !== null && found.draft !== draft.unsaved && !draft.ours.includes(found.draft)) {
    Object.assign(draft, { ours: [found.draft], unsaved: undefined });
    draft.onReplaced(found.draft);
    return "replaced";
  }
  const newest = draft.unsaved;
  if (newest !== undefined) {
    draft.ours.push(newest);
    if (newest !== found?.draft) await call("draft_save", { lease: draft.lease, draft: newest });
    draft.ours = [newest];
    if (draft.unsaved === newest) draft.unsaved = undefined;
  }
  return found ? "kept" : "unlisted";
}

function enqueue<T>(step: () => Promise<T>): Promise<T> {
  const done = lastTask.then(step);
  lastTask = done.catch(() => {});
  return done;
}

/** Saves what is unsaved, unless something has been typed elsewhere since: that then takes its place here. */
export const syncDraft = () => enqueue(async () => tracked && sync(tracked));

/** Saves are sent one at a time, and only the newest of those that wait. Null discards the draft. */
export async function saveDraft(lease: string, text: string | null): Promise<void> {
  const draft = tracked;
  if (draft?.lease !== lease) return;
  draft.unsaved = text;
  try {
    await enqueue(async () => draft.unsaved !== undefined && sync(draft));
  } catch (thrown) {
    // The desk sends what was typed as soon as it can.
    if (text !== null && isDisconnected(asFailure(thrown))) return;
    if (draft.unsaved === text) draft.unsaved = undefined;
    throw thrown;
  }
}

/** Waits for the saves that are on their way. */
export const draftsSent = () => lastTask;
