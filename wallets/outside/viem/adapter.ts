import { serve } from "plan-conformance-adapter";
import { hashTypedData } from "viem";
import { eip712Adapter } from "../eip712.ts";
import { identity } from "../identity.ts";

const who = identity("viem", [
  "The glue passes the request's typed_data to hashTypedData, as JSON.parse gives it. So integers are decimal strings, and not bigint.",
  "An error that the library throws counts as its refusal.",
]);

await serve(eip712Adapter(who, (data) => hashTypedData<Record<string, unknown>, string>(data)));
