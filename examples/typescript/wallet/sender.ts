import { setTimeout as sleep } from "node:timers/promises";
import { BaseError, createPublicClient, type Hex, http, keccak256, RpcRequestError } from "viem";
import type { Address, PrivateKeyAccount, PublicClient, RpcTransactionReceipt } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import type { Call } from "./params.js";

/** What the cheapest transaction costs. */
const BASE_GAS = 21_000n;
/** The most that the wallet tips for a unit of gas, whatever the node suggests. */
const MAX_TIP = 200_000_000_000n;
const NODE_TIMEOUT_MS = 5000;

export interface SenderOptions {
  rpcUrl: string;
  chainId: number;
  privateKey: Hex;
  /** How often to ask for a receipt. */
  pollingMs: number;
}

/** The call has not run, and never will. */
export class NotSent extends Error {}

interface Signed {
  bytes: Hex;
  hash: Hex;
  nonce: number;
}

/** Signs a call once, and follows that transaction to its end. */
export class Sender {
  readonly address: Address;
  isClosed = false;
  private readonly account: PrivateKeyAccount;
  private readonly client: PublicClient;
  /** A node that lags may give a nonce that the wallet has used. */
  private nextNonce = 0;
  /** Batches take turns to sign, or two would get one nonce. */
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly options: SenderOptions) {
    this.account = privateKeyToAccount(options.privateKey);
    this.address = this.account.address;
    this.client = createPublicClient({
      // After a hidden retry, a rejection would not show that the node lacks the transaction.
      transport: http(options.rpcUrl, { retryCount: 0, timeout: NODE_TIMEOUT_MS }),
      // Otherwise a contract could make viem fetch any URL.
      ccipRead: false,
    });
  }

  /** Gives the receipt, however long that takes, or throws `NotSent`. */
  async send(call: Call): Promise<RpcTransactionReceipt> {
    const submitted = this.turn.then(() => this.submit(call));
    this.turn = submitted.catch(() => undefined);
    const signed = await submitted;
    while (!this.isClosed) {
      // A node that fails tells nothing about the transaction, so ask again.
      const fate = await this.follow(signed).catch(() => undefined);
      if (fate === "replaced") throw new NotSent("another transaction has taken its nonce");
      if (fate) return fate;
      await sleep(this.options.pollingMs);
    }
    throw new Error("the wallet is closed");
  }

  close(): void {
    this.isClosed = true;
  }

  private async submit(call: Call): Promise<Signed> {
    const signed = await this.sign(call).catch((error: unknown) => {
      throw new NotSent(String(error));
    });
    try {
      await this.broadcast(signed);
    } catch (error) {
      // The node may have it all the same, and an app that is told otherwise would pay twice.
      const isMissing = await this.isMissing(signed).catch(() => false);
      if (isMissing && isRejection(error)) throw new NotSent(String(error));
    }
    this.nextNonce = signed.nonce + 1;
    return signed;
  }

  private async sign({ to, data, value }: Call): Promise<Signed> {
    const { client, address } = this;
    const [chainId, pending, estimate, fees] = await Promise.all([
      client.getChainId(),
      client.getTransactionCount({ address, blockTag: "pending" }),
      client.estimateGas({ account: address, to, data, value, prepare: false }),
      client.estimateFeesPerGas(),
    ]);
    if (chainId !== this.options.chainId) throw new Error(`the node serves chain ${chainId}`);
    if (estimate < BASE_GAS) throw new Error(`the node estimates only ${estimate} gas`);
    if (fees.maxPriorityFeePerGas > MAX_TIP) throw new Error("the node suggests too high a tip");
    if (!Number.isSafeInteger(pending)) throw new Error("the node gave no nonce");
    if (this.isClosed) throw new Error("the wallet is closed");
    const nonce = Math.max(pending, this.nextNonce);
    const gas = estimate + estimate / 10n;
    const bytes = await this.account.signTransaction({ to, data, value, chainId, nonce, gas, ...fees });
    return { bytes, hash: keccak256(bytes), nonce };
  }

  /** Looks once for the transaction, and offers it again if the node has lost it. */
  private async follow(signed: Signed): Promise<RpcTransactionReceipt | "replaced" | undefined> {
    const receipt = await this.client.request({ method: "eth_getTransactionReceipt", params: [signed.hash] });
    if (receipt) return receipt;
    if (!(await this.isMissing(signed))) return undefined;
    // At `latest`, a node that lags may count a transaction that it cannot show yet.
    const used = await this.client.getTransactionCount({ address: this.address, blockTag: "safe" });
    if (used > signed.nonce) return (await this.isMissing(signed)) ? "replaced" : undefined;
    if (!this.isClosed) await this.broadcast(signed);
    return undefined;
  }

  private async broadcast({ bytes }: Signed): Promise<void> {
    await this.client.sendRawTransaction({ serializedTransaction: bytes });
  }

  private async isMissing({ hash }: Signed): Promise<boolean> {
    return (await this.client.request({ method: "eth_getTransactionByHash", params: [hash] })) === null;
  }
}

/** Whether the node itself said no. A lost answer is not a rejection, and nor is "already known". */
function isRejection(error: unknown): boolean {
  if (!(error instanceof BaseError) || !error.walk((it) => it instanceof RpcRequestError)) return false;
  return !/already ?(known|imported)|^known transaction/i.test(error.details);
}
