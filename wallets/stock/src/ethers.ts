// An adapter in front of stock ethers.

import { parseArgs } from "node:util";
import { id, Interface, isError, JsonRpcProvider, version, Wallet as Signer, WebSocketProvider } from "ethers";
import { designator, EXECUTE, POLLING_INTERVAL_MS, serve, webSocketUrl } from "./library.js";
import type { Call, Connection, Names, Wallet } from "./library.js";

const { values: switches } = parseArgs({ options: { websocket: { type: "boolean" } } });

async function connect(url: string): Promise<JsonRpcProvider | WebSocketProvider> {
  // Blocks come faster here than ethers' cache of 250 ms expires, so it would use a nonce twice.
  const options = { pollingInterval: POLLING_INTERVAL_MS, cacheTimeout: -1 };
  const provider = switches.websocket
    ? new WebSocketProvider(webSocketUrl(url), undefined, options)
    : new JsonRpcProvider(url, undefined, options);
  // To destroy a provider whose socket is not open yet would end the process.
  await provider.getNetwork();
  return provider;
}

async function openWallet({ rpc_url, private_key, batch_delegate }: Connection): Promise<Wallet> {
  const provider = await connect(rpc_url);
  const signer = new Signer(private_key, provider);
  const { address } = signer;

  function transaction(calls: Call[]) {
    if (calls.length === 1 && calls[0]) return calls[0];
    return { to: address, data: new Interface([EXECUTE]).encodeFunctionData("execute", [calls]) };
  }

  return {
    async simulate(calls) {
      const request = { ...transaction(calls), from: address };
      const overrides = { [address]: { code: designator(batch_delegate) } };
      try {
        // `call` takes no state override, so a batch needs the raw method.
        if (calls.length === 1) await signer.call(request);
        else await provider.send("eth_call", [provider.getRpcTransaction(request), "latest", overrides]);
        return undefined;
      } catch (cause) {
        // ethers gives this code to any error of `eth_call`, but only a revert has bytes.
        if (isError(cause, "CALL_EXCEPTION") && cause.data !== null) return cause.data;
        throw cause;
      }
    },

    async send(calls) {
      const mustDelegate = calls.length > 1 && (await provider.getCode(address)) !== designator(batch_delegate);
      // The transaction uses up a nonce before its authorization is checked.
      const authorizationList = mustDelegate
        ? [await signer.authorize({ address: batch_delegate, nonce: (await signer.getNonce()) + 1 })]
        : undefined;
      const response = await signer.sendTransaction({ ...transaction(calls), authorizationList });
      await response.wait();
      return response.hash;
    },

    close: async () => provider.destroy(),
  };
}

async function openNames(url: string): Promise<Names> {
  const provider = await connect(url);
  return {
    text: async (name, key) => (await (await provider.getResolver(name))?.getText(key)) ?? null,
    address: (name) => provider.resolveName(name),
    primaryName: (address) =>
      provider.lookupAddress(address).catch((cause: unknown) => {
        // ethers throws for a name that does not point back, where the others give no name.
        if (isError(cause, "CALL_EXCEPTION") && cause.revert?.name === "ReverseAddressMismatch") return null;
        throw cause;
      }),
    close: async () => provider.destroy(),
  };
}

await serve({ name: "ethers", version, hash: id, openWallet, openNames });
