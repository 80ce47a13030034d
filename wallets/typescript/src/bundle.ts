import * as z from "zod";
import type { Parameter } from "./abi.js";
import type { Network } from "./download.js";
import { address, hex, parseJson, quantity } from "./fields.js";
import { fetchBody } from "./reference.js";

/** A validated read bundle. */
export type Bundle = z.infer<typeof bundle>;

/** How to decode the bytes that a call returns. */
export type Decode =
  | z.infer<typeof functionResult | typeof abiParameters | typeof semanticValue>
  | (z.infer<typeof aggregate> & {
      kind: "multicall3" | "function_result_bytes_array";
      results?: Child[];
    });

interface Child {
  index: number;
  required_success?: boolean;
  decode?: Decode;
}

/** Fetches, verifies and validates the read bundle behind a reference. */
export async function resolveBundle(reference: string, network: Network): Promise<Bundle> {
  return parseJson("the read bundle", bundle, await fetchBody(reference, "read_calls", network));
}

const required = z.boolean().optional();
const count = z.int().min(0);

const codec = z.strictObject({
  id: z.string(),
  version: count,
  implementations: z.array(
    z.strictObject({
      ecosystem: z.string(),
      registry: z.string(),
      package_url: z.string(),
      export_name: z.string(),
      integrity: z.string(),
    }),
  ),
});
const semantic_codecs = z
  .array(
    z.strictObject({
      path: z.string(),
      semantic_type: z.string(),
      codec,
      required: z.boolean().default(true),
    }),
  )
  .default([]);

const parameter: z.ZodType<Parameter> = z.strictObject({
  type: z.string(),
  name: z.string().optional(),
  internalType: z.string().optional(),
  components: z.lazy(() => z.array(parameter)).optional(),
});

// A bad ABI entry fails its own call's decode, not the bundle.
const namedFunction = z.strictObject({
  abi: z.array(z.unknown()),
  function_name: z.string(),
  required,
});
const aggregate = namedFunction.extend({ expected_result_count: count.optional() });
const child = z.strictObject({ index: count, decode: z.lazy(() => decode).optional() });

const functionResult = namedFunction.extend({
  kind: z.literal("function_result"),
  semantic_codecs,
});
const abiParameters = z.strictObject({
  kind: z.literal("abi_parameters"),
  parameters: z.array(parameter),
  semantic_codecs,
  required,
});
const semanticValue = z.strictObject({
  kind: z.literal("semantic_value"),
  semantic_type: z.string(),
  codec,
  required,
});

const decode: z.ZodType<Decode> = z.discriminatedUnion("kind", [
  functionResult,
  abiParameters,
  semanticValue,
  aggregate.extend({
    kind: z.literal("multicall3"),
    results: z.array(child.extend({ required_success: z.boolean().optional() })).optional(),
  }),
  aggregate.extend({
    kind: z.literal("function_result_bytes_array"),
    results: z.array(child).optional(),
  }),
]);

const call = z.strictObject({
  id: z.string().optional(),
  to: address,
  data: hex,
  decode: decode.optional(),
  include_raw: z.boolean().default(true),
});

const bundle = z.strictObject({
  chain_id: quantity.pipe(z.bigint().positive()),
  block_parameter: z
    .union([
      z.enum(["latest", "pending", "safe", "finalized", "earliest"]),
      z
        .string()
        .regex(/^0x[0-9a-fA-F]+$/)
        .transform((digits) => BigInt(digits)),
    ])
    .default("latest"),
  from: address.optional(),
  calls: z.array(call).min(1).max(4096),
});
