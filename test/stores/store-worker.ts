import { credentialsFrom, openDynamoDb, openS3 } from "../../functions/hosts/aws-stores.ts";
import { d1Store } from "../../lib/stores/d1.ts";
import { r2Store } from "../../lib/stores/r2.ts";
import { decode, encode } from "./wire.ts";

// Runs inside workerd, and makes the store call that each request describes.

let stores: object;

export default {
  async fetch(request, env) {
    const credentials = credentialsFrom(env, "AWS");
    const r2 = r2Store(env.BUCKET);
    stores ??= {
      r2,
      d1: d1Store(env.DB, r2),
      s3: await openS3(env, credentials),
      dynamodb: await openDynamoDb(env, r2, credentials),
    };
    const { store, method, args } = decode(await request.text());
    const answer = stores[store][method](...args);
    return new Response(encode({ answer: await (method === "list" ? Array.fromAsync(answer) : answer) }));
  },
};
