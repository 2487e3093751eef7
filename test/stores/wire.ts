/** JSON that also carries bytes and maps. */
export const encode = (value) =>
  JSON.stringify(value, (_, item) => {
    if (item instanceof Uint8Array) return { $bytes: [...item] };
    return item instanceof Map ? { $map: [...item] } : item;
  });

export const decode = (text) =>
  JSON.parse(text, (_, item) => {
    if (item?.$bytes) return Uint8Array.from(item.$bytes);
    return item?.$map ? new Map(item.$map) : item;
  });
