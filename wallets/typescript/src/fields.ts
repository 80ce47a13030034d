import { type Address, type Hex, maxUint256 } from "viem";
import * as z from "zod";
import { describe, Refusal } from "./refusal.js";

/** A canonical decimal string that fits in a uint256. */
export const quantity = z
  .string()
  .regex(/^(0|[1-9][0-9]{0,77})$/, "expected a canonical decimal string")
  .transform((digits) => BigInt(digits))
  .pipe(z.bigint().max(maxUint256, "does not fit in a uint256"));

/** Whole bytes, in lower case so that they compare with `===`. */
export const hex = z
  .string()
  .refine((text) => /^0x[0-9a-fA-F]*$/.test(text) && text.length % 2 === 0, "expected 0x and even-length hex")
  .transform((text) => text.toLowerCase() as Hex);

/** An address, in lower case so that it compares with `===`. */
export const address = z
  .string()
  .regex(/^0x[0-9a-fA-F]{40}$/, "expected an address")
  .transform((text) => text.toLowerCase() as Address);

/** Any JSON value that takes at most `limit` bytes when serialized. */
export function serializedWithin(limit: number): z.ZodType {
  return z
    .unknown()
    .refine((value) => Buffer.byteLength(JSON.stringify(value ?? null)) <= limit, `is over ${limit} bytes`);
}

/** Parses JSON against a schema, or refuses with the place of the first fault. */
export function parseJson<T>(what: string, schema: z.ZodType<T>, json: string | Uint8Array): T {
  let result;
  try {
    const text = typeof json === "string" ? json : utf8.decode(json);
    result = schema.safeParse(JSON.parse(text));
  } catch (error) {
    // Bad UTF-8, bad JSON, or nesting that is deeper than the stack.
    throw new Refusal(`${what} cannot be parsed: ${describe(error)}`);
  }
  if (result.success) return result.data;
  throw new Refusal(`${what} is invalid: ${z.prettifyError({ issues: result.error.issues.slice(0, 1) })}`);
}

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
