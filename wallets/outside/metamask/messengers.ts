// The bus over which MetaMask's controllers call each other.

import type { ApprovalControllerMessenger } from "@metamask/approval-controller";
import type { EIP5792Messenger } from "@metamask/eip-5792-middleware";
import type { GasFeeMessenger } from "@metamask/gas-fee-controller";
import { Messenger, type ActionConstraint, type EventConstraint } from "@metamask/messenger";
import type { NetworkControllerMessenger } from "@metamask/network-controller";
import type { TransactionControllerMessenger } from "@metamask/transaction-controller";

type ActionName = `${string}:${string}`;
type AnyMessenger = Messenger<string, ActionConstraint, EventConstraint, Root>;
type Root = Messenger<string, ActionConstraint, EventConstraint>;

/** Gives each package its messenger. `supplied` are the actions of controllers that do not run here. */
export function messengers(supplied: Record<ActionName, ActionConstraint["handler"]>) {
  const root: Root = new Messenger({ namespace: "Root" });

  function child(namespace: string, actions: ActionName[] = []): AnyMessenger {
    const messenger: AnyMessenger = new Messenger({ namespace, parent: root });
    root.delegate({ messenger, actions });
    return messenger;
  }

  for (const [action, handler] of Object.entries(supplied)) {
    const namespace = action.slice(0, action.indexOf(":"));
    child(namespace).registerActionHandler(action as ActionName, handler as never);
  }

  // The casts stand in for the union of all actions, which a client of MetaMask spells out.
  return {
    approvals: child("ApprovalController") as unknown as ApprovalControllerMessenger,
    network: child("NetworkController", [
      "AnalyticsController:getState",
      "ConfigRegistryController:getState",
      "ConnectivityController:getState",
      "RemoteFeatureFlagController:getState",
    ]) as unknown as NetworkControllerMessenger,
    gasFees: child("GasFeeController", [
      "NetworkController:getEIP1559Compatibility",
      "NetworkController:getNetworkClientById",
      "NetworkController:getState",
    ]) as unknown as GasFeeMessenger,
    transactions: child("TransactionController", [
      "AccountsController:getSelectedAccount",
      "AccountsController:getState",
      "ApprovalController:addRequest",
      "GasFeeController:fetchGasFeeEstimates",
      "KeyringController:getState",
      "KeyringController:signEip7702Authorization",
      "KeyringController:signTransaction",
      "NetworkController:findNetworkClientIdByChainId",
      "NetworkController:getEIP1559Compatibility",
      "NetworkController:getNetworkClientById",
      "NetworkController:getNetworkClientRegistry",
      "NetworkController:getState",
      "RemoteFeatureFlagController:getState",
    ]) as unknown as TransactionControllerMessenger,
    middleware: child("EIP5792", [
      "AccountsController:getSelectedAccount",
      "AccountsController:getState",
      "NetworkController:getNetworkClientById",
      "NetworkController:getState",
      "PreferencesController:getState",
      "TransactionController:getState",
    ]) as unknown as EIP5792Messenger,
  };
}
