import { inspect } from "node:util";
import type { Adapter, Awaitable } from "./adapter.js";
import type { Accepted, Hex, Identity, SendCallsParams, Sent } from "./messages.js";
import { Owner } from "./owner.js";
import { Refusal } from "./refusal.js";

/** What a wallet of the `calls` profile may have. docs/calls.md says what each means. */
export type CallsFeature =
  | "batches"
  | "atomic"
  | "owner"
  | "from_and_chain"
  | "wallet_call_api"
  | "constructors"
  | "missing_delegate";

/** Who the wallet is, and how to make one. */
export interface CallsOptions<Wallet = CallsWallet>
  extends Pick<Identity, "name" | "version" | "remarks" | "cache_ms" | "predeploys"> {
  features: readonly CallsFeature[];
  /** Makes a fresh wallet for each case. A throw is the adapter's `error`, unless it is a `Refusal`. */
  connect: (connection: CallsConnection) => Awaitable<Wallet>;
}

/** The node, the account and the owner for one case. */
export interface CallsConnection {
  rpcUrl: string;
  chainId: number;
  privateKey: Hex;
  address: Hex;
  /** An EIP-7702 delegate, for a wallet that brings none. */
  batchDelegate: Hex;
  /** Hook this to the wallet's confirmation. Without the feature `owner` it approves at once. */
  askOwner: () => Promise<boolean>;
}

/** A connected wallet. Whatever `send` or `request` throws is its refusal. */
export interface CallsWallet {
  /**
   * Gives the result of `wallet_sendCalls` with the feature `wallet_call_api`, and else the
   * transaction's hash. This `askOwner` is bound to this one request.
   */
  send(params: SendCallsParams, askOwner: () => Promise<boolean>): Awaitable<unknown>;
  /** With `wallet_call_api`: the other methods of EIP-5792. */
  request?(method: string, params: unknown): Awaitable<unknown>;
  /** Stops the wallet's timers and sockets, before the next case. */
  close?(): Awaitable<unknown>;
}

/** Builds an adapter for the `calls` profile. Pass it to `serve`. */
export function callsAdapter(options: CallsOptions): Adapter {
  const { name, version, features, remarks, cache_ms, predeploys } = options;
  let connection: { wallet: CallsWallet; owner: Owner } | undefined;

  function connected() {
    if (!connection) throw new Error("no wallet is connected");
    return connection;
  }

  function ifOwned(ask: () => Promise<boolean>): () => Promise<boolean> {
    return features.includes("owner") ? ask : () => Promise.resolve(true);
  }

  function ending(value: unknown): Sent | Accepted {
    if (features.includes("wallet_call_api")) return { outcome: "accepted", result: value ?? null };
    if (typeof value === "string") return { outcome: "sent", transaction_hash: value };
    throw new Error(`without \`wallet_call_api\`, \`send\` must give a hash, not ${inspect(value)}`);
  }

  return {
    hello: () => ({ name, version, profiles: ["calls"], features, remarks, cache_ms, predeploys }),

    async connect(request) {
      const previous = connection;
      connection = undefined;
      previous?.owner.leave();
      await previous?.wallet.close?.();

      const chainId = Number(request.chain_id);
      if (!Number.isSafeInteger(chainId)) {
        throw new Error(`the chain id ${request.chain_id} does not fit a number`);
      }
      const owner = new Owner();
      const wallet = await options.connect({
        rpcUrl: request.rpc_url,
        chainId,
        privateKey: request.private_key,
        address: request.address,
        batchDelegate: request.batch_delegate,
        askOwner: ifOwned(() => owner.ask()),
      });
      connection = { wallet, owner };
    },

    callsSend({ params }) {
      const { wallet, owner } = connected();
      return owner.start(async (ask) => ending(await refusing(() => wallet.send(params, ifOwned(ask)))));
    },

    async callsRequest({ method, params }) {
      const { wallet } = connected();
      if (!wallet.request) throw new Error("`wallet_call_api` needs a wallet with `request`");
      return { result: (await refusing(() => wallet.request?.(method, params))) ?? null };
    },

    review: (request) => connected().owner.review(request),
    pendingReviews: () => ({ reviews: connected().owner.pendingReviews() }),
  };
}

/** An app cannot tell a wallet's "no" from its bug, so each error is a refusal. */
async function refusing(action: () => unknown): Promise<unknown> {
  try {
    return await action();
  } catch (error) {
    throw Refusal.from(error);
  }
}
