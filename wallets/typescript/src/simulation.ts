import {
  BaseError,
  type Hex,
  MethodNotFoundRpcError,
  MethodNotSupportedRpcError,
  type StateOverride,
} from "viem";
import { getBalance, getCode, simulateBlocks } from "viem/actions";
import { type DecodedError, decodeError } from "./abi.js";
import { DELEGATE, DELEGATION, isBatch, planCall, unwrapRevert } from "./batch.js";
import { type ChainNode, checkChain, revertBytes, UnfitNode } from "./node.js";
import type { FailurePolicy, Plan } from "./plan.js";
import { describe } from "./refusal.js";

/** Why a simulation failed, and what the agent should do about it. */
export interface Failure {
  class: keyof FailurePolicy;
  action: string;
  instruction: string;
  message: string;
  revert_data?: Hex;
  inner_revert_data?: Hex;
  error?: DecodedError;
}

const DEFAULT_POLICY: FailurePolicy = {
  rpc_error: {
    action: "retry_same_plan",
    instruction: "The node failed, not the calls. Try this plan again.",
  },
  execution_reverted: {
    action: "reprepare_plan",
    instruction: "The calls reverted. Ask the producer for a new plan.",
  },
  simulation_setup_error: {
    action: "user_review",
    instruction: "Ask the owner to check the network's settings.",
  },
};

/** Runs the plan's exact call against current state. Returns nothing if it succeeds. */
export async function simulate(node: ChainNode, plan: Plan): Promise<Failure | undefined> {
  const call = planCall(plan);
  try {
    await checkChain(node);
    if (
      isBatch(plan) &&
      (await getCode(node.client, { address: DELEGATE.address })) !== DELEGATE.code
    ) {
      throw new UnfitNode("the wallet's batch delegate is not on this chain");
    }
    // A node reports this as an error of the request, which would read as worth a retry.
    if (call.value > (await getBalance(node.client, { address: plan.sender }))) {
      return failure(plan, "execution_reverted", "the account holds less than the plan sends");
    }
    const [block] = await simulateBlocks(node.client, {
      blocks: [{ calls: [{ account: plan.sender, ...call }], stateOverrides: asDelegated(plan) }],
    });
    const result = block?.calls[0];
    if (!result) return failure(plan, "rpc_error", "the node gave no result");
    return result.status === "success" ? undefined : reverted(plan, revertBytes(result.data));
  } catch (error) {
    if (error instanceof UnfitNode) return failure(plan, "simulation_setup_error", error.message);
    const unsupported =
      error instanceof BaseError &&
      error.walk(
        (cause) =>
          cause instanceof MethodNotFoundRpcError || cause instanceof MethodNotSupportedRpcError,
      );
    return failure(plan, unsupported ? "simulation_setup_error" : "rpc_error", describe(error));
  }
}

/** Stands in for the authorization, which is not signed until the plan may be sent. */
export function asDelegated(plan: Plan): StateOverride | undefined {
  return isBatch(plan) ? [{ address: plan.sender, code: DELEGATION }] : undefined;
}

function reverted(plan: Plan, data: Hex): Failure {
  const { step, inner } = unwrapRevert(plan, data);
  return {
    ...failure(
      plan,
      "execution_reverted",
      step ? `step ${step.step} reverted` : "the batch reverted",
    ),
    revert_data: data,
    inner_revert_data: inner,
    error: decodeError(step?.revert_decode?.abi ?? [], inner ?? data),
  };
}

function failure(plan: Plan, kind: Failure["class"], message: string): Failure {
  return { class: kind, message, ...(plan.simulation_failure_policy ?? DEFAULT_POLICY)[kind] };
}
