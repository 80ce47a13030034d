import { visit } from "jsonc-parser";
import { type Address, type Hex, maxUint256 } from "viem";
import * as z from "zod";
import { describe, Refusal } from "./refusal.js";

const MAX_DEPTH = 512;

/** A canonical decimal string that fits in a uint256. */
export const quantity = z
  .string()
  .regex(/^(0|[1-9][0-9]{0,77})$/, "expected a canonical decimal string")
  .transform((digits) => BigInt(digits))
  .pipe(z.bigint().max(maxUint256, "does not fit in a uint256"));

/** Whole bytes, in lower case so that they compare with `===`. */
export const hex = z
  .string()
  .refine(
    (text) => /^0x[0-9a-fA-F]*$/.test(text) && text.length % 2 === 0,
    "expected 0x and even-length hex",
  )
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
    .refine(
      (value) => Buffer.byteLength(JSON.stringify(value ?? null)) <= limit,
      `is over ${limit} bytes`,
    );
}

/** Parses JSON against a schema, or refuses with the place of the first fault. */
export function parseJson<T>(what: string, schema: z.ZodType<T>, json: string | Uint8Array): T {
  let result;
  try {
    const text = typeof json === "string" ? json : utf8.decode(json);
    const value: unknown = JSON.parse(text);
    checkStructure(text);
    result = schema.safeParse(value);
  } catch (error) {
    throw new Refusal(`${what} cannot be parsed: ${describe(error)}`);
  }
  if (result.success) return result.data;
  throw new Refusal(
    `${what} is invalid: ${z.prettifyError({ issues: result.error.issues.slice(0, 1) })}`,
  );
}

/** Throws on deep nesting, and on a repeated key, of which readers may keep either value. */
function checkStructure(text: string): void {
  const open: Set<string>[] = [];
  const begin = (): void => {
    if (open.push(new Set()) > MAX_DEPTH) throw new Error(`it is nested over ${MAX_DEPTH} deep`);
  };
  const end = (): void => void open.pop();
  visit(text, {
    onObjectBegin: begin,
    onArrayBegin: begin,
    onObjectEnd: end,
    onArrayEnd: end,
    onObjectProperty(key, offset) {
      const keys = open.at(-1);
      if (keys?.has(key))
        throw new Error(`the key ${JSON.stringify(key)} is repeated at position ${offset}`);
      keys?.add(key);
    },
  });
}

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
