import { serializeError } from "@metamask/rpc-errors";
import { providerAdapter, serve } from "plan-conformance-adapter";
import { identity, installed } from "../identity.ts";
import { startControllers } from "./controllers.ts";
import { provider } from "./provider.ts";

// The controller asks MetaMask's gas API for a list of rollups, and no option stops that. It has a
// list of its own for when it is offline. The network controller keeps the real `fetch`.
const nodeFetch = globalThis.fetch;
globalThis.fetch = () => Promise.reject(new TypeError("only the node may be asked"));

// The packages are written for a browser, which only logs a promise that nobody waits for.
process.on("unhandledRejection", (error) => {
  console.error(`unhandled rejection: ${serializeError(error).message}`);
});

await serve(
  providerAdapter({
    ...identity("@metamask/transaction-controller", [
      "This is MetaMask's controller without its extension or app. No screen warns the owner or blocks an approval.",
      `${installed("@metamask/eip-5792-middleware")} reads the requests. In the pinned run it gets this controller by an override, in place of the older one that it names.`,
      `${installed("@metamask/network-controller")} talks to the node, and ${installed("@metamask/gas-fee-controller")} gives the fees.`,
      `${installed("@metamask/approval-controller")} asks the owner, and ${installed("@metamask/eth-simple-keyring")} signs.`,
      "The glue joins these packages and picks the handler for each method. It supplies the account, the preferences and the feature flags.",
      `EIP-7702 is off for the chain, so there are no batches. They need a patch to ${installed("@ethereumjs/tx")}, which MetaMask's extension applies and this run does not.`,
      "MetaMask's own services are off: simulation, gas estimates, security alerts and relays. Fees come from the node.",
      "Timers are shorter. Receipts are polled every 50 ms, a failing node is paused for 50 ms, and the latest block is cached for 1 ms.",
      "The controllers ask for Node 22 or later. They also run on Node 20.",
    ]),
    features: ["owner", "from_and_chain", "wallet_call_api"],
    connect: async (connection) => provider(await startControllers(connection, nodeFetch)),
  }),
);
