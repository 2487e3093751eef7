import { messageOf } from "../../lib/model/errors.ts";
import { joined } from "../bytes.ts";
import { inflated } from "../inflate.ts";
import { LIMITS } from "../limits.ts";
import { Problem } from "../problem.ts";

const tooLarge = (limit: number): Problem => new Problem(413, `the body is over the limit of ${limit} bytes`);

async function upTo(limit: number, stream: ReadableStream<Uint8Array>): Promise<Uint8Array<ArrayBuffer>> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  try {
    for await (const chunk of stream) {
      length += chunk.length;
      if (length > limit) break;
      chunks.push(chunk);
    }
  } catch (error) {
    throw new Problem(400, `the body could not be read: ${messageOf(error)}`);
  }
  if (length > limit) throw tooLarge(limit);
  return joined(chunks);
}

/** Undoes gzip, and stops reading as soon as the limit is passed. */
export async function readBody(request: Request, limit: number = LIMITS.bodyBytes): Promise<Uint8Array<ArrayBuffer>> {
  if (Number(request.headers.get("content-length")) > limit) throw tooLarge(limit);
  const encoding = request.headers.get("content-encoding")?.toLowerCase() ?? "identity";
  if (encoding !== "gzip" && encoding !== "identity") throw new Problem(415, "the only Content-Encoding taken is gzip");
  const sent = request.body ? await upTo(limit, request.body) : new Uint8Array();
  return encoding === "gzip" ? upTo(limit, inflated(new Blob([sent]).stream())) : sent;
}

export async function readJson(request: Request): Promise<unknown> {
  const text = new TextDecoder().decode(await readBody(request));
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Problem(400, `the body is not JSON: ${messageOf(error)}`);
  }
}
