import type { Hex } from "viem";
import * as z from "zod";
import {
  abiEntry,
  type AbiValue,
  decodeValues,
  type Parameter,
  parameter,
  signature,
  typeList,
} from "./abi.js";
import type { Decode } from "./bundle.js";
import { describe } from "./refusal.js";

/** What a call, or a child of an aggregate, came back with. */
export interface Returned {
  success: boolean;
  return_data: Hex;
}

/** What came of a decode plan. */
export interface Decoded {
  decode_status: "decoded" | "failed" | "not_requested";
  decode_error?: string;
  values?: AbiValue[];
  children?: (Returned & Decoded)[];
}

/** Applies a decode plan. A decode that cannot be done is a result, not an error. */
export function decodeReturned(plan: Decode | undefined, returned: Returned): Decoded {
  if (!plan) return { decode_status: "not_requested" };
  if (!returned.success) return failed("the call reverted");
  try {
    return decode(plan, returned.return_data);
  } catch (error) {
    return failed(describe(error));
  }
}

const NO_CODECS = "this wallet has no semantic codecs";

function decode(plan: Decode, data: Hex): Decoded {
  switch (plan.kind) {
    case "semantic_value":
      return failed(NO_CODECS);
    case "function_result":
    case "abi_parameters": {
      if (plan.semantic_codecs.some((codec) => codec.required)) return failed(NO_CODECS);
      const outputs =
        plan.kind === "abi_parameters"
          ? z.array(parameter).parse(plan.parameters)
          : outputsOf(plan);
      return { decode_status: "decoded", values: decodeValues(outputs, data) };
    }
    case "multicall3": {
      const rows = outputOfType(plan, "(bool,bytes)[]", data) as [boolean, Hex][];
      return decodeChildren(
        plan,
        rows.map(([success, return_data]) => ({ success, return_data })),
      );
    }
    case "function_result_bytes_array": {
      const rows = outputOfType(plan, "bytes[]", data) as Hex[];
      return decodeChildren(
        plan,
        rows.map((return_data) => ({ success: true, return_data })),
      );
    }
  }
}

type Aggregate = Extract<Decode, { kind: "multicall3" | "function_result_bytes_array" }>;

function decodeChildren(plan: Aggregate, returned: Returned[]): Decoded {
  const children = returned.map((child): Returned & Decoded => ({
    ...child,
    decode_status: "not_requested",
  }));
  let fault;
  if ((plan.expected_result_count ?? children.length) !== children.length)
    fault = `${children.length} results came back`;
  for (const { index, required_success, decode } of plan.results ?? []) {
    const child = children[index];
    if (!child) {
      fault ??= `result ${index} is missing`;
      continue;
    }
    Object.assign(child, decodeReturned(decode, child));
    if (required_success && !child.success) fault ??= `result ${index} reverted`;
    if (decode?.required && child.decode_status === "failed")
      fault ??= `result ${index} could not be decoded`;
  }
  return fault === undefined
    ? { decode_status: "decoded", children }
    : { ...failed(fault), children };
}

function outputOfType(plan: Aggregate, type: string, data: Hex): AbiValue | undefined {
  const outputs = outputsOf(plan);
  const position = outputs.findIndex((output) => typeList([output]) === `(${type})`);
  if (position < 0) throw new Error(`${plan.function_name} does not return ${type}`);
  return decodeValues(outputs, data)[position];
}

function outputsOf({ abi, function_name }: { abi: unknown[]; function_name: string }): Parameter[] {
  const [match, overload] = z
    .array(abiEntry)
    .parse(abi)
    .filter((entry) => entry.type === "function")
    .filter((entry) => entry.name === function_name || signature(entry) === function_name);
  if (!match) throw new Error(`the ABI has no function ${function_name}`);
  if (overload) throw new Error(`${function_name} is overloaded: give its full signature`);
  return match.outputs;
}

function failed(decode_error: string): Decoded {
  return { decode_status: "failed", decode_error };
}
