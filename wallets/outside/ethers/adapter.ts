import { TypedDataEncoder } from "ethers";
import { serve } from "plan-conformance-adapter";
import { eip712Adapter, type TypedData } from "../eip712.ts";
import { identity } from "../identity.ts";

const who = identity("ethers", [
  "The glue passes the request's domain, types and message to TypedDataEncoder.hash, as JSON.parse gives them.",
  "That function takes no primaryType and no EIP712Domain type, and works both out itself. So the glue leaves them out.",
  "An error that the library throws counts as its refusal.",
]);

function hash({ domain, types, message }: TypedData): string {
  const structs = Object.entries(types).filter(([name]) => name !== "EIP712Domain");
  return TypedDataEncoder.hash(domain, Object.fromEntries(structs), message);
}

await serve(eip712Adapter(who, hash));
