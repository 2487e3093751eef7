import { messageOf } from "../../lib/model/errors.ts";
import type { Services } from "../services.ts";

/** Stores something that can be made again. A failure costs the next lookup some time, and this one nothing. */
export async function keep({ objects, log }: Services, key: string, bytes: Uint8Array): Promise<void> {
  await objects.put(key, bytes).catch((error) => log({ level: "error", unsaved: key, error: messageOf(error) }));
}
