// Serves the producer: on stdio, or with a port as the argument, over HTTP on loopback.

import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

import { localhostHostValidation, toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

import { WORKFLOW, createProducer, inline, type Publish } from "./producer.js";

const LIFETIME_MS = 3_600_000;

const DISCOVERY = {
  mcp_endpoint: "/mcp",
  mcp_transport: "streamable-http",
  tools: ["prepare_transfer"],
  tool_catalog_revision: 1,
  resources: [WORKFLOW],
  polling_guidance: { tools_seconds: 86_400 },
  rate_limit_contract: "none",
  safety: { signs_transactions: false, submits_transactions: false, requires_wallet_validation: true },
};

function serveHttp(port: number): void {
  const files = new Map<string, Buffer>([["/", Buffer.from(JSON.stringify(DISCOVERY))]]);
  const origin = () => `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const publish: Publish = (body) => {
    const path = `/artifact/${randomUUID()}`;
    files.set(path, body);
    setTimeout(() => files.delete(path), LIFETIME_MS);
    return origin() + path;
  };
  const mcp = toNodeHandler(createMcpHandler(() => createProducer(publish)));
  const isLocal = localhostHostValidation();

  const server = createServer((request, response) => {
    if (!isLocal(request, response)) return;
    if (request.url === "/mcp") {
      void mcp(request, response);
      return;
    }
    const file = files.get(request.url ?? "");
    response.writeHead(file ? 200 : 404, { "content-type": "application/json" }).end(file);
  });
  server.listen(port, "127.0.0.1", () => {
    console.log(`Serving MCP at ${origin()}/mcp`);
  });
}

const port = process.argv[2];
if (port === undefined) serveStdio(() => createProducer(inline));
else serveHttp(Number(port));
