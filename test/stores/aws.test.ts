import assert from "node:assert/strict";
import { after, describe, it } from "node:test";
import { dynamoDbStore } from "../../lib/stores/dynamodb.ts";
import { memoryObjectStore } from "../../lib/stores/memory.ts";
import { s3Store } from "../../lib/stores/s3.ts";
import { s3Client, startDynalite } from "../stand-ins/aws.ts";
import { startS3 } from "../stand-ins/s3.ts";
import { objectStoreContract, recordStoreContract } from "./contract.ts";

const s3 = await startS3();
const dynamo = await startDynalite();
const table = await dynamo.createTable("records");
after(() => {
  s3.close();
  dynamo.close();
});

const objects = s3Store(s3Client(s3.url), "headwater");
objectStoreContract("S3", () => objects, { manyKeys: 205 });
recordStoreContract("DynamoDB", () => dynamoDbStore(dynamo.client, table, objects));

describe("S3", () => {
  it("tries a conditional write again after a 409", async () => {
    s3.conflicts = 2;
    assert.equal(await objects.put("conflict", Uint8Array.of(7), { ifAbsent: true }), true);
    assert.equal(s3.conflicts, 0);
    assert.deepEqual([...(await objects.get("conflict")).bytes], [7]);
  });

  it("does not take a missing bucket for a missing key", async () => {
    await assert.rejects(s3Store(s3Client(s3.url), "misspelt").get("a"), /NoSuchBucket/);
  });
});

describe("DynamoDB", () => {
  const records = (count, text) => new Map(Array.from({ length: count }, (_, n) => [`busy/${text.length}/${n}`, text]));

  /** Passes on at most `most` writes of each batch, and hands the rest back as a throttled table does. */
  const throttled = (most) => ({
    async send(command) {
      const requests = command.input.RequestItems[table];
      command.input.RequestItems[table] = requests.slice(0, most);
      if (most > 0) await dynamo.client.send(command);
      return { UnprocessedItems: requests.length > most ? { [table]: requests.slice(most) } : {} };
    },
  });

  it("resends the writes that a batch leaves unprocessed", async () => {
    const written = records(30, "x");
    await dynamoDbStore(throttled(7), table, objects).put(written);
    assert.deepEqual(await dynamoDbStore(dynamo.client, table, objects).get([...written.keys()]), written);
  });

  it("waits longer each time, and fails in the end, when nothing gets through", async (t) => {
    const waits = [];
    t.mock.method(Math, "random", () => 0.5);
    t.mock.method(globalThis, "setTimeout", (resume, ms) => resume(waits.push(ms)));
    await assert.rejects(dynamoDbStore(throttled(0), table, objects).put(records(3, "xx")), /3 items .* unprocessed/);
    assert.deepEqual(waits, [25, 50, 100, 200, 400, 800, 1600]);
  });

  it("pages reads and listings that are too large for one answer", async () => {
    const store = dynamoDbStore(dynamo.client, table, objects);
    const written = records(12, "x".repeat(290_000));
    await store.put(written);
    assert.equal((await store.get([...written.keys()])).size, 12);
    let listed = 0;
    for await (const _ of store.list("busy/290000/")) listed++;
    assert.equal(listed, 12);
  });

  it("sends a record to the object store by its bytes, and clears it from there", async () => {
    const overflow = memoryObjectStore();
    const store = dynamoDbStore(dynamo.client, table, overflow);
    await store.put(new Map([["wide/1", "表".repeat(150_000)]]));
    assert.equal((await overflow.get("large-records/wide/1.txt")).bytes.length, 450_000);
    await store.delete(["wide/1"]);
    assert.equal(await overflow.get("large-records/wide/1.txt"), undefined);
  });
});
