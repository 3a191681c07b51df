// The pages' one way to the back end, whichever platform shows them.

import { isTauri } from "@tauri-apps/api/core";
import { browser } from "./browser/platform";
import { type Operations, REACH } from "./generated";
import { asFailure, type CallOptions, type Platform } from "./platform";
import { desktop } from "./window";

export { asFailure, type CallOptions, isDisconnected, type Picker, type Started } from "./platform";
export * from "./workstation";

export type Name = keyof Operations;

/** A robot may leave out which version of an item it acts on. A page must say what its person saw. */
type Seen<Given> = "versions" extends keyof Given
  ? Given & ({ versions: number[] } | ("version" extends keyof Given ? { version: number } : never))
  : Given;
type Requests = { [N in Name]: Seen<Operations[N]["request"]> } & { review_answer: { version: number } };

export type Request<N extends Name> = Requests[N];
export type Reply<N extends Name> = Operations[N]["reply"];

export const inBrowser = () => !isTauri();

const platform = () => (inBrowser() ? browser : desktop);

/** False in a browser for what only the workstation does. */
export const reaches = (operation: Name) => !inBrowser() || REACH[operation] !== "local";

/** Rejects with a `Failure`. */
export async function call<N extends Name>(
  operation: N,
  request: Request<N>,
  options: CallOptions = {},
): Promise<Reply<N>> {
  try {
    return JSON.parse(await platform().call(operation, request, options));
  } catch (thrown) {
    throw asFailure(thrown);
  }
}

export const start: Platform["start"] = () => platform().start();
export const signIn: Platform["signIn"] = (...given) => platform().signIn(...given);
export const onStoreChanged: Platform["onStoreChanged"] = (...given) => platform().onStoreChanged(...given);
export const every: Platform["every"] = (...given) => platform().every(...given);
export const pickFile: Platform["pickFile"] = (...given) => platform().pickFile(...given);
export const onFileDrag: Platform["onFileDrag"] = (...given) => platform().onFileDrag(...given);
export const keepText: Platform["keepText"] = (...given) => platform().keepText(...given);
export const discardText: Platform["discardText"] = (...given) => platform().discardText(...given);
export const pickSave: Platform["pickSave"] = (...given) => platform().pickSave(...given);
export const deliver: Platform["deliver"] = (...given) => platform().deliver(...given);
export const openLink: Platform["openLink"] = (...given) => platform().openLink(...given);
