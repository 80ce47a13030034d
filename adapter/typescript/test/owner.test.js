import assert from "node:assert/strict";
import { AsyncResource } from "node:async_hooks";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { CONNECT, connected, request } from "./connected.js";

/** @import { SendCallsParams } from "plan-conformance-adapter" */

const queued = (/** @type {string} */ review) => ({ outcome: "queued", review });
const sent = (/** @type {string} */ text) => ({ outcome: "sent", transaction_hash: text });

/** A `send` that asks twice, and gives both answers in the place of a hash. */
const asksTwice = (/** @type {() => Promise<boolean>} */ ask) => async (/** @type {SendCallsParams} */ params) => {
  await setImmediate();
  return [params.id, await ask(), await ask()].join();
};

for (const from of ["its own flow", "a listener"]) {
  await test(`questions from ${from} get the decision on their request, in any order`, async () => {
    const adapter = await connected(["owner"], ({ askOwner }) => ({
      send: asksTwice(from === "a listener" ? AsyncResource.bind(askOwner) : askOwner),
    }));
    assert.deepEqual(await adapter.callsSend(request("a")), queued("r1"));
    assert.deepEqual(await adapter.callsSend(request("b")), queued("r2"));
    assert.deepEqual(await adapter.review({ review: "r1", decision: "reject" }), sent("a,false,false"));
    assert.deepEqual(await adapter.pendingReviews(), { reviews: ["r2"] });
    assert.deepEqual(await adapter.review({ review: "r2", decision: "approve" }), sent("b,true,true"));
    await assert.rejects(async () => adapter.review({ review: "r2", decision: "approve" }), { name: "Refusal" });
  });
}

await test("a late question gets its request's decision, while another request is open", async () => {
  /** @type {(() => Promise<boolean>)[]} */
  const later = [];
  const adapter = await connected(["owner"], ({ askOwner }) => ({
    async send(_, askAboutThis) {
      later.push(AsyncResource.bind(askOwner), askAboutThis);
      return String(await askOwner());
    },
  }));
  await adapter.callsSend(request("a"));
  await adapter.review({ review: "r1", decision: "approve" });
  await adapter.callsSend(request("b"));
  assert.deepEqual([await later[0]?.(), await later[1]?.()], [true, true]);
});

await test("a worker that an approved request started does not approve the next one", async () => {
  /** @type {(() => Promise<boolean>) | undefined} */
  let worker;
  const adapter = await connected(["owner"], ({ askOwner }) => ({
    send: (params) => asksTwice((worker ??= AsyncResource.bind(askOwner)))(params),
  }));
  await adapter.callsSend(request("a"));
  await adapter.review({ review: "r1", decision: "approve" });
  assert.deepEqual(await adapter.callsSend(request("b")), queued("r2"));
  assert.deepEqual(await adapter.review({ review: "r2", decision: "reject" }), sent("b,false,false"));
});

await test("a new connection says no to the old wallet, whose error then harms nothing", async () => {
  /** @type {boolean[]} */
  const answers = [];
  const adapter = await connected(["owner"], ({ askOwner }) => ({
    async send() {
      answers.push(await askOwner(), await askOwner());
      throw new Error("rejected");
    },
  }));
  await adapter.callsSend(request());
  await adapter.connect(CONNECT);
  await setImmediate();
  assert.deepEqual(answers, [false, false]);
  await assert.rejects(async () => adapter.review({ review: "r1", decision: "approve" }), { name: "Refusal" });
});

await test("a wallet that does not ask is not queued", async () => {
  const adapter = await connected(["owner"], () => ({ send: () => "0x1" }));
  assert.deepEqual(await adapter.callsSend(request()), sent("0x1"));
});

await test("without the feature, the owner approves at once", async () => {
  const adapter = await connected([], ({ askOwner }) => ({ send: asksTwice(askOwner) }));
  assert.deepEqual(await adapter.callsSend(request()), sent("a,true,true"));
});
