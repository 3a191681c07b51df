/** The failures in a row after which a queue pauses itself, as the forms first offer it. */
export const SELF_PAUSE_OFFERED = 10;
