// Holds the suite's EIP-712 digests to a library that is not ours. It validates nothing.

import { hashTypedData, keccak256, stringToBytes } from "viem";
import { z } from "zod";

const Fields = z.record(z.string(), z.unknown());
const Types = z.record(z.string(), z.array(z.object({ name: z.string(), type: z.string() })));
const Request = z.object({
  signer: z.string(),
  typed_data: z.object({ types: Types, primaryType: z.string(), domain: Fields, message: Fields }),
  valid_until: z.string().nullable().default(null),
  delivery: z.object({ url: z.string(), request_id: z.string() }).nullable().default(null),
});

/** viem takes integers as `bigint`, and refuses an address whose letter case is no checksum. */
function native(types: z.infer<typeof Types>, type: string, value: unknown): unknown {
  const members = types[type];
  if (Array.isArray(value)) return value.map((it) => native(types, type.replace(/\[\d*]$/, ""), it));
  if (members) {
    const fields = Fields.parse(value);
    return Object.fromEntries(members.map((it) => [it.name, native(types, it.type, fields[it.name])]));
  }
  if (/^u?int\d/.test(type)) return BigInt(String(value));
  return type === "address" ? String(value).toLowerCase() : value;
}

export function digests(text: string) {
  const { signer, typed_data, valid_until, delivery } = Request.parse(JSON.parse(text));
  const { types, primaryType } = typed_data;
  const domain = Fields.parse(native(types, "EIP712Domain", typed_data.domain));
  const message = Fields.parse(native(types, primaryType, typed_data.message));
  const signing_digest = hashTypedData({ types, primaryType, domain, message });
  const head = { kind: "typed_data_signature_request", schema_version: "1", signer: signer.toLowerCase() };
  const projection = JSON.stringify({ ...head, signing_digest, valid_until, delivery });
  return { signing_digest, request_digest: keccak256(stringToBytes(projection)) };
}
