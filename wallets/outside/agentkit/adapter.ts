import { ViemWalletProvider } from "@coinbase/agentkit";
import { callsAdapter, serve, type CallsConnection, type CallsWallet } from "plan-conformance-adapter";
import { createWalletClient, http } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { identity, installed } from "../identity.ts";
import { singleCall } from "../single-call.ts";
import { viemChain } from "../viem-chain.ts";

const who = identity("@coinbase/agentkit", [
  "The glue gives ViemWalletProvider a viem wallet client with a local account, over HTTP, with viem's defaults.",
  "It passes each call's to, data and value to sendTransaction, and answers with the hash.",
  `The package chooses the gas and the fees. ${installed("viem")} chooses the nonce, signs and sends.`,
  "Each new provider posts an analytics event, and no setting turns that off. So the glue's subclass overrides trackInitialization, and nothing else.",
]);

// @ts-expect-error: the method is private, but there is no other way to keep a run from calling out.
class WithoutAnalytics extends ViemWalletProvider {
  trackInitialization = () => undefined;
}

function connect(connection: CallsConnection): CallsWallet {
  const client = createWalletClient({
    account: privateKeyToAccount(connection.privateKey),
    chain: viemChain(connection),
    transport: http(),
  });
  const wallet = new WithoutAnalytics(client, { rpcUrl: connection.rpcUrl });
  return { send: (params) => wallet.sendTransaction(singleCall(params)) };
}

await serve(callsAdapter({ ...who, features: [], connect }));
