// The adapter, for any library. It takes a plan on trust, and validates nothing.

import * as protocol from "plan-conformance-adapter";
import { z } from "zod";

export type Hex = protocol.Hex;
export type Call = z.infer<typeof Call>;
export type Connection = protocol.Connect;

export interface Library {
  name: string;
  version: string;
  /** The keccak-256 of a text. */
  hash(text: string): string;
  /** The digests of a typed-data request. */
  digests?(request: string): Digests;
  openWallet(connection: Connection): Wallet | Promise<Wallet>;
  openNames(url: string): Names | Promise<Names>;
}

export interface Digests {
  signing_digest: string;
  request_digest: string;
}

/** Sends one call as it is, and several as a batch. */
export interface Wallet {
  /** Gives the revert bytes, or `undefined` if the calls succeed. */
  simulate(calls: Call[]): Promise<string | undefined>;
  /** Waits for the receipt, and gives the transaction's hash. */
  send(calls: Call[]): Promise<string>;
  close(): Promise<void>;
}

export interface Names {
  text(name: string, key: string): Promise<string | null>;
  address(name: string): Promise<string | null>;
  primaryName(address: Hex): Promise<string | null>;
  close(): Promise<void>;
}

export const POLLING_INTERVAL_MS = 50;
export const EXECUTE = "function execute((address to, uint256 value, bytes data)[] calls) payable";

/** The code of an account that has delegated by EIP-7702. */
export const designator = (delegate: Hex): Hex => `0xef0100${delegate.slice(2).toLowerCase()}`;

export const webSocketUrl = (url: string): string => url.replace(/^http:/, "ws:");

const Hex = z.templateLiteral(["0x", z.string()]);
const Call = z.object({ to: Hex, value: z.coerce.bigint(), data: Hex });
const Reference = z.object({ url: z.string().startsWith("data:application/json;base64,") });
const Plan = z.object({ ordered_steps: z.array(z.object({ transaction: Call })) });
const Manifest = z.object({ contracts: z.record(z.string(), Hex) });

export const serve = (library: Library): Promise<never> => protocol.serve(new LibraryAdapter(library));

/** A library that throws has not refused, and must not pass a case that expects a refusal. */
class LibraryAdapter implements protocol.Adapter {
  private wallet?: Wallet;
  private names?: Names;
  private readonly plans = new Map<string, Call[]>();
  private handles = 0;

  constructor(private readonly library: Library) {}

  hello(): protocol.Identity {
    const { name, version } = this.library;
    const profiles: protocol.Profile[] = ["execute", "web3mcp"];
    const features = ["host"];
    if (this.library.digests) {
      profiles.push("typed-data");
      features.push("delivery");
    }
    return { name, version, profiles, features };
  }

  async connect(connection: Connection): Promise<void> {
    await this.disconnect();
    this.wallet = await this.library.openWallet(connection);
  }

  async simulate({ reference }: protocol.Referenced): Promise<protocol.Simulation> {
    if (!this.wallet) throw new Error("not connected");
    const { url } = Reference.parse(JSON.parse(reference));
    const body = Buffer.from(url.slice(url.indexOf(",") + 1), "base64").toString();
    const calls = Plan.parse(JSON.parse(body)).ordered_steps.map((it) => it.transaction);
    const revert_data = await this.wallet.simulate(calls);
    if (revert_data !== undefined) return { failure: { class: "execution_reverted", revert_data } };
    const handle = String(++this.handles);
    this.plans.set(handle, calls);
    return { handle };
  }

  async send({ handle }: { handle: string }): Promise<protocol.Sent> {
    const calls = this.plans.get(handle);
    if (!this.wallet || !calls) throw new protocol.Refusal("the handle is unknown");
    this.plans.delete(handle);
    return { outcome: "sent", transaction_hash: await this.wallet.send(calls) };
  }

  async web3mcpConnect({ rpc_url }: protocol.Web3mcpConnect): Promise<void> {
    await this.disconnect();
    this.names = await this.library.openNames(rpc_url);
  }

  async web3mcpDiscover({ name }: { name: string }): Promise<{ trust: protocol.Web3mcpTrust }> {
    if (!this.names) throw new Error("not connected");
    const manifest = (await this.names.text(name, "org.web3mcp.manifest")) ?? "";
    const digest = await this.names.text(name, "org.web3mcp.digest");
    if (digest !== this.library.hash(manifest)) throw new protocol.Refusal("the digest is wrong");
    const trust: protocol.Web3mcpTrust = {};
    for (const [alias, address] of Object.entries(Manifest.parse(JSON.parse(manifest)).contracts)) {
      const primary = await this.names.primaryName(address);
      // The library has checked this already. Asking again tries its forward look-up too.
      const pointsBack = primary && (await this.names.address(primary))?.toLowerCase() === address.toLowerCase();
      if (primary && !pointsBack) throw new Error(`${primary} does not resolve to ${address}`);
      trust[alias] = `.${primary ?? ""}`.endsWith(`.${name}`) ? "owner-verified" : "name-only";
    }
    return { trust };
  }

  typedDataCheck({ request }: { request: string }): Digests {
    if (!this.library.digests) throw new Error("the library gives no digests");
    try {
      return this.library.digests(request);
    } catch (cause) {
      throw protocol.Refusal.from(cause);
    }
  }

  private async disconnect(): Promise<void> {
    await this.wallet?.close();
    await this.names?.close();
    this.wallet = this.names = undefined;
    this.plans.clear();
  }
}
