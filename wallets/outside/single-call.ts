import type { Hex, SendCallsParams } from "plan-conformance-adapter";

/** The call of a request, for a wallet without `batches`. It gets one, which has a `value`. */
export function singleCall(params: SendCallsParams): { to?: Hex; data?: Hex; value: bigint } {
  const [{ to, data, value }] = params.calls as [{ to?: Hex; data?: Hex; value: Hex }];
  return { to, data, value: BigInt(value) };
}
