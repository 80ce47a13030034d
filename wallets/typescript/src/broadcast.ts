import type { Hex, PrivateKeyAccount } from "viem";
import { estimateFeesPerGas, estimateGas, getCode, getTransactionCount, sendRawTransaction } from "viem/actions";
import { DELEGATE, DELEGATION, isBatch, planCall } from "./batch.js";
import type { ChainNode } from "./node.js";
import type { Plan } from "./plan.js";
import { asDelegated } from "./simulation.js";

/** EIP-7702's charge for one authorization. */
const AUTHORIZATION_GAS = 25_000n;

/** Signs the plan as one transaction and hands it to the node. */
export async function broadcast(node: ChainNode, account: PrivateKeyAccount, plan: Plan): Promise<Hex> {
  const { client } = node;
  const { address } = account;
  const chainId = Number(node.chainId);
  const call = planCall(plan);
  // A step's `gas` is outside the owner's approval, so it is not used.
  const [estimate, fees, nonce, code] = await Promise.all([
    estimateGas(client, { account: address, ...call, stateOverride: asDelegated(plan), prepare: false }),
    estimateFeesPerGas(client, { chain: null }),
    getTransactionCount(client, { address, blockTag: "pending" }),
    getCode(client, { address }),
  ]);
  const transaction = { ...call, ...fees, chainId, nonce, gas: estimate + estimate / 10n };

  let serializedTransaction;
  if (isBatch(plan) && code !== DELEGATION) {
    // The transaction takes the account's nonce before its authorization is checked.
    const authorization = await account.signAuthorization({ address: DELEGATE.address, chainId, nonce: nonce + 1 });
    serializedTransaction = await account.signTransaction({
      ...transaction,
      gas: transaction.gas + AUTHORIZATION_GAS,
      authorizationList: [authorization],
    });
  } else {
    serializedTransaction = await account.signTransaction(transaction);
  }
  return sendRawTransaction(client, { serializedTransaction });
}
