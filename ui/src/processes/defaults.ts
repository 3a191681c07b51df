/** The failures in a row after which a queue pauses itself, as the forms first offer it. */
export const DEFAULT_PAUSE_AFTER_FAILURES = 10;
