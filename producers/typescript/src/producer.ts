// One tool that prepares a transfer of ether, and the workflow that goes with it.

import { McpServer } from "@modelcontextprotocol/server";
import { getAddress, keccak256, zeroAddress } from "viem";
import { z } from "zod";

/** Stores a body, and gives the URL at which a wallet gets it. */
export type Publish = (body: Buffer) => string;

export const inline: Publish = (body) => `data:application/json;base64,${body.toString("base64")}`;

export const WORKFLOW = "transfers://docs/execution-plan";

const HANDOFF =
  "First read the wallet's account and network, and pass them as sender and chain_id. " +
  "Give the wallet the reference unchanged, as an object. Do not prepare a plan that you " +
  "already hold. A 404 on its fetch means that it expired: call this tool again.";

const address = z.string().regex(/^0x[0-9a-fA-F]{40}$/);
const quantity = z.string().regex(/^(0|[1-9][0-9]{0,76})$/);
const transfer = z.object({ sender: address, chain_id: quantity, to: address, wei: quantity });
const prepared = z.object({ execution_plan_reference: z.looseObject({ kind: z.literal("artifact_reference") }) });

export function createProducer(publish: Publish): McpServer {
  const server = new McpServer({ name: "typescript-producer", version: "0.1.0" });
  const description = `Prepares a transfer of ether. ${HANDOFF}`;
  server.registerTool("prepare_transfer", { description, inputSchema: transfer, outputSchema: prepared }, (request) => {
    if (request.to === zeroAddress) {
      return { ...result({ code: "burn_refused", message: "Nobody holds that address." }), isError: true };
    }
    // Hash the very bytes that are published.
    const body = Buffer.from(JSON.stringify(plan(request)));
    return result({
      execution_plan_reference: {
        kind: "artifact_reference",
        artifact_type: "execution_plan",
        url: publish(body),
        integrity: { algorithm: "keccak256", value: keccak256(body) },
        bytes: body.length,
      },
    });
  });
  server.registerResource("workflow", WORKFLOW, { mimeType: "text/markdown" }, (uri) => ({
    contents: [{ uri: uri.href, text: `# From prepare_transfer to a signature\n\n${HANDOFF}\n` }],
  }));
  return server;
}

function plan({ sender, chain_id, to, wei }: z.infer<typeof transfer>): object {
  const from = getAddress(sender);
  const transaction = { chain_id, from, to: getAddress(to), data: "0x", value: wei };
  return {
    schema_version: "1",
    chain_id,
    caip2_chain_id: `eip155:${chain_id}`,
    sender: from,
    ordered_steps: [{ step: 1, kind: "execution", transaction }],
  };
}

function result(structuredContent: Record<string, unknown>) {
  return { structuredContent, content: [{ type: "text" as const, text: JSON.stringify(structuredContent) }] };
}
