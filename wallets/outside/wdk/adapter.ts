import { WalletAccountEvm } from "@tetherto/wdk-wallet-evm";
import { callsAdapter, serve, type CallsConnection, type CallsWallet } from "plan-conformance-adapter";
import { identity, installed } from "../identity.ts";
import { singleCall } from "../single-call.ts";

const who = identity("@tetherto/wdk-wallet-evm", [
  "The glue makes the account with WalletAccountEvm.fromPrivateKey, and gives it the node's URL and the chain's id.",
  "It passes each call's to, data and value to sendTransaction, and answers with the hash.",
  `The package fills in the transaction. ${installed("ethers")} talks to the node and signs.`,
]);

function connect({ rpcUrl, chainId, privateKey }: CallsConnection): CallsWallet {
  const account = WalletAccountEvm.fromPrivateKey(privateKey, { provider: rpcUrl, chainId });
  return { send: async (params) => (await account.sendTransaction(singleCall(params))).hash };
}

// The package makes its own ethers provider, and has no setting for that provider's cache.
await serve(callsAdapter({ ...who, features: [], cache_ms: 250, connect }));
