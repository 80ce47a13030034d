import { callsAdapter } from "plan-conformance-adapter";

/** @import { Adapter, CallsFeature, CallsOptions, Connect, SendCallsParams } from "plan-conformance-adapter" */

/** @type {Connect} */
export const CONNECT = {
  rpc_url: "http://127.0.0.1:1/",
  chain_id: "31337",
  private_key: "0x01",
  address: "0x02",
  batch_delegate: "0x03",
};

/** A request, which `id` tells from others. */
export function request(id = "a") {
  /** @type {SendCallsParams} */
  const params = { version: "2.0.0", id, chainId: "0x7a69", atomicRequired: false, calls: [{ to: "0x04", value: "0x5" }] };
  return { params };
}

/** @param {Adapter} built */
export async function connect(built) {
  const adapter = /** @type {Required<Adapter>} */ (built);
  await adapter.connect(CONNECT);
  return adapter;
}

/**
 * @param {CallsFeature[]} features
 * @param {CallsOptions["connect"]} makeWallet
 */
export function connected(features, makeWallet) {
  return connect(callsAdapter({ name: "w", version: "1", features, connect: makeWallet }));
}
