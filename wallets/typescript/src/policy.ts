import {
  decodeAbiParameters,
  encodeAbiParameters,
  type AbiFunction,
  type Hex,
  parseAbiItem,
  toFunctionSelector,
} from "viem";
import * as z from "zod";
import { afterSelector } from "./abi.js";
import { address, hex, quantity } from "./fields.js";
import type { Plan, Step } from "./plan.js";

// An address is compared as the number that it spells.
const number = z
  .string()
  .regex(/^(-?[0-9]+|0x[0-9a-fA-F]+)$/)
  .transform((text) => BigInt(text))
  .nullish();
const condition = z.object({ equals: number, min: number, max: number });

/** One rule of the owner's signing policy. */
export const rule = z.object({
  effect: z.enum(["allow", "review", "deny"]),
  chain_id: quantity.nullish(),
  to: address.nullish(),
  value: condition.nullish(),
  data: hex.nullish(),
  function: z
    .string()
    .transform((text) => parseAbiItem(`function ${text}`) as AbiFunction)
    .nullish(),
  args: z.array(condition).nullish(),
});
export type Rule = z.infer<typeof rule>;

/** The strictest effect among the plan's steps. A step that no rule matches goes to review. */
export function judge(rules: Rule[], plan: Plan): Rule["effect"] {
  const effects = plan.ordered_steps.map((step) => {
    const met = rules.filter((rule) => matches(rule, step)).map((rule) => rule.effect);
    return met.includes("deny") ? "deny" : (met[0] ?? "review");
  });
  if (effects.includes("deny")) return "deny";
  return effects.includes("review") ? "review" : "allow";
}

function matches(rule: Rule, { transaction }: Step): boolean {
  if (rule.chain_id != null && rule.chain_id !== transaction.chain_id) return false;
  if (rule.to != null && rule.to !== transaction.to) return false;
  if (rule.value != null && !meets(rule.value, transaction.value)) return false;
  if (rule.data != null && rule.data !== transaction.data) return false;
  if (rule.function == null) return true;
  if (!transaction.data.startsWith(toFunctionSelector(rule.function))) return false;

  const args = canonicalArguments(rule.function, afterSelector(transaction.data));
  // The contract may still accept such calldata, so only an allow rule lets go of it.
  if (!args) return rule.effect !== "allow";
  return (rule.args ?? []).every((condition, index) => meets(condition, args[index]));
}

function canonicalArguments({ inputs }: AbiFunction, encoded: Hex): readonly unknown[] | undefined {
  try {
    const args = decodeAbiParameters(inputs, encoded);
    return encodeAbiParameters(inputs, args).toLowerCase() === encoded ? args : undefined;
  } catch {
    return undefined;
  }
}

function meets({ equals, min, max }: z.infer<typeof condition>, argument: unknown): boolean {
  if (equals == null && min == null && max == null) return true;
  const value = number.safeParse(String(argument)).data;
  return (
    value != null &&
    value === (equals ?? value) &&
    value >= (min ?? value) &&
    value <= (max ?? value)
  );
}
