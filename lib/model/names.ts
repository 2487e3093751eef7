/** `sales.orders` ends in `orders`. */
export const lastPart = (name: string): string => name.slice(name.lastIndexOf(".") + 1);

/** `shop.sales.orders` is in `shop.sales`. */
export const qualifierPart = (name: string): string | undefined =>
  name.includes(".") ? name.slice(0, name.lastIndexOf(".")) : undefined;

/** Stands where a table would, for a task that only reads. */
export const READ_ONLY = "(read only)";
