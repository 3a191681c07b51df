// What the pages need of whatever shows them: the workstation's window, or a browser at a desk.

import type { Credentials, Failure, PickedFile, Progress } from "./generated";

export interface CallOptions {
  onProgress?: (progress: Progress) => void;
  /** Asks the operation to stop. It still answers, saying what it had done. */
  signal?: AbortSignal;
}

export interface Started {
  /** Of the store. Only the workstation is told. */
  folder?: string;
  is_test_copy?: boolean;
}

export interface Picker {
  title: string;
  kind: string;
  extensions: string[];
  /** A file on the workstation, in whose folder to start. */
  beside?: string;
}

type Stop = () => void;

export interface Platform {
  start: () => Promise<Started>;
  /** Gives the reply's JSON. */
  call: (operation: string, request: object, options: CallOptions) => Promise<string>;
  /** Without credentials, it signs out. */
  signIn: (credentials: Credentials | null) => Promise<void>;
  /** `signedIn` says whether there is a session to listen with. */
  onStoreChanged: (handler: () => void, signedIn: boolean) => Stop;
  /** A timer that is not throttled while the page is hidden. */
  every: (milliseconds: number, tick: () => void) => Stop;
  pickFile: (picker: Picker) => Promise<PickedFile | null>;
  onFileDrag: (onHover: (over: boolean) => void, onDrop: (file: PickedFile) => void) => Stop;
  /** Makes a UTF-8 file of the text. Null if that failed and the person has been told. */
  keepText: (name: string, text: string) => Promise<PickedFile | null>;
  /** Removes what `keepText` made. */
  discardText: (file: PickedFile) => Promise<unknown>;
  pickSave: (picker: Picker, name: string) => Promise<PickedFile | null>;
  /** Gets a file that has been written to the person, and says how. */
  deliver: (file: PickedFile, signal: AbortSignal) => Promise<"Saved" | "Downloaded">;
  /** In the person's own browser. */
  openLink: (link: string) => Promise<void>;
}

export function asFailure(thrown: unknown): Failure {
  const isFailure = typeof thrown === "object" && thrown !== null && "code" in thrown && "message" in thrown;
  if (isFailure && !(thrown instanceof Error)) return thrown as Failure;
  return { code: "invalid", message: thrown instanceof Error ? thrown.message : String(thrown) };
}

/** The connection or the session is gone. The whole page says so, and goes on when they are back. */
export const isDisconnected = (failure: Failure | null) =>
  failure !== null && (failure.code === "unauthorized" || "unreachable" in failure);
