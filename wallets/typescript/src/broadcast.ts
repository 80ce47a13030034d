import {
  BaseError,
  type Hex,
  keccak256,
  type PrivateKeyAccount,
  RpcRequestError,
  TransactionNotFoundError,
} from "viem";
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
/** The most that the wallet tips for a unit of gas, whatever the node suggests. */
const MAX_TIP = 200_000_000_000n;

/** Signs the plan as one transaction. */
export async function sign(node: ChainNode, account: PrivateKeyAccount, plan: Plan): Promise<Hex> {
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
  if (fees.maxPriorityFeePerGas > MAX_TIP)
    throw new Refusal(`the node suggests a tip of ${fees.maxPriorityFeePerGas} wei`);
  if (!Number.isSafeInteger(nonce)) throw new Refusal("the node gave no nonce");
  const transaction = { ...call, ...fees, chainId, nonce, gas: estimate + estimate / 10n };

  if (!isBatch(plan) || code === DELEGATION) return account.signTransaction(transaction);

  // The transaction takes the account's nonce before its authorization is checked.
  const authorization = await account.signAuthorization({
    address: DELEGATE.address,
    chainId,
    nonce: nonce + 1,
  });
  return account.signTransaction({
    ...transaction,
    gas: transaction.gas + AUTHORIZATION_GAS,
    authorizationList: [authorization],
  });
}

/** Hands signed bytes to the node, and tells whether it surely has them. Throws if it surely has not. */
export async function broadcast(node: ChainNode, serializedTransaction: Hex): Promise<boolean> {
  const hash = keccak256(serializedTransaction);
  let error: unknown;
  try {
    if ((await sendRawTransaction(node.client, { serializedTransaction })) === hash) return true;
  } catch (cause) {
    // A node that lags may not show a transaction that it says it has.
    if (/already ?(known|imported)|^known transaction/i.test(describe(cause))) return true;
    error = cause;
  }
  // The node may have it all the same, and an agent that is told otherwise would pay twice.
  const found = await lookUp(node, hash);
  const isRejected = error instanceof BaseError && error.walk((it) => it instanceof RpcRequestError);
  if (found === false && isRejected) {
    throw new Refusal(`the node turned down transaction ${hash}: ${describe(error)}`);
  }
  return found === true;
}

/** Whether the node has a transaction, if it says. */
export async function lookUp({ client }: ChainNode, hash: Hex): Promise<boolean | undefined> {
  try {
    await getTransaction(client, { hash });
    return true;
  } catch (error) {
    return error instanceof TransactionNotFoundError ? false : undefined;
  }
}
