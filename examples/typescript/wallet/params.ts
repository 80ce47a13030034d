// The parameters of the methods of EIP-5792, and its errors.

import { type Address, type Hex, isAddress, maxUint256 } from "viem";
import { z } from "zod";

const CODES = {
  invalidParams: -32602,
  rejected: 4001,
  unauthorized: 4100,
  unsupportedMethod: 4200,
  unsupportedCapability: 5700,
  unsupportedChain: 5710,
  duplicateId: 5720,
  unknownId: 5730,
  tooLarge: 5740,
  notAtomic: 5760,
};

/** An error of EIP-1193. */
export class ProviderError extends Error {
  readonly code: number;

  constructor(kind: keyof typeof CODES, message: string) {
    super(message);
    this.code = CODES[kind];
  }
}

const hex = (pattern: RegExp, what: string) =>
  z.custom<Hex>((it) => typeof it === "string" && pattern.test(it), `expected ${what}`);

const address = z.custom<Address>(
  (it) => typeof it === "string" && isAddress(it, { strict: false }),
  "expected an address",
);
const bytes = hex(/^0x[0-9a-fA-F]*$/, "hex").refine((it) => it.length % 2 === 0, "expected whole bytes");
const chainId = hex(/^0x(0|[1-9a-fA-F][0-9a-fA-F]*)$/, "a hex number with no leading zero").transform(BigInt);
const wei = hex(/^0x[0-9a-fA-F]+$/, "a hex number").transform(BigInt).pipe(z.bigint().max(maxUint256));
const id = z.string().min(1).max(8194);
const capabilities = z.record(z.string(), z.looseObject({ optional: z.boolean().optional() })).default({});
const call = z.object({ to: address.optional(), data: bytes.optional(), value: wei.optional(), capabilities });

export type Call = z.infer<typeof call>;

export const sendCallsParams = z.tuple([
  z.object({
    version: z.literal("2.0.0"),
    id: id.optional(),
    from: address.optional(),
    chainId,
    atomicRequired: z.boolean(),
    calls: z.array(call).min(1),
    capabilities,
  }),
]);
export const statusParams = z.tuple([id]);
export const capabilitiesParams = z.tuple([address, z.array(chainId).optional()]);

export function parse<T>(schema: z.ZodType<T>, params: unknown): T {
  const result = schema.safeParse(params);
  if (!result.success) throw new ProviderError("invalidParams", z.prettifyError(result.error));
  return result.data;
}
