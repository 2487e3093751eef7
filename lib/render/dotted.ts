/** `sales.orders.amount`, or `sales.orders` where there is no column. */
export const dotted = ({ table, column }: { table: string; column?: string }): string =>
  column === undefined ? table : `${table}.${column}`;
