import { createClient, type Client, type Hex, http } from "viem";
import { getChainId } from "viem/actions";
import { Refusal } from "./refusal.js";

/** An RPC endpoint, and the chain that the owner configured it for. */
export interface ChainNode {
  client: Client;
  chainId: bigint;
}

/** The endpoint cannot stand in for the chain that the owner configured. */
export class UnfitNode extends Refusal {}

/** Makes a client for the endpoint, without a request. */
export function chainNode(rpcUrl: string, chainId: bigint, timeout: number): ChainNode {
  const client = createClient({
    // Retries are the agent's choice, under the plan's failure policy.
    transport: http(rpcUrl, { retryCount: 0, timeout }),
    // Otherwise a contract could make viem fetch any URL by reverting with `OffchainLookup`.
    ccipRead: false,
    cacheTime: 0,
  });
  return { client, chainId };
}

/** Throws `UnfitNode` if the endpoint serves another chain. */
export async function checkChain({ client, chainId }: ChainNode): Promise<void> {
  const actual = BigInt(await getChainId(client));
  if (actual !== chainId) throw new UnfitNode(`the node is on chain ${actual}, not ${chainId}`);
}

/** The bytes in an error's `data`. Older Nethermind puts a word before them. */
export function revertBytes(data: unknown): Hex {
  const bytes = typeof data === "string" && /^(?:Reverted )?(0x[0-9a-f]*)$/i.exec(data);
  return bytes ? (bytes[1] as Hex) : "0x";
}
