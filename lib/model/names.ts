/** `sales.orders` ends in `orders`. */
export const lastPart = (name: string): string => name.slice(name.lastIndexOf(".") + 1);

/** Stands where a table would, for a task that only reads. */
export const READ_ONLY = "(read only)";
