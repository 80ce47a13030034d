import type { Adapter, Awaitable } from "./adapter.js";
import { callsAdapter, type CallsOptions, type CallsWallet } from "./calls.js";

/** A provider of EIP-1193. */
export interface Provider {
  // `never` admits a provider whose types list its methods, as viem's do.
  request(request: never): Awaitable<unknown>;
  /** Not of EIP-1193. If it is there, it is called before the next case. */
  close?(): Awaitable<unknown>;
}

/**
 * Builds an adapter for the `calls` profile from an EIP-1193 provider. With the feature
 * `wallet_call_api` it uses the methods of EIP-5792, and else `eth_sendTransaction`.
 */
export function providerAdapter(options: CallsOptions<Provider>): Adapter {
  const hasCallApi = options.features.includes("wallet_call_api");
  const beyondOneCall = options.features.find((it) => it === "batches" || it === "atomic");
  if (beyondOneCall && !hasCallApi) {
    throw new Error(`\`${beyondOneCall}\` needs \`wallet_call_api\`: eth_sendTransaction takes one call`);
  }
  return callsAdapter({
    ...options,
    connect: async (connection) => asWallet(await options.connect(connection), hasCallApi, connection.address),
  });
}

function asWallet(provider: Provider, hasCallApi: boolean, address: string): CallsWallet {
  const request = (method: string, params: unknown) => provider.request({ method, params } as never);
  return {
    send(params) {
      if (hasCallApi) return request("wallet_sendCalls", [params]);
      const { from = address, chainId, calls } = params;
      const { to, data, value } = calls[0] ?? {};
      // A contract creation has no `to`, and a provider may refuse one that is `undefined`.
      const fields = Object.entries({ from, chainId, to, data, value });
      return request("eth_sendTransaction", [Object.fromEntries(fields.filter(([, it]) => it !== undefined))]);
    },
    request,
    close: () => provider.close?.(),
  };
}
