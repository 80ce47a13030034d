// Puts the wallet behind the suite's adapter protocol: one JSON request a line, one answer a line.
import { createInterface } from "node:readline";
import type { Hex } from "viem";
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

type Mode =
  { mode: "sealed" | "none" } | { mode: "routed"; dns: string; socks5: string; ca_file: string };
type Request =
  | { op: "hello"; timeout_ms: number; network: Mode }
  | { op: "resolve"; artifact_type: string; reference: string }
  | { op: "connect"; rpc_url: string; chain_id: string; private_key: Hex }
  | { op: "simulate" | "send_reference" | "read"; reference: string }
  | { op: "send"; handle: string }
  | { op: "review"; review: string; decision: "approve" | "reject" }
  | { op: "resend" | "discard"; transaction_hash: Hex }
  | { op: "pending_reviews" }
  | { op: "set_policy"; rules: unknown[] };

// `hello` sets the first, and `connect` the second, before any request that needs them.
let network: Network;
let wallet: Wallet;

async function answer(request: Request): Promise<object> {
  switch (request.op) {
    case "hello":
      network = {
        // Sealed mode needs nothing: Node reads NODE_EXTRA_CA_CERTS.
        transport:
          request.network.mode === "routed" ? routedTransport(request.network) : systemTransport,
        timeoutMs: Math.min(20_000, request.timeout_ms / 2),
      };
      return {
        protocol: 1,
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
    case "resolve":
      if (request.artifact_type === "execution_plan") {
        return { outcome: "accepted", plan: view(await resolvePlan(request.reference, network)) };
      }
      if (request.artifact_type !== "read_calls") break;
      await resolveBundle(request.reference, network);
      return { outcome: "accepted" };
    case "connect": {
      const node = chainNode(request.rpc_url, BigInt(request.chain_id), network.timeoutMs);
      wallet = new Wallet(node, privateKeyToAccount(request.private_key), network);
      wallet.policy = [{ effect: "allow" }];
      return { outcome: "ok" };
    }
    case "simulate":
      return { outcome: "ok", ...(await wallet.simulate(request.reference)) };
    case "send":
      return sent(await wallet.send(request.handle));
    case "send_reference":
      return sent(await wallet.sendReference(request.reference));
    case "resend":
      return sent(await wallet.resend(request.transaction_hash));
    case "discard":
      await wallet.discard(request.transaction_hash);
      return { outcome: "ok" };
    case "pending_reviews":
      return { outcome: "ok", reviews: wallet.pendingReviews() };
    case "review":
      if (request.decision === "approve") return sent(await wallet.approve(request.review));
      wallet.reject(request.review);
      return { outcome: "refused", message: "the owner rejected the plan" };
    case "set_policy":
      wallet.policy = rule.array().parse(request.rules);
      return { outcome: "ok" };
    case "read":
      return { outcome: "ok", results: await wallet.read(request.reference) };
  }
  throw new Error(`unsupported request: ${request.op}`);
}

function sent(result: Broadcast | Queued): object {
  if ("review" in result) {
    return { outcome: "queued", review: result.review, plan: view(result.plan) };
  }
  return { outcome: result.isAtNode ? "sent" : "unknown", transaction_hash: result.hash };
}

/** Built from the wallet's parsed values, so that the suite sees what would be signed. */
function view({ chain_id, sender, ordered_steps }: Plan): object {
  const steps = ordered_steps.map(({ kind, transaction: { to, data, value } }) => {
    return { kind, to, data, value: String(value) };
  });
  return { chain_id: String(chain_id), sender, steps };
}

/** Only the wallet's own "no" is a refusal. A bug must not pass for one. */
function failed(error: unknown): object {
  if (!(error instanceof Refusal)) return { outcome: "error", message: String(error) };
  return {
    outcome: "refused",
    message: error.message,
    reason: error instanceof Expired ? "expired" : undefined,
  };
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line) as Request & { id: number };
  console.log(JSON.stringify({ id: request.id, ...(await answer(request).catch(failed)) }));
}
