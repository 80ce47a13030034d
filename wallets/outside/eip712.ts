import { Refusal, type Adapter } from "plan-conformance-adapter";
import type { identity } from "./identity.ts";

/** What a request's `typed_data` should be. Nobody has checked it: that is the library's job. */
export interface TypedData {
  types: Record<string, { name: string; type: string }[]> & { EIP712Domain: { name: string; type: string }[] };
  primaryType: string;
  domain: Record<string, unknown>;
  message: Record<string, unknown>;
}

/** An adapter for a library that hashes by EIP-712. Whatever `hash` throws is its refusal. */
export function eip712Adapter(who: ReturnType<typeof identity>, hash: (data: TypedData) => string): Adapter {
  return {
    hello: () => ({ ...who, profiles: ["typed-data"], features: ["eip712_only"] }),
    typedDataCheck({ request }) {
      const { typed_data } = JSON.parse(request) as { typed_data: TypedData };
      try {
        return { signing_digest: hash(typed_data) };
      } catch (error) {
        throw Refusal.from(error);
      }
    },
  };
}
