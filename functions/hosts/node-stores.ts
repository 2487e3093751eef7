import { join } from "node:path";
import { folderObjectStore, folderRecordStore } from "../../lib/stores/folder.ts";
import type { Services } from "../services.ts";
import type { Variables } from "../settings.ts";
import { credentialsFrom, openDynamoDb, openS3 } from "./aws-stores.ts";

/** S3 where the environment names a bucket, DynamoDB where it names a table, and otherwise the folder. */
export async function openStores(
  environment: Variables,
  stateFolder: string,
): Promise<Pick<Services, "objects" | "records">> {
  // MinIO's keys are not those of the AWS account that holds the table.
  const s3Keys = environment.HEADWATER_S3_ACCESS_KEY_ID ? credentialsFrom(environment, "HEADWATER_S3") : undefined;
  const objects = environment.HEADWATER_BUCKET
    ? await openS3(environment, s3Keys)
    : folderObjectStore(join(stateFolder, "objects"));
  const records = environment.HEADWATER_TABLE
    ? await openDynamoDb(environment, objects)
    : folderRecordStore(join(stateFolder, "records"));
  return { objects, records };
}
