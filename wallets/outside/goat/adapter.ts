import { viem } from "@goat-sdk/wallet-viem";
import { callsAdapter, serve, type CallsConnection, type CallsWallet } from "plan-conformance-adapter";
import { createWalletClient, http } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { identity, installed } from "../identity.ts";
import { singleCall } from "../single-call.ts";
import { viemChain } from "../viem-chain.ts";

const who = identity("@goat-sdk/wallet-viem", [
  "The glue gives the package a viem wallet client with a local account, over HTTP. It polls every 100 ms, and has viem's other defaults.",
  "It passes each call's to, data and value to sendTransaction, and answers with the hash.",
  `${installed("viem")} fills in, signs and sends the transaction. The package then waits for the receipt.`,
]);

function connect(connection: CallsConnection): CallsWallet {
  const wallet = viem(
    createWalletClient({
      account: privateKeyToAccount(connection.privateKey),
      chain: viemChain(connection),
      transport: http(),
      pollingInterval: 100,
    }),
  );
  return {
    async send(params) {
      // The package's type demands `to`. A call without one is passed on all the same.
      const { to, ...rest } = singleCall(params);
      return (await wallet.sendTransaction({ to: to as string, ...rest })).hash;
    },
  };
}

await serve(callsAdapter({ ...who, features: [], connect }));
