import type { CallsConnection } from "plan-conformance-adapter";

/** The case's chain in viem's form. Its only node is the suite's. */
export function viemChain({ chainId, rpcUrl }: CallsConnection) {
  return {
    id: chainId,
    name: "Test chain",
    nativeCurrency: { name: "Ether", symbol: "ETH", decimals: 18 },
    rpcUrls: { default: { http: [rpcUrl] } },
  };
}
