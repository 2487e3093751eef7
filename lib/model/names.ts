/** `sales.orders` ends in `orders`. */
export const lastPart = (name: string): string => name.slice(name.lastIndexOf(".") + 1);
