import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { get } from "node:https";
import { isIP, type Socket } from "node:net";
import { addAbortSignal, type Transform, Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { connect as connectTls } from "node:tls";
import { createBrotliDecompress, createGunzip, createInflate } from "node:zlib";
import { admit } from "./admission.js";
import { describe, Expired, Refusal } from "./refusal.js";
import type { Transport } from "./transport.js";

/** How bodies are fetched. */
export interface Network {
  transport: Transport;
  /** For the whole fetch, from the look-up to the last byte. */
  timeoutMs: number;
}

const DECODERS = new Map<string, () => Transform>([
  ["gzip", createGunzip],
  ["deflate", createInflate],
  ["br", createBrotliDecompress],
]);
const MAX_ENCODINGS = 4;

/** Fetches a public https URL, and gives up once the decompressed body passes `limit` bytes. */
export async function download(url: string, limit: number, network: Network): Promise<Buffer> {
  const finished = new AbortController();
  let timer;
  // A race, because the system resolver cannot be cancelled.
  const deadline = new Promise<never>((_, reject) => {
    timer = setTimeout(
      reject,
      network.timeoutMs,
      new Error(`no body after ${network.timeoutMs} ms`),
    );
  });
  try {
    const body = request(url, network.transport, finished.signal).then((response) =>
      readBody(response, limit),
    );
    return await Promise.race([body, deadline]);
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal(`the fetch failed: ${describe(error)}`);
  } finally {
    clearTimeout(timer);
    finished.abort();
  }
}

async function request(
  text: string,
  transport: Transport,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const { url, host, addresses } = await admit(text, transport);
  const socket = await connectToAny(addresses, transport, signal);
  const servername = isIP(host) ? undefined : host;
  const outgoing = get(url, {
    signal,
    headers: {
      host: url.host,
      accept: "application/json",
      "accept-encoding": [...DECODERS.keys()].join(", "),
    },
    createConnection: () => connectTls({ socket, host, servername, ca: transport.ca }),
  });
  const [response] = (await once(outgoing, "response")) as [IncomingMessage];
  // From here on, the response reports a broken connection.
  outgoing.on("error", (error) => response.destroy(error));
  return response;
}

async function connectToAny(
  addresses: string[],
  transport: Transport,
  signal: AbortSignal,
): Promise<Socket> {
  let failure: unknown;
  for (const address of addresses) {
    signal.throwIfAborted();
    try {
      const socket = await transport.connect(address, 443);
      // The TLS socket above this one reports its errors.
      return addAbortSignal(
        signal,
        socket.on("error", () => undefined),
      );
    } catch (error) {
      failure = error;
    }
  }
  throw failure;
}

async function readBody(response: IncomingMessage, limit: number): Promise<Buffer> {
  if (response.statusCode === 404) throw new Expired();
  if (response.statusCode !== 200) {
    throw new Refusal(
      `the producer answered ${String(response.statusCode)}, not 200 (redirects are not followed)`,
    );
  }
  const chunks: Buffer[] = [];
  let length = 0;
  const sink = new Writable({
    write(chunk: Buffer, _encoding, done) {
      chunks.push(chunk);
      length += chunk.length;
      done(length > limit ? new Refusal(`the body is over ${limit} bytes`) : null);
    },
  });
  await pipeline([response, ...decoders(response.headers["content-encoding"] ?? ""), sink]);
  return Buffer.concat(chunks);
}

function decoders(header: string): Transform[] {
  const names = header
    .split(",")
    .map((name) => name.trim().toLowerCase())
    .filter((name) => name !== "" && name !== "identity");
  if (names.length > MAX_ENCODINGS)
    throw new Refusal(`the body has over ${MAX_ENCODINGS} content encodings`);
  return names.reverse().map((name) => {
    const create = DECODERS.get(name === "x-gzip" ? "gzip" : name);
    if (!create) throw new Refusal(`unknown content encoding ${name}`);
    return create();
  });
}
