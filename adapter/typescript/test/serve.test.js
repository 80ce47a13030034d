import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "./child.js";

await test("a method gets the request's fields, and the usual ones are added to its answer", () => {
  const source = `await serve({
    name: "w",
    hello() { return { name: this.name, remarks: ["Glue."] }; },
    setPolicy() {},
    web3mcpHandOff: async (request) => ({ request }),
    sendReference: () => ({ outcome: "queued", review: "r" }),
  })`;
  const requests = [{ op: "hello" }, { op: "set_policy" }, { op: "web3mcp_hand_off", a_b: 1 }, { op: "send_reference" }];
  assert.deepEqual(run(source, requests).answers, [
    { id: 0, protocol: 1, name: "w", remarks: ["Glue."] },
    { id: 1, outcome: "ok" },
    { id: 2, outcome: "accepted", request: { a_b: 1 } },
    { id: 3, outcome: "queued", review: "r" },
  ]);
});

await test("only a refusal is refused", () => {
  const source = `await serve({
    resolve() { throw new Refusal("old", { reason: "expired" }); },
    async review() { throw new Refusal("no", { code: 4001 }); },
    read() { throw new RangeError("its own no"); },
    send() { throw Object.assign(new Error("bug"), { code: 4001 }); },
  }, { asRefusal: (error) => (error instanceof RangeError ? Refusal.from(error) : undefined) })`;
  const requests = ["resolve", "review", "read", "send"].map((op) => ({ op }));
  assert.deepEqual(run(source, requests).answers, [
    { id: 0, outcome: "refused", message: "old", reason: "expired" },
    { id: 1, outcome: "refused", message: "no", code: 4001 },
    { id: 2, outcome: "refused", message: "its own no" },
    { id: 3, outcome: "error", message: "bug" },
  ]);
});

await test("a bad line, a missing method and an answer that is not JSON are errors, and serving goes on", () => {
  const source = "await serve({ read: () => ({ results: [1n] }), connect() {} })";
  const requests = ["{", "null", { op: "send" }, { op: "to_string" }, { op: "read" }, { op: "connect" }];
  const { answers } = run(source, requests);
  assert.deepEqual(answers.map((it) => it.id), [null, null, 2, 3, 4, 5]);
  assert.deepEqual(answers.map((it) => it.outcome), ["error", "error", "error", "error", "error", "ok"]);
  assert.equal(answers[2]?.message, "the adapter does not implement `send`");
});

await test("a log in JSON goes to stderr, also while the wallet loads", () => {
  const wallet = `connect() { console.log('{"id":0}'); process.stdout.write("{half"); }`;
  const plain = run(`await serve({ ${wallet} })`, [{ op: "connect" }]);
  assert.deepEqual(plain, { answers: [{ id: 0, outcome: "ok" }], log: '{"id":0}\n{half' });
  const early = run(`import "plan-conformance-adapter/log-to-stderr"; console.log("{}"); await serve({})`, []);
  assert.deepEqual(early, { answers: [], log: "{}\n" });
});

await test("the end of stdin ends the process, despite a timer or a method that hangs", () => {
  const source = "setInterval(() => {}, 10); await serve({ connect() {}, send: () => new Promise(() => {}) })";
  assert.equal(run(source, [{ op: "connect" }]).answers.length, 1);
  assert.deepEqual(run(source, [{ op: "send" }], 1).answers, []);
});

await test("a line of 64 MiB passes both ways", () => {
  const envelope = "a".repeat(64 * 1024 * 1024 - 64);
  const { answers } = run("await serve({ txkitValidate: (it) => it })", [{ op: "txkit_validate", envelope }]);
  assert.ok(answers[0]?.envelope === envelope);
});
