import type * as wire from "./messages.js";

/** A value, or a promise of it. */
export type Awaitable<T> = T | PromiseLike<T>;

/**
 * One method for each operation of the protocol. It takes the request's fields and gives the
 * answer's. Throw a `Refusal` where the wallet says no. Any other throw is the outcome `error`.
 */
export interface Adapter {
  hello(request: wire.Hello): Awaitable<wire.Identity>;

  resolve?(request: wire.Resolve): Awaitable<wire.Resolved>;
  connect?(request: wire.Connect): Awaitable<void>;
  simulate?(request: wire.Referenced): Awaitable<wire.Simulation>;
  send?(request: { handle: string }): Awaitable<wire.Sent | wire.Queued>;
  sendReference?(request: wire.Referenced): Awaitable<wire.Sent | wire.Queued>;
  resend?(request: { transaction_hash: wire.Hex }): Awaitable<wire.Sent>;
  discard?(request: { transaction_hash: wire.Hex }): Awaitable<void>;
  pendingReviews?(): Awaitable<{ reviews: readonly string[] }>;
  review?(request: wire.Review): Awaitable<wire.Sent | wire.Queued | wire.Accepted>;
  setPolicy?(request: { rules: wire.Rule[] }): Awaitable<void>;
  read?(request: wire.Referenced): Awaitable<{ results: readonly wire.ReadResult[] }>;

  callsSend?(request: {
    params: wire.SendCallsParams;
  }): Awaitable<wire.Sent | wire.Queued | wire.Accepted>;
  callsRequest?(request: { method: string; params: unknown }): Awaitable<{ result: unknown }>;

  typedDataCheck?(request: {
    request: string;
  }): Awaitable<{ signing_digest: string; request_digest?: string }>;
  typedDataSign?(request: wire.TypedDataSign): Awaitable<wire.Released>;

  txkitValidate?(request: { envelope: string }): Awaitable<{ envelope?: unknown }>;
  txkitReview?(request: wire.TxkitOffer): Awaitable<wire.TxkitAssessment>;
  txkitSendCalls?(request: wire.TxkitOffer): Awaitable<{ request: unknown }>;
  txkitStatus?(request: {
    calls: ("pending" | "abandoned" | "succeeded" | "reverted")[];
  }): Awaitable<{ status: number }>;

  web3mcpValidate?(request: { manifest: string }): Awaitable<void>;
  web3mcpConnect?(request: wire.Web3mcpConnect): Awaitable<void>;
  web3mcpDiscover?(request: { name: string }): Awaitable<{ trust: wire.Web3mcpTrust }>;
  web3mcpTools?(): Awaitable<{ tools: readonly { name: string; description: string }[] }>;
  web3mcpRead?(request: wire.Web3mcpInvoke): Awaitable<{ value: string }>;
  web3mcpPrepare?(request: wire.Web3mcpInvoke): Awaitable<wire.Web3mcpPrepared>;
  web3mcpHandOff?(): Awaitable<{ calls: readonly wire.CallView[] }>;
}
