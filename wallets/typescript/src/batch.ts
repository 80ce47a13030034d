import {
  type Address,
  concat,
  decodeErrorResult,
  encodeFunctionData,
  type Hex,
  parseAbi,
} from "viem";
import artifact from "../contracts/BatchAccount.json" with { type: "json" };
import type { Plan, Step } from "./plan.js";
import { Refusal } from "./refusal.js";

/** The wallet's EIP-7702 delegate, built from contracts/BatchAccount.sol. */
export const DELEGATE = {
  address: "0x7702000000000000000000000000000000007075" as Address,
  code: artifact.code as Hex,
};

/** The code of an account that has delegated to it. */
export const DELEGATION = concat(["0xef0100", DELEGATE.address]);

const abi = parseAbi([
  "function runSteps(address[] targets, bytes[] inputs, uint256[] amounts)",
  "error StepFailed(bytes returned, uint16 step)",
]);

/** The error in which the delegate wraps a revert. */
export const WRAPPER_ERROR = "StepFailed(bytes,uint16)";

/** The one call that executes a plan. */
export interface PlanCall {
  to: Address;
  data: Hex;
  value: bigint;
}

/** A single step is sent as it is. Several go through the delegate. */
export function isBatch(plan: Plan): boolean {
  return plan.ordered_steps.length > 1;
}

/** Encodes a plan as one call from its sender. */
export function planCall(plan: Plan): PlanCall {
  const calls = plan.ordered_steps.map(({ transaction: { to, data, value } }) => ({
    to,
    data,
    value,
  }));
  if (calls.some(({ to, data }) => to === plan.sender && data !== "0x")) {
    throw new Refusal(
      "a step may not hand calldata to the account: its delegate could make calls that the policy has not seen",
    );
  }
  if (calls[0] && !isBatch(plan)) return calls[0];
  const args = [
    calls.map(({ to }) => to),
    calls.map(({ data }) => data),
    calls.map(({ value }) => value),
  ] as const;
  return {
    to: plan.sender,
    data: encodeFunctionData({ abi, functionName: "runSteps", args }),
    value: 0n,
  };
}

/** The step that reverted and, if the delegate wrapped them, the step's own revert bytes. */
export function unwrapRevert(plan: Plan, data: Hex): { step?: Step; inner?: Hex } {
  if (!isBatch(plan)) return { step: plan.ordered_steps[0] };
  try {
    const { args } = decodeErrorResult({ abi, data });
    return { step: plan.ordered_steps[args[1] - 1], inner: args[0] };
  } catch {
    // The delegate itself failed, as when it runs out of gas.
    return {};
  }
}
