import type { QueueSettings } from "../api/generated";
import type { Action } from "../api/hooks";

/** What each part of the queue form is given. */
export interface Part {
  settings: QueueSettings;
  set: (change: Partial<QueueSettings>) => void;
  errorAt: Action["errorAt"];
}
