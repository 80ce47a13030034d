// Starts MetaMask's controllers for one account on one custom network.

import { ApprovalController, type ApprovalControllerMessenger } from "@metamask/approval-controller";
import SimpleKeyring from "@metamask/eth-simple-keyring";
import { GasFeeController, type GasFeeMessenger } from "@metamask/gas-fee-controller";
import { NetworkController, RpcEndpointType, type NetworkControllerMessenger } from "@metamask/network-controller";
import { providerErrors } from "@metamask/rpc-errors";
import { TransactionController } from "@metamask/transaction-controller";
import type { CallsConnection } from "plan-conformance-adapter";
import { messengers } from "./messengers.ts";

type Hex = `0x${string}`;
export type Controllers = Awaited<ReturnType<typeof startControllers>>;

export const NETWORK_CLIENT_ID = "suite";
const POLLING_MS = 50;

export async function startControllers(connection: CallsConnection, nodeFetch: typeof fetch) {
  const chainId: Hex = `0x${connection.chainId.toString(16)}`;
  const keyring = new SimpleKeyring();
  await keyring.deserialize([connection.privateKey]);
  const accounts = await keyring.getAccounts();
  const bus = messengers({ ...accountActions(keyring, accounts), ...settingActions() });

  const network = startNetwork(bus.network, chainId, connection.rpcUrl, nodeFetch);
  startGasFees(bus.gasFees, network);
  const approvals = startApprovals(bus.approvals, connection.askOwner);
  const transactions = new TransactionController({
    messenger: bus.transactions,
    disableSwaps: false,
    getPermittedAccounts: () => Promise.resolve(accounts),
    hooks: {},
    isAutomaticGasFeeUpdateEnabled: () => true,
    isFirstTimeInteractionEnabled: () => false,
    isSimulationEnabled: () => false,
    // It must be set, but no delegate is listed that it would have to vouch for.
    publicKeyEIP7702: `0x${"00".repeat(20)}`,
  });

  async function stop() {
    approvals.clearRequests(providerErrors.userRejectedRequest());
    transactions.destroy();
    await network.destroy();
  }

  return { accounts, transactions, messenger: bus.middleware, stop };
}

/** The real keyring controller derives a key from a password, which is too slow for each case. */
function accountActions(keyring: SimpleKeyring, accounts: Hex[]) {
  const account = { address: accounts[0], type: "eip155:eoa", metadata: { keyring: { type: keyring.type } } };
  return {
    "AccountsController:getSelectedAccount": () => account,
    "AccountsController:getState": () => ({ internalAccounts: { accounts: { account } } }),
    "KeyringController:getState": () => ({ keyrings: [{ type: keyring.type, accounts }] }),
    "KeyringController:signTransaction": (transaction: Parameters<SimpleKeyring["signTransaction"]>[1], from: Hex) =>
      keyring.signTransaction(from, transaction),
  };
}

/** What a client gets from its user, its browser and MetaMask's servers. */
function settingActions() {
  const remoteFeatureFlags = {
    confirmations_transactions: { acceleratedPolling: { defaultIntervalMs: POLLING_MS, defaultCountMax: Infinity } },
  };
  return {
    "AnalyticsController:getState": () => ({ optedIn: false }),
    "ConfigRegistryController:getState": () => ({ configs: { networks: {} } }),
    "ConnectivityController:getState": () => ({ connectivityStatus: "online" }),
    "PreferencesController:getState": () => ({ useTransactionSimulations: false }),
    "RemoteFeatureFlagController:getState": () => ({ remoteFeatureFlags }),
  };
}

function startNetwork(messenger: NetworkControllerMessenger, chainId: Hex, url: string, nodeFetch: typeof fetch) {
  const network = new NetworkController({
    messenger,
    infuraProjectId: "unused",
    // This replaces the default networks, which are at Infura.
    state: {
      selectedNetworkClientId: NETWORK_CLIENT_ID,
      networkConfigurationsByChainId: {
        [chainId]: {
          chainId,
          name: "Suite",
          nativeCurrency: "ETH",
          blockExplorerUrls: [],
          defaultRpcEndpointIndex: 0,
          rpcEndpoints: [{ type: RpcEndpointType.Custom, networkClientId: NETWORK_CLIENT_ID, url }],
        },
      },
    },
    // Quick polling opens the circuit breaker sooner, so it must close sooner too.
    getRpcServiceOptions: () => ({ fetch: nodeFetch, policyOptions: { circuitBreakDuration: POLLING_MS } }),
    // Each read of `latest` uses the cached block, and the suite mines without a pause.
    getBlockTrackerOptions: () => ({ pollingInterval: 1, blockResetDuration: 1 }),
  });
  network.init();
  return network;
}

function startGasFees(messenger: GasFeeMessenger, network: NetworkController) {
  return new GasFeeController({
    messenger,
    state: { nonRPCGasFeeApisDisabled: true } as GasFeeController["state"],
    EIP1559APIEndpoint: "",
    legacyAPIEndpoint: "",
    getProvider() {
      const client = network.getSelectedNetworkClient();
      if (!client) throw new Error("the network controller has not started");
      return client.provider;
    },
    getCurrentNetworkEIP1559Compatibility: async () => (await network.getEIP1559Compatibility()) ?? false,
    getCurrentNetworkLegacyGasAPICompatibility: () => false,
  });
}

/** Stands in for the confirmation screen. */
function startApprovals(messenger: ApprovalControllerMessenger, askOwner: () => Promise<boolean>) {
  const approvals = new ApprovalController({
    messenger,
    typesExcludedFromRateLimiting: ["transaction"],
    showApprovalRequest() {
      // The request to show has just been added.
      const id = Object.keys(approvals.state.pendingApprovals).at(-1);
      if (id) void confirm(id);
    },
  });

  async function confirm(id: string) {
    const isApproved = await askOwner();
    if (!approvals.hasRequest({ id })) return;
    if (isApproved) await approvals.acceptRequest(id);
    else approvals.rejectRequest(id, providerErrors.userRejectedRequest());
  }

  return approvals;
}
