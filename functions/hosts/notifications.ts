import * as v from "valibot";
import { messageOf } from "../../lib/model/errors.ts";
import { checked } from "../../lib/model/options.ts";
import { decodeS3Key } from "../../lib/stores/s3-key.ts";
import { handleEvents } from "../events.ts";
import type { Services } from "../services.ts";

// An event says only where to look. What happened there is read from the store, so order and kind do not matter.

const R2Event = v.object({ action: v.string(), object: v.object({ key: v.string() }) });

const S3Record = v.object({
  eventVersion: v.pipe(v.string(), v.startsWith("2.", "only version 2 of the event is understood")),
  s3: v.object({ object: v.object({ key: v.string() }) }),
});
const S3Event = v.pipe(
  v.string(),
  v.parseJson(),
  v.union(
    [v.object({ Records: v.array(v.unknown()) }), v.object({ Event: v.literal("s3:TestEvent") })],
    "must have Records",
  ),
);

/** Trying again cannot mend what is malformed, so it is logged and let go. */
function unlessMalformed<Item>(services: Services, parse: () => Item[]): Item[] {
  try {
    return parse();
  } catch (error) {
    services.log({ level: "error", event: "malformed", outcome: "dropped", error: messageOf(error).slice(0, 300) });
    return [];
  }
}

export function r2Keys(services: Services, body: unknown): string[] {
  return unlessMalformed(services, () => [checked(R2Event, body, "the R2 event").object.key]);
}

/** The keys in the text of an event from S3 or MinIO. */
export function s3Keys(services: Services, body: unknown): string[] {
  const records = unlessMalformed(services, () => {
    const event = checked(S3Event, body, "the S3 event");
    return "Records" in event ? event.Records : [];
  });
  return records.flatMap((record) =>
    unlessMalformed(services, () => [decodeS3Key(checked(S3Record, record, "the S3 event").s3.object.key)]),
  );
}

/** Handles a batch from a queue, and resolves to the messages that should be delivered again. */
export async function handleMessages<Message extends { body: unknown }>(
  services: Services,
  messages: readonly Message[],
  keysOf: (services: Services, body: unknown) => string[],
): Promise<Message[]> {
  const keys = messages.map(({ body }) => keysOf(services, body));
  const failed = new Set((await handleEvents(services, keys.flat())).failed);
  return messages.filter((_, index) => keys[index]?.some((key) => failed.has(key)));
}
