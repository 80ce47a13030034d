import {
  type AbiParameter,
  decodeAbiParameters,
  encodeAbiParameters,
  type Hex,
  slice,
  toFunctionSelector,
} from "viem";
import * as z from "zod";
import { checkUnfolding } from "./unfolding.js";

/** A decoded value: integers are decimal strings, and tuples are arrays. */
export type AbiValue = string | boolean | AbiValue[];

/** An input or output in a JSON ABI. */
export interface Parameter {
  type: string;
  name?: string;
  components?: Parameter[];
}

const WIDTHS = Array.from({ length: 32 }, (_, index) => index + 1);
const BASE_TYPES = new Set([
  ...["address", "bool", "string", "bytes", "function", "tuple", "int", "uint"],
  ...WIDTHS.flatMap((width) => [`bytes${width}`, `int${width * 8}`, `uint${width * 8}`]),
]);

/** A parameter whose type Solidity knows. */
export const parameter: z.ZodType<Parameter> = z
  .object({
    type: z.string(),
    name: z.string().optional(),
    components: z.lazy(() => z.array(parameter)).optional(),
  })
  .refine(({ type, components }) => {
    const base = /^([a-z0-9]+)(?:\[[0-9]*\])*$/.exec(type)?.[1] ?? "";
    return BASE_TYPES.has(base) && (base !== "tuple" || components !== undefined);
  }, "expected an ABI type");

const parameters = z.array(parameter);
// The owner is shown these names.
const identifier = z.string().regex(/^[A-Za-z_$][\w$]*$/, "expected a Solidity identifier");

/** An entry of a JSON ABI. */
export const abiEntry = z.union([
  z.object({ type: z.enum(["error", "event"]), name: identifier, inputs: parameters }),
  z.object({
    type: z.literal("function").default("function"),
    name: identifier,
    inputs: parameters.default([]),
    outputs: parameters.default([]),
  }),
  z.object({ type: z.enum(["constructor", "fallback", "receive"]), inputs: parameters.optional() }),
]);
export type AbiEntry = z.infer<typeof abiEntry>;

/** The canonical signature, such as `approve(address,uint256)`. */
export function signature(entry: { name: string; inputs: readonly Parameter[] }): string {
  return entry.name + typeList(entry.inputs);
}

/** The canonical types of parameters, in parentheses. */
export function typeList(list: readonly Parameter[]): string {
  const types = list.map(({ type, components }) =>
    type.replace(/^u?int\b/, "$&256").replace(/^tuple/, () => typeList(components ?? [])),
  );
  return `(${types.join(",")})`;
}

/** Decodes by position. Throws if the bytes do not fit the parameters. */
export function decodeValues(list: readonly Parameter[], data: Hex): AbiValue[] {
  checkUnfolding(list, data);
  const positional = list.map(withoutNames);
  // viem checks the range of an integer only when it encodes, and masks an address.
  const numeric = list.map(withAddressesAsIntegers);
  encodeAbiParameters(numeric, decodeAbiParameters(numeric, data));
  return decodeAbiParameters(positional, data).map(toAbiValue);
}

/** A revert that was decoded. */
export interface DecodedError {
  name: string;
  args: AbiValue[];
}

const BUILT_IN_ERRORS: AbiEntry[] = [
  { type: "error", name: "Error", inputs: [{ type: "string" }] },
  { type: "error", name: "Panic", inputs: [{ type: "uint256" }] },
];

/** Decodes revert bytes as one of the ABI's errors or Solidity's own, if any fits. */
export function decodeError(abi: AbiEntry[], data: Hex): DecodedError | undefined {
  for (const entry of [...abi, ...BUILT_IN_ERRORS]) {
    try {
      if (entry.type !== "error" || slice(data, 0, 4) !== toFunctionSelector(signature(entry)))
        continue;
      return { name: entry.name, args: decodeValues(entry.inputs, afterSelector(data)) };
    } catch {
      // Not this error. The caller still has the raw bytes.
    }
  }
  return undefined;
}

/** The arguments in calldata or in revert bytes. */
export function afterSelector(data: Hex): Hex {
  return `0x${data.slice(10)}`;
}

/** viem turns a tuple with names into an object, which loses order and repeated names. */
function withoutNames({ type, components }: Parameter): AbiParameter {
  return components ? { type, components: components.map(withoutNames) } : { type };
}

function withAddressesAsIntegers({ type, components }: Parameter): AbiParameter {
  return components
    ? { type, components: components.map(withAddressesAsIntegers) }
    : { type: type.replace(/^address/, "uint160") };
}

function toAbiValue(value: unknown): AbiValue {
  if (Array.isArray(value)) return value.map(toAbiValue);
  return typeof value === "boolean" ? value : String(value);
}
