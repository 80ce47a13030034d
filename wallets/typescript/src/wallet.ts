import { randomUUID } from "node:crypto";
import { BaseError, type Hex, isAddressEqual, type PrivateKeyAccount } from "viem";
import { broadcast } from "./broadcast.js";
import { resolveBundle } from "./bundle.js";
import type { Network } from "./download.js";
import type { ChainNode } from "./node.js";
import { type Plan, resolvePlan } from "./plan.js";
import { judge, type Rule } from "./policy.js";
import { readBundle, type ReadResult } from "./reads.js";
import { describe, Refusal } from "./refusal.js";
import { type Failure, simulate } from "./simulation.js";

const HANDLE_LIFETIME_MS = 10 * 60 * 1000;

/** One account on one chain. Its methods are called one at a time, and throw `Refusal` to say no. */
export class Wallet {
  /** The owner's signing policy. Without rules, every plan goes to review. */
  policy: Rule[] = [];
  private readonly handles = new Map<string, Plan>();
  private readonly reviews = new Map<string, Plan>();

  constructor(
    private readonly node: ChainNode,
    private readonly account: PrivateKeyAccount,
    private readonly network: Network,
  ) {}

  /** Resolves and simulates a plan. One that succeeds gets a handle, which is good for one `send`. */
  async simulate(reference: string): Promise<{ handle: string } | { failure: Failure }> {
    const plan = await resolvePlan(reference, this.network);
    this.requireChain(plan.chain_id);
    if (!isAddressEqual(plan.sender, this.account.address)) {
      throw new Refusal(
        `the plan is for ${plan.sender}, and the account is ${this.account.address}`,
      );
    }
    const failure = await simulate(this.node, plan);
    if (failure) return { failure };
    const handle = randomUUID();
    this.handles.set(handle, plan);
    setTimeout(() => this.handles.delete(handle), HANDLE_LIFETIME_MS).unref();
    return { handle };
  }

  /** Sends a simulated plan, or queues it for the owner. */
  async send(handle: string): Promise<{ hash: Hex } | { review: string; plan: Plan }> {
    const plan = take(this.handles, handle, "handle");
    if ((await this.recheck(plan)) === "allow") return { hash: await this.broadcast(plan) };
    const review = randomUUID();
    this.reviews.set(review, plan);
    return { review, plan };
  }

  /** The reviews that wait for the owner. */
  pendingReviews(): string[] {
    return [...this.reviews.keys()];
  }

  /** Sends a queued plan, unless the chain or the policy has turned against it since. */
  async approve(review: string): Promise<Hex> {
    const plan = take(this.reviews, review, "review");
    await this.recheck(plan);
    return this.broadcast(plan);
  }

  /** Drops a queued plan. */
  reject(review: string): void {
    take(this.reviews, review, "review");
  }

  /** Resolves a read bundle and makes its calls. */
  async read(reference: string): Promise<ReadResult[]> {
    const bundle = await resolveBundle(reference, this.network);
    this.requireChain(bundle.chain_id);
    return readBundle(this.node, bundle).catch(refuseNodeError);
  }

  /** A simulation is not an authorization: both checks are made anew before each signature. */
  private async recheck(plan: Plan): Promise<"allow" | "review"> {
    const failure = await simulate(this.node, plan);
    if (failure) throw new Refusal(`${failure.message}. ${failure.instruction}`);
    const effect = judge(this.policy, plan);
    if (effect === "deny") throw new Refusal("the owner's policy denies this plan");
    return effect;
  }

  private broadcast(plan: Plan): Promise<Hex> {
    return broadcast(this.node, this.account, plan).catch(refuseNodeError);
  }

  private requireChain(chainId: bigint): void {
    if (chainId !== this.node.chainId) {
      throw new Refusal(
        `this is for chain ${chainId}, and the wallet is on chain ${this.node.chainId}`,
      );
    }
  }
}

function take(plans: Map<string, Plan>, key: string, what: string): Plan {
  const plan = plans.get(key);
  if (!plan) throw new Refusal(`unknown ${what}`);
  plans.delete(key);
  return plan;
}

function refuseNodeError(error: unknown): never {
  throw error instanceof BaseError ? new Refusal(`the node failed: ${describe(error)}`) : error;
}
