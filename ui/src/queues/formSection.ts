import type { QueueSettings } from "../api/generated";
import type { Action } from "../api/hooks";

/** What each section of the queue form is given. */
export interface FormSectionProps {
  settings: QueueSettings;
  set: (change: Partial<QueueSettings>) => void;
  errorAt: Action["errorAt"];
}

/** For a section whose switches start from the engine's numbers. */
export type WithDefaults = FormSectionProps & { defaults: QueueSettings };
