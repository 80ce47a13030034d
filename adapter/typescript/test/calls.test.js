import assert from "node:assert/strict";
import { test } from "node:test";
import { providerAdapter, Refusal } from "plan-conformance-adapter";
import { CONNECT, connect, connected, request } from "./connected.js";

/** @import { CallsFeature } from "plan-conformance-adapter" */

await test("hello claims the profile, with all that the options say of the wallet", async () => {
  const identity = { name: "w", version: "1", features: [], remarks: ["Glue."], cache_ms: 250, predeploys: [] };
  const adapter = providerAdapter({ ...identity, connect: () => ({ request: () => "0x1" }) });
  const answer = await adapter.hello({ protocol: 1, standard: "ekubo", timeout_ms: 1, network: { mode: "none" } });
  assert.deepEqual(answer, { ...identity, profiles: ["calls"] });
});

await test("connect gets the connection, and the wallet before is closed once", async () => {
  /** @type {unknown[]} */
  const events = [];
  const adapter = await connected([], ({ rpcUrl, chainId, privateKey, address, batchDelegate }) => {
    if (chainId === 1) throw new Error("broken");
    events.push([rpcUrl, chainId, privateKey, address, batchDelegate]);
    return { send: () => "0x1", close: () => events.push("closed") };
  });
  await assert.rejects(async () => adapter.connect({ ...CONNECT, chain_id: "1" }), { name: "Error", message: "broken" });
  await assert.rejects(async () => adapter.callsSend(request()), /no wallet is connected/);
  await adapter.connect(CONNECT);
  const opened = [CONNECT.rpc_url, 31337, "0x01", "0x02", "0x03"];
  assert.deepEqual(events, [opened, "closed", opened]);
});

await test("a send that gives no hash is the adapter's error", async () => {
  const adapter = await connected([], () => ({ send: () => ({ hash: "0x1" }) }));
  await assert.rejects(async () => adapter.callsSend(request()), { name: "Error", message: /must give a hash/ });
});

await test("what the wallet throws is a refusal, with its code and causes", async () => {
  const error = Object.assign(new Error("failed", { cause: { details: "nonce too low", code: 3 } }), { code: 4100 });
  const fail = () => Promise.reject(error);
  const adapter = await connected(["wallet_call_api"], () => ({ send: fail, request: fail }));
  const refusal = { name: "Refusal", code: 4100, message: "failed: nonce too low" };
  await assert.rejects(async () => adapter.callsSend(request()), refusal);
  await assert.rejects(async () => adapter.callsRequest({ method: "m", params: [] }), refusal);
});

await test("any thrown value gives a message, and only a number is a code", () => {
  const loop = new Error("loop");
  loop.cause = loop;
  const refusals = [loop, "text", null, { code: "ACTION_REJECTED" }].map((it) => Refusal.from(it));
  assert.deepEqual(refusals.map((it) => it.message), ["loop", "text", "null", "{ code: 'ACTION_REJECTED' }"]);
  assert.ok(refusals.every((it) => it.code === undefined));
});

/**
 * @param {CallsFeature[]} features
 * @param {(request: unknown) => unknown} answer
 */
const provider = (features, answer) =>
  providerAdapter({ name: "w", version: "1", features, connect: () => ({ request: answer }) });

await test("a provider with the call API gets each request unchanged", async () => {
  const adapter = await connect(provider(["wallet_call_api"], (it) => it));
  const result = { method: "wallet_sendCalls", params: [request().params] };
  assert.deepEqual(await adapter.callsSend(request()), { outcome: "accepted", result });
  const status = { method: "wallet_getCallsStatus", params: ["a"] };
  assert.deepEqual(await adapter.callsRequest(status), { result: status });
});

await test("a provider without it gets one transaction", async () => {
  const transaction = { from: "0x02", chainId: "0x7a69", to: "0x04", value: "0x5" };
  const adapter = await connect(
    provider([], (it) => {
      assert.deepEqual(it, { method: "eth_sendTransaction", params: [transaction] });
      return "0x1";
    }),
  );
  assert.deepEqual(await adapter.callsSend(request()), { outcome: "sent", transaction_hash: "0x1" });
  assert.throws(() => provider(["batches"], () => "0x1"), /needs `wallet_call_api`/);
});
