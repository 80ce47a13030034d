// An adapter in front of stock viem, which validates nothing. `scripts/test-viem` uses it to hold
// the suite's EIP-712 digests and its stand-in for ENS to a library that is not ours.

import { createInterface } from "node:readline";
import { createPublicClient, getAddress, hashTypedData, http, keccak256, stringToBytes } from "viem";
import { sepolia } from "viem/chains";
import { z } from "zod";

const Line = z.object({
  id: z.number(),
  op: z.string(),
  request: z.string().default(""),
  rpc_url: z.string().default(""),
  name: z.string().default(""),
});
const Fields = z.record(z.string(), z.unknown());
const Types = z.record(z.string(), z.array(z.object({ name: z.string(), type: z.string() })));
const Request = z.object({
  signer: z.string(),
  typed_data: z.object({ types: Types, primaryType: z.string(), domain: Fields, message: Fields }),
  valid_until: z.string().nullable().default(null),
  delivery: z.object({ url: z.string(), request_id: z.string() }).nullable().default(null),
});
const Manifest = z.object({ contracts: z.record(z.string(), z.string()) });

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

function digests(text: string): object {
  const { signer, typed_data, valid_until, delivery } = Request.parse(JSON.parse(text));
  const { types, primaryType } = typed_data;
  const domain = Fields.parse(native(types, "EIP712Domain", typed_data.domain));
  const message = Fields.parse(native(types, primaryType, typed_data.message));
  const signing_digest = hashTypedData({ types, primaryType, domain, message });
  const head = { kind: "typed_data_signature_request", schema_version: "1", signer: signer.toLowerCase() };
  const projection = JSON.stringify({ ...head, signing_digest, valid_until, delivery });
  return { signing_digest, request_digest: keccak256(stringToBytes(projection)) };
}

async function discover(node: string, name: string): Promise<object> {
  const client = createPublicClient({ chain: sepolia, transport: http(node), ccipRead: false });
  const manifest = (await client.getEnsText({ name, key: "org.web3mcp.manifest" })) ?? "";
  const digest = await client.getEnsText({ name, key: "org.web3mcp.digest" });
  if (digest !== keccak256(stringToBytes(manifest))) throw new Error("the digest is wrong");
  const trust: Record<string, string> = {};
  for (const [alias, address] of Object.entries(Manifest.parse(JSON.parse(manifest)).contracts)) {
    const primary = await client.getEnsName({ address: getAddress(address) });
    trust[alias] = `.${primary ?? ""}`.endsWith(`.${name}`) ? "owner-verified" : "name-only";
  }
  return { trust };
}

let node = "";

async function answer(line: z.infer<typeof Line>): Promise<object> {
  switch (line.op) {
    case "hello":
      return { protocol: 1, name: "viem", version: "2", profiles: ["typed-data", "web3mcp"], features: ["delivery", "host"] };
    case "typed_data_check":
      return { outcome: "accepted", ...digests(line.request) };
    case "web3mcp_connect":
      node = line.rpc_url;
      return { outcome: "ok" };
    case "web3mcp_discover":
      return { outcome: "accepted", ...(await discover(node, line.name)) };
    default:
      return { outcome: "error", message: "viem has no part in this operation" };
  }
}

for await (const text of createInterface({ input: process.stdin })) {
  const line = Line.parse(JSON.parse(text));
  const fields = await answer(line).catch((cause: unknown) => ({ outcome: "refused", message: String(cause) }));
  console.log(JSON.stringify({ id: line.id, ...fields }));
}
