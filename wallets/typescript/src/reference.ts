import { keccak256 } from "viem";
import * as z from "zod";
import { download, type Network } from "./download.js";
import { hex, parseJson } from "./fields.js";
import { Refusal } from "./refusal.js";

const BODY_CAP = 16 * 1024 * 1024;

// The envelope tolerates new fields. Its integrity object does not.
const envelope = z.object({
  kind: z.literal("artifact_reference"),
  artifact_type: z.string(),
  url: z.string(),
  integrity: z.strictObject({ algorithm: z.literal("keccak256"), value: hex }).optional(),
  bytes: z.int().min(0).max(BODY_CAP).optional(),
  instruction: z.string().optional(),
});

/** The verified bytes that an `artifact_reference` points to. */
export async function fetchBody(
  reference: string,
  type: "execution_plan" | "read_calls",
  network: Network,
): Promise<Buffer> {
  const { artifact_type, url, integrity, bytes } = parseJson("the reference", envelope, reference);
  if (artifact_type !== type) throw new Refusal(`this tool takes ${type}, not ${artifact_type}`);

  let body;
  if (/^data:/i.test(url)) {
    body = inlineBody(url);
  } else if (integrity === undefined || bytes === undefined) {
    throw new Refusal("a body that travels over the network needs integrity and bytes");
  } else {
    body = await download(url, bytes, network);
  }

  if (bytes !== undefined && body.length !== bytes) {
    throw new Refusal(`the body has ${body.length} bytes, and the reference says ${bytes}`);
  }
  if (integrity !== undefined && keccak256(body) !== integrity.value) {
    throw new Refusal("the body does not match the reference's digest");
  }
  return body;
}

function inlineBody(url: string): Buffer {
  const header = /^data:application\/json(?:;charset=[^;,]+)?(;base64)?,/i.exec(url);
  if (!header)
    throw new Refusal(
      "a data: URI must be application/json, with only charset and base64 parameters",
    );
  let body = percentDecode(url.slice(header[0].length));
  if (header[1]) body = base64Decode(body.toString("latin1"));
  if (body.length > BODY_CAP) throw new Refusal(`the body is over ${BODY_CAP} bytes`);
  return body;
}

function percentDecode(text: string): Buffer {
  try {
    return Buffer.from(decodeURIComponent(text));
  } catch {
    throw new Refusal("the data: URI is not percent-encoded UTF-8");
  }
}

function base64Decode(text: string): Buffer {
  // `Buffer.from` would skip what is not base64.
  try {
    return Buffer.from(atob(text), "latin1");
  } catch {
    throw new Refusal("the data: URI is not valid base64");
  }
}
