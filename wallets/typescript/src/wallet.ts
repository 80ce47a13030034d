import { randomUUID } from "node:crypto";
import { type Hex, isAddressEqual, keccak256, type PrivateKeyAccount } from "viem";
import { broadcast, lookUp, sign } from "./broadcast.js";
import { resolveBundle } from "./bundle.js";
import type { Network } from "./download.js";
import type { ChainNode } from "./node.js";
import { type Plan, resolvePlan } from "./plan.js";
import { judge, type Rule } from "./policy.js";
import { readBundle, type ReadResult } from "./reads.js";
import { describe, Refusal } from "./refusal.js";
import { type Failure, simulate } from "./simulation.js";

const HANDLE_LIFETIME_MS = 10 * 60 * 1000;

/** A signed plan. Unless the node is known to have it, it waits for `resend` or `discard`. */
export interface Broadcast {
  hash: Hex;
  isAtNode: boolean;
}

/** A plan that waits for the owner. */
export interface Queued {
  review: string;
  plan: Plan;
}

/** One account on one chain. Its methods are called one at a time, and throw `Refusal` to say no. */
export class Wallet {
  /** The owner's signing policy. Without rules, every plan goes to review. */
  policy: Rule[] = [];
  private readonly handles = new Map<string, Plan>();
  private readonly reviews = new Map<string, Plan>();
  /** The signed bytes whose fate is unknown. Nothing else is signed while they hold their nonce. */
  private unsettled?: Hex;

  constructor(
    private readonly node: ChainNode,
    private readonly account: PrivateKeyAccount,
    private readonly network: Network,
  ) {}

  /** Resolves and simulates a plan. One that succeeds gets a handle, which is good for one `send`. */
  async simulate(reference: string): Promise<{ handle: string } | { failure: Failure }> {
    const plan = await this.resolve(reference);
    const failure = await simulate(this.node, plan);
    if (failure) return { failure };
    const handle = randomUUID();
    this.handles.set(handle, plan);
    setTimeout(() => this.handles.delete(handle), HANDLE_LIFETIME_MS).unref();
    return { handle };
  }

  /** Sends a simulated plan, or queues it for the owner. */
  async send(handle: string): Promise<Broadcast | Queued> {
    return this.sendPlan(take(this.handles, handle, "handle"));
  }

  /** The same, straight from a reference. */
  async sendReference(reference: string): Promise<Broadcast | Queued> {
    return this.sendPlan(await this.resolve(reference));
  }

  /** Offers the same bytes again. */
  async resend(hash: Hex): Promise<Broadcast> {
    return this.broadcast(this.requireUnsettled(hash));
  }

  /** Gives them up, if the node does not have them. */
  async discard(hash: Hex): Promise<void> {
    this.requireUnsettled(hash);
    const isAtNode = await lookUp(this.node, hash);
    if (isAtNode === undefined) throw new Refusal("the node cannot say whether it has it");
    this.unsettled = undefined;
    if (isAtNode) throw new Refusal("the node has the transaction");
  }

  /** The reviews that wait for the owner. */
  pendingReviews(): string[] {
    return [...this.reviews.keys()];
  }

  /** Sends a queued plan, unless the chain or the policy has turned against it since. */
  async approve(review: string): Promise<Broadcast> {
    const plan = take(this.reviews, review, "review");
    await this.recheck(plan);
    return this.submit(plan);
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

  private async resolve(reference: string): Promise<Plan> {
    const plan = await resolvePlan(reference, this.network);
    this.requireChain(plan.chain_id);
    if (!isAddressEqual(plan.sender, this.account.address)) {
      throw new Refusal(
        `the plan is for ${plan.sender}, and the account is ${this.account.address}`,
      );
    }
    return plan;
  }

  private async sendPlan(plan: Plan): Promise<Broadcast | Queued> {
    if ((await this.recheck(plan)) === "allow") return this.submit(plan);
    const review = randomUUID();
    this.reviews.set(review, plan);
    return { review, plan };
  }

  /** A simulation is not an authorization: both checks are made anew before each signature. */
  private async recheck(plan: Plan): Promise<"allow" | "review"> {
    const failure = await simulate(this.node, plan);
    if (failure) throw new Refusal(`${failure.message}. ${failure.instruction}`);
    const effect = judge(this.policy, plan);
    if (effect === "deny") throw new Refusal("the owner's policy denies this plan");
    return effect;
  }

  private async submit(plan: Plan): Promise<Broadcast> {
    if (this.unsettled) throw new Refusal("an earlier transaction must be resent or discarded");
    return this.broadcast(await sign(this.node, this.account, plan).catch(refuseNodeError));
  }

  private async broadcast(signed: Hex): Promise<Broadcast> {
    this.unsettled = undefined;
    const isAtNode = await broadcast(this.node, signed);
    if (!isAtNode) this.unsettled = signed;
    return { hash: keccak256(signed), isAtNode };
  }

  private requireUnsettled(hash: Hex): Hex {
    if (this.unsettled && keccak256(this.unsettled) === hash) return this.unsettled;
    throw new Refusal("unknown transaction");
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

/** viem throws a plain `TypeError` on some answers of the wrong shape, so any error is the node's. */
function refuseNodeError(error: unknown): never {
  throw error instanceof Refusal ? error : new Refusal(`the node failed: ${describe(error)}`);
}
