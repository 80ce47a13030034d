import { SignTypedDataVersion, TypedDataUtils } from "@metamask/eth-sig-util";
import { serve } from "plan-conformance-adapter";
import { eip712Adapter, type TypedData } from "../eip712.ts";
import { identity } from "../identity.ts";

const who = identity("@metamask/eth-sig-util", [
  "The glue passes the request's typed_data to TypedDataUtils.eip712Hash with version V4, as JSON.parse gives it.",
  "An error that the library throws counts as its refusal.",
  "This is the library alone. The checks that the MetaMask wallet makes before it calls the library are not part of the run.",
  `The package asks for Node 22 or later. This run used Node ${process.versions.node}.`,
]);

function hash(data: TypedData): string {
  return `0x${Buffer.from(TypedDataUtils.eip712Hash(data, SignTypedDataVersion.V4)).toString("hex")}`;
}

await serve(eip712Adapter(who, hash));
