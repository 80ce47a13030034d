import { size } from "viem";
import * as z from "zod";
import { abiEntry } from "./abi.js";
import type { Network } from "./download.js";
import { address, hex, parseJson, quantity, serializedWithin } from "./fields.js";
import { fetchBody } from "./reference.js";

/** A validated execution plan. */
export type Plan = z.infer<typeof plan>;
/** One step of a plan. */
export type Step = z.infer<typeof step>;

/** Fetches, verifies and validates the plan behind a reference. */
export async function resolvePlan(reference: string, network: Network): Promise<Plan> {
  return parseJson("the plan", plan, await fetchBody(reference, "execution_plan", network));
}

const KIB = 1024;
const CALLDATA_CAP = 8 * KIB * KIB;

const revertDecode = z.strictObject({
  kind: z.literal("error_result"),
  abi: serializedWithin(64 * KIB)
    .pipe(z.array(abiEntry).min(1).max(128))
    .refine((abi) => abi.some((entry) => entry.type === "error"), "must contain an error"),
  required: z.boolean().optional(),
});

const step = z.strictObject({
  step: z.int(),
  kind: z.enum([
    "approval",
    "execution",
    "allowance_cleanup",
    "signature_dependent_execution",
    "other",
  ]),
  transaction: z.strictObject({
    chain_id: quantity,
    from: address,
    to: address,
    data: hex,
    value: quantity,
    gas: quantity.optional(),
  }),
  revert_decode: revertDecode.optional(),
});

// Characters are code points, not the UTF-16 units that `length` counts.
const instruction = z.string().regex(/^.{1,2000}$/su, "expected 1 to 2,000 characters");
const noRetry = z.strictObject({ action: z.enum(["reprepare_plan", "user_review"]), instruction });

const failurePolicy = z.strictObject({
  rpc_error: z.strictObject({
    action: z.enum(["retry_same_plan", "reprepare_plan", "user_review"]),
    instruction,
  }),
  execution_reverted: noRetry,
  simulation_setup_error: noRetry,
});
/** What the agent should do about each class of simulation failure. */
export type FailurePolicy = z.infer<typeof failurePolicy>;

const plan = z
  .strictObject({
    schema_version: z.literal("1"),
    chain_id: quantity,
    caip2_chain_id: z.string(),
    sender: address,
    ordered_steps: z.array(step).min(1).max(4096),
    required_capabilities: z.array(z.literal("atomic_batch")).max(32).optional(),
    extensions: serializedWithin(64 * KIB)
      .pipe(z.looseObject({}))
      .optional(),
    simulation_failure_policy: failurePolicy.optional(),
  })
  // A transform, unlike a refinement, runs only once every field is valid.
  .transform((parsed, context) => {
    const fault = (message: string, ...path: (string | number)[]): void => {
      context.addIssue({ code: "custom", message, path });
    };
    if (parsed.caip2_chain_id !== `eip155:${parsed.chain_id}`)
      fault("does not match chain_id", "caip2_chain_id");
    let calldata = 0;
    for (const [index, { step, transaction }] of parsed.ordered_steps.entries()) {
      if (step !== index + 1) fault(`expected step ${index + 1}`, "ordered_steps", index);
      if (transaction.chain_id !== parsed.chain_id)
        fault("is for another chain", "ordered_steps", index);
      if (transaction.from !== parsed.sender)
        fault("is not from the sender", "ordered_steps", index);
      calldata += size(transaction.data);
    }
    if (calldata > CALLDATA_CAP)
      fault(`has over ${CALLDATA_CAP} bytes of calldata`, "ordered_steps");
    return parsed;
  });
