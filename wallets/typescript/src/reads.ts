import { type Address, BaseError, type Hex, isHex, RpcRequestError, toHex } from "viem";
import { getBlock } from "viem/actions";
import type { Bundle } from "./bundle.js";
import { type Decoded, decodeReturned, type Returned } from "./decode.js";
import { type ChainNode, checkChain, revertBytes } from "./node.js";
import { Refusal } from "./refusal.js";

/** The result of one call of a bundle. */
export interface ReadResult extends Decoded {
  id?: string;
  success: boolean;
  return_data?: Hex;
}

const CALLS_IN_FLIGHT = 16;

/** Makes a bundle's calls, all against one block. Nothing is signed. */
export async function readBundle(node: ChainNode, bundle: Bundle): Promise<ReadResult[]> {
  await checkChain(node);
  const block = await pinBlock(node, bundle.block_parameter);
  const results: ReadResult[] = [];
  for (let start = 0; start < bundle.calls.length; start += CALLS_IN_FLIGHT) {
    const calls = bundle.calls.slice(start, start + CALLS_IN_FLIGHT);
    const answers = calls.map(async ({ id, to, data, decode, include_raw }) => {
      const returned = await call(node, { from: bundle.from, to, data }, block);
      const decoded = decodeReturned(decode, returned);
      const keepRaw = include_raw || decoded.decode_status !== "decoded";
      return {
        id,
        success: returned.success,
        return_data: keepRaw ? returned.return_data : undefined,
        ...decoded,
      };
    });
    results.push(...(await Promise.all(answers)));
  }
  return results;
}

async function pinBlock(
  { client }: ChainNode,
  block: Bundle["block_parameter"],
): Promise<Hex | "pending"> {
  if (block === "pending") return block;
  return toHex(
    typeof block === "bigint" ? block : (await getBlock(client, { blockTag: block })).number,
  );
}

async function call(
  { client }: ChainNode,
  request: { from?: Address; to: Address; data: Hex },
  block: Hex | "pending",
): Promise<Returned> {
  try {
    const returned = await client.request({ method: "eth_call", params: [request, block] });
    if (!isHex(returned)) throw new Refusal("the node gave no result for a call");
    return { success: true, return_data: returned };
  } catch (error) {
    const cause =
      error instanceof BaseError ? error.walk((inner) => inner instanceof RpcRequestError) : null;
    // Nodes agree on no error code for a call that failed in the EVM.
    if (
      !(cause instanceof RpcRequestError) ||
      !/revert|evm error|vm execution error|invalid opcode|out of gas/i.test(cause.details)
    ) {
      throw error;
    }
    return { success: false, return_data: revertBytes(cause.data) };
  }
}
