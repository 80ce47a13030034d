// Puts MetaMask's handlers for EIP-5792 in front of the controllers, with the hooks of its clients.

import {
  getCallsStatus,
  getCapabilities,
  processSendCalls,
  walletGetCallsStatus,
  walletGetCapabilities,
  walletSendCalls,
} from "@metamask/eip-5792-middleware";
import { rpcErrors, serializeError } from "@metamask/rpc-errors";
import { NETWORK_CLIENT_ID, type Controllers } from "./controllers.ts";

type Request = Parameters<typeof walletSendCalls>[0];
type Response = Parameters<typeof walletSendCalls>[1];

/** With an origin, the controller takes a request as an app's, and not as the wallet's own. */
const ORIGIN = "https://app.example";

export function provider({ accounts, transactions, messenger, stop }: Controllers) {
  const getAccounts = () => Promise.resolve(accounts);
  const hooks = {
    addTransaction: transactions.addTransaction.bind(transactions),
    addTransactionBatch: transactions.addTransactionBatch.bind(transactions),
    isAtomicBatchSupported: transactions.isAtomicBatchSupported.bind(transactions),
    getDismissSmartAccountSuggestionEnabled: () => false,
    // These would ask MetaMask's servers.
    getIsSmartTransaction: () => false,
    getSendBundleSupportedChains: () => Promise.resolve({}),
    isAuxiliaryFundsSupported: () => false,
    isRelaySupported: () => Promise.resolve(false),
    validateSecurity: () => Promise.resolve(),
  };

  function handle(request: Request, response: Response): Promise<void> {
    switch (request.method) {
      case "wallet_sendCalls":
        return walletSendCalls(request, response, {
          getAccounts,
          processSendCalls: (params) =>
            processSendCalls(hooks, messenger, params, { ...request, networkClientId: NETWORK_CLIENT_ID, origin: ORIGIN }),
        });
      case "wallet_getCallsStatus":
        return walletGetCallsStatus(request, response, {
          getCallsStatus: (id) => Promise.resolve(getCallsStatus(messenger, id)),
        });
      case "wallet_getCapabilities":
        return walletGetCapabilities(request, response, {
          getAccounts,
          getCapabilities: (address, chainIds) => getCapabilities(hooks, messenger, address, chainIds),
        });
      default:
        throw rpcErrors.methodNotFound();
    }
  }

  return {
    async request({ method, params }: Pick<Request, "method" | "params">) {
      const response: Response = { jsonrpc: "2.0", id: 1 };
      try {
        await handle({ jsonrpc: "2.0", id: 1, method, params }, response);
      } catch (error) {
        // MetaMask's JSON-RPC engine does this to every error before an app sees it.
        const { code, message } = serializeError(error);
        throw Object.assign(new Error(message), { code });
      }
      return response.result;
    },
    close: stop,
  };
}
