import { once } from "node:events";
import { CreateTableCommand, DynamoDBClient, waitUntilTableExists } from "@aws-sdk/client-dynamodb";
import { S3Client } from "@aws-sdk/client-s3";
import dynalite from "dynalite";

export const credentials = { accessKeyId: "dummy-key", secretAccessKey: "dummy-secret" };
const region = "us-east-1";

export const s3Client = (endpoint) => new S3Client({ endpoint, region, credentials, forcePathStyle: true });

export async function startDynalite() {
  const server = dynalite({ createTableMs: 0 }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const client = new DynamoDBClient({ endpoint: url, region, credentials });
  return {
    url,
    client,
    async createTable(TableName) {
      await client.send(
        new CreateTableCommand({
          TableName,
          BillingMode: "PAY_PER_REQUEST",
          AttributeDefinitions: [{ AttributeName: "pk", AttributeType: "S" }],
          KeySchema: [{ AttributeName: "pk", KeyType: "HASH" }],
        }),
      );
      await waitUntilTableExists({ client, minDelay: 0.02, maxDelay: 0.1, maxWaitTime: 60 }, { TableName });
      return TableName;
    },
    close() {
      client.destroy();
      server.closeAllConnections();
      server.close();
    },
  };
}

/** The settings that point a host at stand-ins, and nowhere else. */
export function awsSettings(s3Url, dynamoUrl, name = "headwater") {
  return {
    AWS_REGION: region,
    AWS_ACCESS_KEY_ID: credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_ENDPOINT_URL_S3: s3Url,
    AWS_ENDPOINT_URL_DYNAMODB: dynamoUrl,
    HEADWATER_BUCKET: name,
    HEADWATER_TABLE: name,
  };
}
