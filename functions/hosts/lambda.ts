import process from "node:process";
import { handle } from "hono/aws-lambda";
import { createApp } from "../app.ts";
import { sweep } from "../ingest/sweep.ts";
import { createServices } from "../services.ts";
import { openDynamoDb, openS3 } from "./aws-stores.ts";
import { handleMessages, s3Keys } from "./notifications.ts";

const objects = await openS3(process.env);
const services = createServices({ objects, records: await openDynamoDb(process.env, objects), variables: process.env });

/** For a function URL or API Gateway. */
export const http = handle(createApp(services));

/** For S3's events, by way of SQS. Only the messages named in the answer are delivered again. */
export async function queue(event: {
  Records: { messageId: string; body: string }[];
}): Promise<{ batchItemFailures: { itemIdentifier: string }[] }> {
  const failed = await handleMessages(services, event.Records, s3Keys);
  return { batchItemFailures: failed.map(({ messageId }) => ({ itemIdentifier: messageId })) };
}

export const scheduled = (): Promise<void> => sweep(services);
