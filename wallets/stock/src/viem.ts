// An adapter in front of stock viem.

import { parseArgs } from "node:util";
import {
  createPublicClient,
  createWalletClient,
  encodeFunctionData,
  ethAddress,
  http,
  keccak256,
  parseAbi,
  publicActions,
  stringToBytes,
  webSocket,
} from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { anvil, sepolia } from "viem/chains";
import viem from "viem/package.json" with { type: "json" };
import { getWebSocketRpcClient } from "viem/utils";
import { designator, EXECUTE, POLLING_INTERVAL_MS, serve, webSocketUrl } from "./library.js";
import type { Call, Connection, Names, Wallet } from "./library.js";
import { digests } from "./viem-digests.js";

const { values: switches } = parseArgs({
  options: {
    "send-sync": { type: "boolean" },
    "trace-asset-changes": { type: "boolean" },
    websocket: { type: "boolean" },
  },
});

const transport = (url: string) => (switches.websocket ? webSocket(webSocketUrl(url)) : http(url));

async function close(url: string): Promise<void> {
  // viem keeps one socket for each URL, and this finds it.
  if (switches.websocket) (await getWebSocketRpcClient(webSocketUrl(url))).close();
}

function openWallet({ rpc_url, chain_id, private_key, batch_delegate }: Connection): Wallet {
  const account = privateKeyToAccount(private_key);
  const client = createWalletClient({
    account,
    chain: { ...anvil, id: Number(chain_id) },
    transport: transport(rpc_url),
    pollingInterval: POLLING_INTERVAL_MS,
  }).extend(publicActions);
  const { address } = account;

  function transaction(calls: Call[]): Call {
    if (calls.length === 1 && calls[0]) return calls[0];
    return { to: address, value: 0n, data: encodeFunctionData({ abi: parseAbi([EXECUTE]), args: [calls] }) };
  }

  return {
    async simulate(calls) {
      const traceAssetChanges = switches["trace-asset-changes"];
      const { results, assetChanges } = await client.simulateCalls({
        account: address,
        calls: [transaction(calls)],
        stateOverrides: calls.length > 1 ? [{ address, code: designator(batch_delegate) }] : undefined,
        traceAssetChanges,
      });
      if (results[0].status === "failure") return results[0].data;
      if (traceAssetChanges) {
        // viem leaves out a balance that it could not read, and the suite sees no changes.
        const change = assetChanges.find((it) => it.token.address === ethAddress)?.value.diff;
        const spent = calls.reduce((sum, it) => sum + it.value, 0n);
        if (change !== -spent) throw new Error(`the plan spends ${spent} wei, but viem's change is ${String(change)}`);
      }
      return undefined;
    },

    async send(calls) {
      const mustDelegate = calls.length > 1 && (await client.getCode({ address })) !== designator(batch_delegate);
      const authorizationList = mustDelegate
        ? [await client.signAuthorization({ contractAddress: batch_delegate, executor: "self" })]
        : undefined;
      const request = { ...transaction(calls), authorizationList };
      const receipt = switches["send-sync"]
        ? await client.sendTransactionSync(request)
        : await client.waitForTransactionReceipt({ hash: await client.sendTransaction(request) });
      return receipt.transactionHash;
    },

    close: () => close(rpc_url),
  };
}

function openNames(url: string): Names {
  const client = createPublicClient({ chain: sepolia, transport: transport(url) });
  return {
    text: (name, key) => client.getEnsText({ name, key }),
    address: (name) => client.getEnsAddress({ name }),
    primaryName: (address) => client.getEnsName({ address }),
    close: () => close(url),
  };
}

await serve({
  name: "viem",
  version: viem.version,
  hash: (text) => keccak256(stringToBytes(text)),
  digests,
  openWallet,
  openNames,
});
