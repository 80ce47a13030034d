import { createInterface } from "node:readline";
import type { Adapter } from "./adapter.js";
import { Refusal } from "./refusal.js";
import { logToStderr, writeLine } from "./stdout.js";
import { describe, fieldsOf } from "./thrown.js";

const PROTOCOL = 1;
/** How long requests that came before the end of stdin may still take. */
const LAST_ANSWER_MS = 2000;

const [OK, ACCEPTED] = [{ outcome: "ok" }, { outcome: "accepted" }];
const GIVEN_BY_THE_METHOD = {};

/** What is added to the answer of each method. */
const USUAL_FIELDS: Record<keyof Adapter, object> = {
  hello: { protocol: PROTOCOL },
  resolve: ACCEPTED,
  connect: OK,
  simulate: OK,
  send: GIVEN_BY_THE_METHOD,
  sendReference: GIVEN_BY_THE_METHOD,
  resend: GIVEN_BY_THE_METHOD,
  discard: OK,
  pendingReviews: OK,
  review: GIVEN_BY_THE_METHOD,
  setPolicy: OK,
  read: OK,
  callsSend: GIVEN_BY_THE_METHOD,
  callsRequest: ACCEPTED,
  typedDataCheck: ACCEPTED,
  typedDataSign: ACCEPTED,
  txkitValidate: ACCEPTED,
  txkitReview: ACCEPTED,
  txkitSendCalls: ACCEPTED,
  txkitStatus: ACCEPTED,
  web3mcpValidate: ACCEPTED,
  web3mcpConnect: ACCEPTED,
  web3mcpDiscover: ACCEPTED,
  web3mcpTools: ACCEPTED,
  web3mcpRead: ACCEPTED,
  web3mcpPrepare: ACCEPTED,
  web3mcpHandOff: ACCEPTED,
};

/** Options of `serve`. */
export interface ServeOptions {
  /** Turns the wallet's own error for a "no" into a `Refusal`. Give `undefined` for any other. */
  asRefusal?: (error: unknown) => Refusal | undefined;
}

/**
 * Serves the protocol on stdin and stdout, and ends the process when stdin closes. All else that
 * is written to `process.stdout` goes to stderr.
 *
 * ```ts
 * await serve({
 *   hello: () => ({ name: "my-wallet", version: "1.0.0", profiles: ["plan"] }),
 *   resolve: async ({ reference }) => ({ plan: await wallet.resolve(reference) }),
 * });
 * ```
 */
export async function serve(adapter: Adapter, options: ServeOptions = {}): Promise<never> {
  logToStderr();
  const lines = createInterface({ input: process.stdin, crlfDelay: Infinity });
  // A wallet that never answers must not outlive the suite.
  lines.once("close", () => setTimeout(() => process.exit(1), LAST_ANSWER_MS));
  for await (const line of lines) {
    if (line.trim()) await writeLine(await answer(adapter, line, options));
  }
  // The wallet's timers and sockets would keep the process alive.
  process.exit();
}

async function answer(adapter: Adapter, line: string, options: ServeOptions): Promise<string> {
  let id: unknown = null;
  try {
    const { id: given = null, op, ...request } = fieldsOf(JSON.parse(line));
    id = given;
    return JSON.stringify({ ...(await call(adapter, op, request)), id });
  } catch (error) {
    return JSON.stringify({ ...failure(options.asRefusal?.(error) ?? error), id });
  }
}

async function call(adapter: Adapter, op: unknown, request: object): Promise<object> {
  if (typeof op !== "string") throw new Error("the request has no `op`");
  const name = op.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  const method = fieldsOf(adapter)[name];
  if (!isOperation(name) || typeof method !== "function") {
    throw new Error(`the adapter does not implement \`${op}\``);
  }
  return { ...USUAL_FIELDS[name], ...fieldsOf(await method.call(adapter, request)) };
}

function isOperation(name: string): name is keyof Adapter {
  return Object.hasOwn(USUAL_FIELDS, name);
}

/** Only the wallet's own "no" is a refusal. A bug must not pass for one. */
function failure(error: unknown): object {
  if (error instanceof Refusal) {
    return { outcome: "refused", message: error.message, code: error.code, reason: error.reason };
  }
  // The suite shows the end of the log with the failure, so the stack goes there.
  console.error(error);
  return { outcome: "error", message: describe(error) };
}
