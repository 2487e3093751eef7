import type { ObjectStore, RecordStore } from "./store.ts";

export function memoryObjectStore(now: () => number = Date.now): ObjectStore {
  const objects = new Map<string, { bytes: Uint8Array; etag: string; modified: number }>();
  let writes = 0;
  return {
    async get(key) {
      const object = objects.get(key);
      return object && { bytes: new Uint8Array(object.bytes), etag: object.etag };
    },
    async put(key, bytes, condition) {
      const expected = condition && "ifMatch" in condition ? condition.ifMatch : undefined;
      if (condition && objects.get(key)?.etag !== expected) return false;
      objects.set(key, { bytes: new Uint8Array(bytes), etag: String(++writes), modified: now() });
      return true;
    },
    async delete(keys) {
      for (const key of keys) objects.delete(key);
    },
    async *list(prefix) {
      for (const [key, { bytes, etag, modified }] of [...objects]) {
        if (key.startsWith(prefix)) yield { key, size: bytes.length, etag, modified };
      }
    },
  };
}

export function memoryRecordStore(now: () => number = Date.now): RecordStore {
  const stored = new Map<string, { text: string; modified: number }>();
  return {
    async get(keys) {
      const found = new Map<string, string>();
      for (const key of keys) {
        const record = stored.get(key);
        if (record) found.set(key, record.text);
      }
      return found;
    },
    async put(records) {
      for (const [key, text] of records) stored.set(key, { text, modified: now() });
    },
    async delete(keys) {
      for (const key of keys) stored.delete(key);
    },
    async *list(prefix) {
      for (const [key, { modified }] of [...stored]) if (key.startsWith(prefix)) yield { key, modified };
    },
  };
}
