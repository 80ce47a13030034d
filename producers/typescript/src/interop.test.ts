// The suite against the official SDK, in both directions and over both transports.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test, type TestContext } from "node:test";
import { promisify } from "node:util";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { keccak256 } from "viem";
import { z } from "zod";

const SUITE = process.env.SUITE ?? "plan-conformance";

/** Starts a server for the length of a test, and gives its endpoint. */
async function listen(context: TestContext, program: string, ...args: string[]): Promise<string> {
  const server = spawn(program, args, { stdio: ["ignore", "pipe", "inherit"] });
  context.after(() => server.kill());
  const [line] = (await once(createInterface(server.stdout), "line")) as [string];
  return line.replace("Serving MCP at ", "");
}

/** Throws unless the audit exits with 0. */
async function audit(...args: string[]): Promise<string> {
  return (await promisify(execFile)(SUITE, ["audit", "--strict", "--calls", "calls.json", ...args])).stdout;
}

await test("audit passes the SDK's producer on stdio", async () => {
  assert.match(await audit("--", process.execPath, "dist/main.js"), /^producer +19 .* conformant$/m);
});

await test("audit passes the SDK's producer over HTTP", async (context) => {
  const url = await listen(context, process.execPath, "dist/main.js", "0");
  assert.match(await audit("--allow-loopback", url), /^producer +21 .* incomplete$/m);
});

const transports = {
  stdio: () => Promise.resolve(new StdioClientTransport({ command: SUITE, args: ["serve", "--stdio"] })),
  HTTP: async (context: TestContext) =>
    new StreamableHTTPClientTransport(new URL(await listen(context, SUITE, "serve", "--listen", "127.0.0.1:0"))),
};
const reference = z.object({ url: z.string(), integrity: z.object({ value: z.string() }) });
const quotes = z.object({ options: z.array(z.object({ execution_plan_reference: reference })).length(2) });

for (const [name, open] of Object.entries(transports)) {
  for (const mode of ["legacy", "auto"] as const) {
    await test(`the SDK's client lists, calls and reads from serve over ${name} (${mode})`, async (context) => {
      const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
      await client.connect(await open(context));
      context.after(() => client.close());

      const { tools } = await client.listTools();
      assert(tools.some((it) => it.name === "prepare_case"));

      await assert.rejects(client.listTools({ cursor: "never given" }), /no such cursor/);

      const note = { sender: `0x${"ab".repeat(20)}`, chain_id: "31337", text: "hello" };
      const { structuredContent } = await client.callTool({ name: "quote_note", arguments: note });
      for (const { execution_plan_reference: it } of quotes.parse(structuredContent).options) {
        assert.equal(keccak256(Buffer.from(it.url.split(",")[1] ?? "", "base64")), it.integrity.value);
      }

      const { resources } = await client.listResources();
      const skill = resources.find((it) => it.uri.endsWith("/try-a-wallet"));
      const { contents } = await client.readResource({ uri: skill?.uri ?? "" });
      assert.match(z.object({ text: z.string() }).parse(contents[0]).text, /^---\nname: try-a-wallet\n/);
    });
  }
}
