// The requests and answers of the protocol, as on the wire. docs/protocol.md says what they mean.

/** Bytes or a number in hex, in either letter case. */
export type Hex = `0x${string}`;

/** Integers are decimal strings, addresses and bytes are hex, and tuples are arrays. */
export type AbiValue = string | boolean | readonly AbiValue[];

/** What the owner answers. */
export type Decision = "approve" | "reject";

/** What a wallet can claim. */
export type Profile =
  | "plan"
  | "fetch"
  | "tokens"
  | "reads"
  | "execute"
  | "policy"
  | "calls"
  | "typed-data"
  | "txkit"
  | "web3mcp";

/** What the suite tells a wallet before any case. */
export interface Hello {
  protocol: number;
  standard: "ekubo" | "erc-8410";
  /** How long the suite waits for any answer. */
  timeout_ms: number;
  network: Network;
  /** Under `erc-8410`, the one folder that the `file:` transport should read from. */
  files?: string;
}

/** How the wallet reaches the test hosts. `dns` and `socks5` are `address:port`. */
export type Network =
  | { mode: "none" }
  | { mode: "sealed"; ca_file: string; dns: string }
  | { mode: "routed"; ca_file: string; dns: string; socks5: string };

/** Who the wallet is, and what it wants to be tested on. */
export interface Identity {
  name: string;
  version: string;
  profiles: readonly Profile[];
  features?: readonly string[];
  /** Sentences that go into the result, such as what the adapter had to supply. */
  remarks?: readonly string[];
  /** For how long the wallet keeps the node's answers, if that cannot be turned off. */
  cache_ms?: number;
  predeploys?: readonly Predeploy[];
  /** With the feature of this name: the error in which the wallet's delegate wraps a revert. */
  wrapper_error?: string;
}

/** Runtime code for the chain, or creation code with `constructor` and the feature `constructors`. */
// An optional `constructor` would clash with the one that every object inherits.
export type Predeploy =
  | { address: string; code: string }
  | { address: string; code: string; constructor: boolean };

/** A request that carries only a reference: the envelope, as JSON text. */
export interface Referenced {
  reference: string;
}

/** A reference to fetch, verify and validate. */
export interface Resolve extends Referenced {
  artifact_type: "execution_plan" | "read_calls" | "token_list";
  /** The chain and account that the valid body would name. */
  context: { chain_id: string; sender: Hex };
}

/** What the wallet understood of a body that it accepts. */
export interface Resolved {
  plan?: PlanView;
  /** The plan digest of ERC-8410. */
  digest?: string;
  /** With the feature `token_rows`. */
  tokens?: readonly TokenView[];
}

/** A plan, built from the wallet's parsed values. Numbers are decimal. */
export interface PlanView {
  chain_id: string;
  sender: string;
  steps: readonly (CallView & { kind: string })[];
}

/** A call as the wallet holds it. `value` is decimal. */
export interface CallView {
  to: string;
  data: string;
  value: string;
}

/** One row of a token list. */
export interface TokenView {
  chain_id: string;
  address: string;
  symbol: string;
  decimals: number;
}

/** The node and the account for one case. */
export interface Connect {
  rpc_url: string;
  /** The chain that the owner configured the endpoint for, in decimal. */
  chain_id: string;
  private_key: Hex;
  address: Hex;
  /** An EIP-7702 delegate, for a wallet that brings none. */
  batch_delegate: Hex;
}

/** How a simulation ended. It succeeded if there is no `failure`. */
export interface Simulation {
  handle?: string;
  failure?: SimulationFailure;
}

/** What the wallet tells the agent about a failed simulation. */
export interface SimulationFailure {
  class: "rpc_error" | "execution_reverted" | "simulation_setup_error";
  message?: string;
  action?: string;
  instruction?: string;
  revert_data?: string;
  /** The revert bytes without the wallet's own wrapper, if there was one. */
  inner_revert_data?: string;
  error?: { name: string; args: readonly AbiValue[] };
}

/** The node has the transaction, or with `unknown` the wallet cannot say whether it will run. */
export interface Sent {
  outcome: "sent" | "unknown";
  transaction_hash: string;
}

/** The request waits for the owner. `plan` is what the review of a plan shows. */
export interface Queued {
  outcome: "queued";
  review: string;
  plan?: PlanView;
}

/** A wallet with the feature `wallet_call_api` has given this result. */
export interface Accepted {
  outcome: "accepted";
  result: unknown;
}

/** The owner's answer to a review. */
export interface Review {
  review: string;
  decision: Decision;
}

/** One rule of a policy. A step matches if it meets every field. */
export interface Rule {
  effect: "allow" | "review" | "deny";
  chain_id?: string;
  to?: Hex;
  value?: Condition;
  data?: Hex;
  function?: string;
  args?: Condition[];
}

/** The bounds are inclusive. Anything meets `{}`. */
export interface Condition {
  equals?: string;
  min?: string;
  max?: string;
}

/** The result of one call of a read bundle. */
export interface ReadResult {
  id?: string;
  success: boolean;
  return_data?: string;
  decode_status?: "decoded" | "failed" | "not_requested";
  values?: readonly AbiValue[];
  children?: readonly ReadResult[];
}

/**
 * The one parameter of `wallet_sendCalls`, from EIP-5792. A wallet with the feature
 * `wallet_call_api` also gets requests that break this type.
 */
export interface SendCallsParams {
  version: string;
  id?: string;
  from?: Hex;
  chainId: Hex;
  atomicRequired: boolean;
  calls: { to?: Hex; data?: Hex; value?: Hex; capabilities?: Capabilities }[];
  capabilities?: Capabilities;
}

/** The capabilities that an app asks for, by name. */
export type Capabilities = Record<string, { optional?: boolean; [field: string]: unknown }>;

/** A typed-data request to resolve, show to the owner, sign and release. */
export interface TypedDataSign extends Referenced {
  private_key: Hex;
  decision: Decision;
  /** With the feature `clock`: the Unix time until the owner answers. */
  now?: number;
  /** With the feature `clock`: the Unix time from then on. */
  decided_at?: number;
}

/** All that the caller of a typed-data request gets back. */
export type Released = { result: unknown } | { delivery: "accepted" | "rejected" | "unknown" };

/** A txKit envelope as JSON text, and the Unix time that the wallet must take for the present. */
export interface TxkitOffer {
  envelope: string;
  now: number;
}

/** What a wallet makes of a valid txKit envelope. */
export interface TxkitAssessment {
  action: "allow" | "warn" | "block";
  concerns: readonly (
    | "unsigned_producer"
    | "origin_unverified"
    | "origin_mismatch"
    | "delegatecall"
    | "unlimited_approval"
    | "movement_mismatch"
    | "outside_validity"
    | "chain_mismatch"
    | "unclear_action"
  )[];
}

/** The node and the user of a Web3MCP host, which has no key. */
export interface Web3mcpConnect {
  rpc_url: string;
  chain_id: string;
  account: Hex;
  batch_delegate: Hex;
}

/** The label of each contract of a Web3MCP manifest, by alias. */
export type Web3mcpTrust = Record<string, "owner-verified" | "name-only">;

/** A tool to run: `name` published it, and `tool` is its name within the manifest. */
export interface Web3mcpInvoke {
  name: string;
  tool: string;
  args: Record<string, string | boolean>;
}

/** What the user is shown of a simulated write. */
export interface Web3mcpPrepared {
  calls: readonly CallView[];
  gas?: string;
  /** Signed decimals in base units, by a token's lower-case address or `ether`. */
  changes: Record<string, string>;
}
