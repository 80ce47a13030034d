import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deleteWallet, importWalletPrivateKey, signAndSend } from "@open-wallet-standard/core";
import { callsAdapter, serve, type CallsConnection, type CallsWallet } from "plan-conformance-adapter";
import { createPublicClient, http, serializeTransaction, type TransactionSerializable } from "viem";
import { identity, installed } from "../identity.ts";
import { singleCall } from "../single-call.ts";
import { viemChain } from "../viem-chain.ts";

const who = identity("@open-wallet-standard/core", [
  "The glue imports the key with importWalletPrivateKey, into a temporary vault. It sets no passphrase and no policy.",
  `The package takes only a complete unsigned transaction. So ${installed("viem")} chooses the nonce, gas and fees, with prepareTransactionRequest and its defaults. A failure in that step is not the package's.`,
  "The glue passes the transaction and the node's URL to signAndSend, and answers with the hash. The package signs, and broadcasts with the system's curl.",
]);

// Without a path the package would write to the home folder.
const vault = mkdtempSync(join(tmpdir(), "ows-vault-"));
process.on("exit", () => {
  rmSync(vault, { recursive: true, force: true });
});

function connect(connection: CallsConnection): CallsWallet {
  const { rpcUrl, chainId, privateKey, address } = connection;
  const { id } = importWalletPrivateKey("account", privateKey, undefined, vault);
  const client = createPublicClient({ chain: viemChain(connection), transport: http() });
  return {
    async send(params) {
      const request = await client.prepareTransactionRequest({ account: address, ...singleCall(params) });
      const unsigned = serializeTransaction(request as TransactionSerializable);
      return signAndSend(id, `eip155:${chainId}`, unsigned, undefined, undefined, rpcUrl, vault).txHash;
    },
    close() {
      deleteWallet(id, vault);
    },
  };
}

await serve(callsAdapter({ ...who, features: [], connect }));
