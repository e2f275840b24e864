// The names of the store's values. They are part of the stored format: never change one.

/** Followed by a subject's id. */
export const counterPrefix = "quota:";
/** Followed by a subject's id, a colon and a run's id. */
export const waiterPrefix = "quota-wait:";
