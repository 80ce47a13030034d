// Puts the wallet behind the suite's adapter protocol.
import * as protocol from "plan-conformance-adapter";
import { privateKeyToAccount } from "viem/accounts";
import { DELEGATE, WRAPPER_ERROR } from "./batch.js";
import { resolveBundle } from "./bundle.js";
import type { Network } from "./download.js";
import { chainNode } from "./node.js";
import { type Plan, resolvePlan } from "./plan.js";
import { rule } from "./policy.js";
import { Expired, Refusal } from "./refusal.js";
import { routedTransport } from "./routed.js";
import { systemTransport } from "./transport.js";
import { type Broadcast, type Queued, Wallet } from "./wallet.js";

// `hello` sets the first, and `connect` the second, before any request that needs them.
let network: Network;
let wallet: Wallet;

const adapter: protocol.Adapter = {
  hello(request) {
    network = {
      // Sealed mode needs nothing: Node reads NODE_EXTRA_CA_CERTS.
      transport:
        request.network.mode === "routed" ? routedTransport(request.network) : systemTransport,
      timeoutMs: Math.min(20_000, request.timeout_ms / 2),
    };
    return {
      name: "typescript-wallet",
      version: "0.1.0",
      profiles: ["plan", "fetch", "execute", "policy", "reads"],
      features: [
        "unknown_fate",
        "send_reference",
        "any_rule_order",
        "missing_delegate",
        "wrapper_error",
      ],
      predeploys: [DELEGATE],
      wrapper_error: WRAPPER_ERROR,
    };
  },

  async resolve({ artifact_type, reference }) {
    if (artifact_type === "execution_plan") {
      return { plan: view(await resolvePlan(reference, network)) };
    }
    if (artifact_type !== "read_calls") throw new Error(`unsupported type: ${artifact_type}`);
    await resolveBundle(reference, network);
    return {};
  },

  connect({ rpc_url, chain_id, private_key }) {
    const node = chainNode(rpc_url, BigInt(chain_id), network.timeoutMs);
    wallet = new Wallet(node, privateKeyToAccount(private_key), network);
    wallet.policy = [{ effect: "allow" }];
  },

  simulate: ({ reference }) => wallet.simulate(reference),
  send: async ({ handle }) => sent(await wallet.send(handle)),
  sendReference: async ({ reference }) => sent(await wallet.sendReference(reference)),
  resend: async ({ transaction_hash }) => broadcast(await wallet.resend(transaction_hash)),
  discard: ({ transaction_hash }) => wallet.discard(transaction_hash),
  pendingReviews: () => ({ reviews: wallet.pendingReviews() }),

  async review({ review, decision }) {
    if (decision === "approve") return sent(await wallet.approve(review));
    wallet.reject(review);
    throw new protocol.Refusal("the owner rejected the plan");
  },

  setPolicy({ rules }) {
    wallet.policy = rule.array().parse(rules);
  },

  read: async ({ reference }) => ({ results: await wallet.read(reference) }),
};

function sent(result: Broadcast | Queued): protocol.Sent | protocol.Queued {
  if (!("review" in result)) return broadcast(result);
  return { outcome: "queued", review: result.review, plan: view(result.plan) };
}

function broadcast({ isAtNode, hash }: Broadcast): protocol.Sent {
  return { outcome: isAtNode ? "sent" : "unknown", transaction_hash: hash };
}

/** Built from the wallet's parsed values, so that the suite sees what would be signed. */
function view({ chain_id, sender, ordered_steps }: Plan): protocol.PlanView {
  const steps = ordered_steps.map(({ kind, transaction: { to, data, value } }) => {
    return { kind, to, data, value: String(value) };
  });
  return { chain_id: String(chain_id), sender, steps };
}

/** Only the wallet's own "no" is a refusal. A bug must not pass for one. */
function asRefusal(error: unknown): protocol.Refusal | undefined {
  if (!(error instanceof Refusal)) return undefined;
  const reason = error instanceof Expired ? "expired" : undefined;
  return new protocol.Refusal(error.message, { reason });
}

await protocol.serve(adapter, { asRefusal });
