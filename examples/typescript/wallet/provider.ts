import { randomBytes } from "node:crypto";
import { type Address, isAddressEqual, toHex } from "viem";
import { Batch } from "./batch.js";
import { type Call, capabilitiesParams, parse, ProviderError, sendCallsParams, statusParams } from "./params.js";
import { Sender, type SenderOptions } from "./sender.js";

/** More calls than this are too many for an owner to read. */
const MAX_CALLS = 256;

export interface WalletOptions extends SenderOptions {
  /** Shows the calls to the owner, and gives their answer. */
  confirm: (request: { from: Address; calls: Call[] }) => Promise<boolean>;
  /** Shows the owner what has become of a batch. */
  show?: (status: object) => void;
}

/** An EIP-1193 provider with the methods of EIP-5792, for one account, one chain and one app. */
export class WalletProvider {
  private readonly sender: Sender;
  private readonly batches = new Map<string, Batch>();
  /** The ids of requests that wait for the owner. */
  private readonly waiting = new Set<string>();

  constructor(private readonly options: WalletOptions) {
    this.sender = new Sender(options);
  }

  async request({ method, params }: { method: string; params?: unknown }): Promise<unknown> {
    switch (method) {
      case "eth_accounts":
        return [this.sender.address];
      case "eth_chainId":
        return toHex(this.options.chainId);
      case "wallet_sendCalls":
        return this.sendCalls(params);
      case "wallet_getCallsStatus":
        return this.status(params);
      case "wallet_showCallsStatus": {
        const status = this.status(params);
        this.options.show?.(status);
        return null;
      }
      case "wallet_getCapabilities":
        return this.capabilities(params);
      default:
        throw new ProviderError("unsupportedMethod", `${method} is not supported`);
    }
  }

  /** Stops all sending and polling. */
  close(): void {
    this.sender.close();
  }

  private async sendCalls(params: unknown): Promise<{ id: string }> {
    const [request] = parse(sendCallsParams, params);
    const { id = toHex(randomBytes(64)), from = this.sender.address, calls } = request;
    this.checkAccount(from);
    if (request.chainId !== BigInt(this.options.chainId)) {
      throw new ProviderError("unsupportedChain", `chain ${request.chainId} is not supported`);
    }
    for (const [name, { optional }] of [request, ...calls].flatMap((it) => Object.entries(it.capabilities))) {
      if (!optional) throw new ProviderError("unsupportedCapability", `the capability ${name} is not supported`);
    }
    if (request.atomicRequired) throw new ProviderError("notAtomic", "each call goes in its own transaction");
    if (calls.length > MAX_CALLS) throw new ProviderError("tooLarge", `a batch has at most ${MAX_CALLS} calls`);
    if (this.batches.has(id) || this.waiting.has(id)) throw new ProviderError("duplicateId", "the id is in use");

    this.waiting.add(id);
    try {
      if (!(await this.options.confirm({ from, calls }))) throw new ProviderError("rejected", "the owner said no");
      // From here on a failure shows in the status. An error would tell the app that nothing was sent.
      this.batches.set(id, new Batch(this.sender, calls));
      return { id };
    } finally {
      this.waiting.delete(id);
    }
  }

  private status(params: unknown): object {
    const [id] = parse(statusParams, params);
    const batch = this.batches.get(id);
    if (!batch) throw new ProviderError("unknownId", "no batch has this id");
    const { status, receipts } = batch;
    return { version: "2.0.0", id, chainId: toHex(this.options.chainId), status, atomic: false, receipts };
  }

  private capabilities(params: unknown): object {
    const [address, chains] = parse(capabilitiesParams, params);
    this.checkAccount(address);
    const { chainId } = this.options;
    if (chains && !chains.includes(BigInt(chainId))) return {};
    return { [toHex(chainId)]: { atomic: { status: "unsupported" } } };
  }

  private checkAccount(address: Address): void {
    if (!isAddressEqual(address, this.sender.address)) {
      throw new ProviderError("unauthorized", `${address} is not this wallet's account`);
    }
  }
}
