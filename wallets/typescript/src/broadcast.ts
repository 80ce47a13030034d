import { type Hex, keccak256, type PrivateKeyAccount } from "viem";
import {
  estimateFeesPerGas,
  estimateGas,
  getCode,
  getTransaction,
  getTransactionCount,
  sendRawTransaction,
} from "viem/actions";
import { DELEGATE, DELEGATION, isBatch, planCall } from "./batch.js";
import type { ChainNode } from "./node.js";
import type { Plan } from "./plan.js";
import { describe, Refusal } from "./refusal.js";
import { asDelegated } from "./simulation.js";

/** What the cheapest transaction costs. */
const BASE_GAS = 21_000n;
/** EIP-7702's charge for one authorization. */
const AUTHORIZATION_GAS = 25_000n;

/** Signs the plan as one transaction and hands it to the node. */
export async function broadcast(
  node: ChainNode,
  account: PrivateKeyAccount,
  plan: Plan,
): Promise<Hex> {
  const { client } = node;
  const { address } = account;
  const chainId = Number(node.chainId);
  const call = planCall(plan);
  // A step's `gas` is outside the owner's approval, so it is not used.
  const [estimate, fees, nonce, code] = await Promise.all([
    estimateGas(client, {
      account: address,
      ...call,
      stateOverride: asDelegated(plan),
      prepare: false,
    }),
    estimateFeesPerGas(client, { chain: null }),
    getTransactionCount(client, { address, blockTag: "pending" }),
    getCode(client, { address }),
  ]);
  if (estimate < BASE_GAS)
    throw new Refusal(`the node estimates ${estimate} gas, less than any transaction costs`);
  const transaction = { ...call, ...fees, chainId, nonce, gas: estimate + estimate / 10n };

  let serializedTransaction;
  if (isBatch(plan) && code !== DELEGATION) {
    // The transaction takes the account's nonce before its authorization is checked.
    const authorization = await account.signAuthorization({
      address: DELEGATE.address,
      chainId,
      nonce: nonce + 1,
    });
    serializedTransaction = await account.signTransaction({
      ...transaction,
      gas: transaction.gas + AUTHORIZATION_GAS,
      authorizationList: [authorization],
    });
  } else {
    serializedTransaction = await account.signTransaction(transaction);
  }

  const hash = keccak256(serializedTransaction);
  try {
    await sendRawTransaction(client, { serializedTransaction });
  } catch (error) {
    // The node may have it all the same, and an agent that is told otherwise would pay twice.
    await getTransaction(client, { hash }).catch(() => {
      throw new Refusal(`the node did not confirm transaction ${hash}: ${describe(error)}`);
    });
  }
  return hash;
}
