import { providerAdapter, serve } from "plan-conformance-adapter";
import { WalletProvider } from "./wallet/provider.js";

await serve(
  providerAdapter({
    name: "example-provider",
    version: "0.1.0",
    features: ["batches", "owner", "from_and_chain", "wallet_call_api"],
    connect: ({ rpcUrl, chainId, privateKey, askOwner }) =>
      new WalletProvider({ rpcUrl, chainId, privateKey, confirm: askOwner, pollingMs: 50 }),
  }),
);
