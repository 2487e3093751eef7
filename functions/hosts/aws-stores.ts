import { HeadwaterError } from "../../lib/model/errors.ts";
import type { ObjectStore, RecordStore } from "../../lib/stores/store.ts";
import type { Variables } from "../settings.ts";

// The SDK is imported on demand, because loading it would slow every start that has no use for it.

type Credentials = { accessKeyId: string; secretAccessKey: string };

/** Without these, a connection that goes silent is waited on for ever. */
const requestHandler = { connectionTimeout: 10_000, requestTimeout: 60_000, throwOnRequestTimeout: true };

export function required(environment: Variables, name: string): string {
  const value = environment[name];
  if (!value) throw new HeadwaterError("invalid", `configuration: ${name} is not set`);
  return value;
}

/** From `<prefix>_ACCESS_KEY_ID` and `<prefix>_SECRET_ACCESS_KEY`. */
export function credentialsFrom(environment: Variables, prefix: string): Credentials {
  return {
    accessKeyId: required(environment, `${prefix}_ACCESS_KEY_ID`),
    secretAccessKey: required(environment, `${prefix}_SECRET_ACCESS_KEY`),
  };
}

/** Without `credentials`, the SDK looks in its usual places. */
export async function openS3(environment: Variables, credentials?: Credentials): Promise<ObjectStore> {
  const bucket = required(environment, "HEADWATER_BUCKET");
  const { S3Client } = await import("@aws-sdk/client-s3");
  const { s3Store } = await import("../../lib/stores/s3.ts");
  const endpoint = environment.AWS_ENDPOINT_URL_S3 || environment.AWS_ENDPOINT_URL || undefined;
  const region = environment.AWS_REGION || (endpoint && "us-east-1");
  const forcePathStyle = endpoint !== undefined;
  return s3Store(new S3Client({ endpoint, region, credentials, forcePathStyle, requestHandler }), bucket);
}

export async function openDynamoDb(
  environment: Variables,
  objects: ObjectStore,
  credentials?: Credentials,
): Promise<RecordStore> {
  const table = required(environment, "HEADWATER_TABLE");
  const { DynamoDBClient } = await import("@aws-sdk/client-dynamodb");
  const { dynamoDbStore } = await import("../../lib/stores/dynamodb.ts");
  const endpoint = environment.AWS_ENDPOINT_URL_DYNAMODB || environment.AWS_ENDPOINT_URL || undefined;
  const region = environment.AWS_REGION || (endpoint && "us-east-1");
  return dynamoDbStore(new DynamoDBClient({ endpoint, region, credentials, requestHandler }), table, objects);
}
