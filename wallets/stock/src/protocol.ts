// The adapter protocol, for any library. It takes a plan on trust, and validates nothing.

import { createInterface } from "node:readline";
import { z } from "zod";

export type Hex = `0x${string}`;
export type Call = z.infer<typeof Call>;
export type Connection = z.infer<typeof Connection>;

export interface Library {
  name: string;
  version: string;
  /** The keccak-256 of a text. */
  hash(text: string): string;
  /** The digests of a typed-data request. */
  digests?(request: string): object;
  openWallet(connection: Connection): Wallet | Promise<Wallet>;
  openNames(url: string): Names | Promise<Names>;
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
const Line = z.looseObject({ id: z.number(), op: z.string() });
const Connection = z.object({
  rpc_url: z.string(),
  chain_id: z.coerce.number(),
  private_key: Hex,
  batch_delegate: Hex,
});
const Call = z.object({ to: Hex, value: z.coerce.bigint(), data: Hex });
const Reference = z.object({ url: z.string().startsWith("data:application/json;base64,") });
const Plan = z.object({ ordered_steps: z.array(z.object({ transaction: Call })) });
const Manifest = z.object({ contracts: z.record(z.string(), Hex) });

export async function serve(library: Library): Promise<never> {
  const adapter = new Adapter(library);
  for await (const text of createInterface({ input: process.stdin })) {
    const line = Line.parse(JSON.parse(text));
    // A library that throws has not refused, and must not pass a case that expects a refusal.
    const fields = await adapter.answer(line).catch((cause: unknown) => ({ outcome: "error", message: String(cause) }));
    console.log(JSON.stringify({ id: line.id, ...fields }));
  }
  // An open WebSocket would keep the process alive.
  process.exit();
}

class Adapter {
  private wallet?: Wallet;
  private names?: Names;
  private readonly plans = new Map<string, Call[]>();

  constructor(private readonly library: Library) {}

  async answer(line: z.infer<typeof Line>): Promise<object> {
    const field = (name: string) => z.string().parse(line[name]);
    switch (line.op) {
      case "hello":
        return this.hello();
      case "connect":
        await this.disconnect();
        this.wallet = await this.library.openWallet(Connection.parse(line));
        return { outcome: "ok" };
      case "simulate":
        return this.simulate(field("reference"), String(line.id));
      case "send":
        return this.send(field("handle"));
      case "web3mcp_connect":
        await this.disconnect();
        this.names = await this.library.openNames(field("rpc_url"));
        return { outcome: "ok" };
      case "web3mcp_discover":
        return this.discover(field("name"));
      case "typed_data_check":
        return this.checkTypedData(field("request"));
      default:
        throw new Error(`unknown operation ${line.op}`);
    }
  }

  private hello(): object {
    const { name, version } = this.library;
    const [profiles, features] = [["execute", "web3mcp"], ["host"]];
    if (this.library.digests) {
      profiles.push("typed-data");
      features.push("delivery");
    }
    return { protocol: 1, name, version, profiles, features };
  }

  private async disconnect(): Promise<void> {
    await this.wallet?.close();
    await this.names?.close();
    this.wallet = this.names = undefined;
    this.plans.clear();
  }

  private async simulate(reference: string, handle: string): Promise<object> {
    if (!this.wallet) throw new Error("not connected");
    const { url } = Reference.parse(JSON.parse(reference));
    const body = Buffer.from(url.slice(url.indexOf(",") + 1), "base64").toString();
    const calls = Plan.parse(JSON.parse(body)).ordered_steps.map((it) => it.transaction);
    const revert_data = await this.wallet.simulate(calls);
    if (revert_data !== undefined) return { outcome: "ok", failure: { class: "execution_reverted", revert_data } };
    this.plans.set(handle, calls);
    return { outcome: "ok", handle };
  }

  private async send(handle: string): Promise<object> {
    const calls = this.plans.get(handle);
    if (!this.wallet || !calls) return { outcome: "refused", message: "the handle is unknown" };
    this.plans.delete(handle);
    return { outcome: "sent", transaction_hash: await this.wallet.send(calls) };
  }

  private async discover(name: string): Promise<object> {
    if (!this.names) throw new Error("not connected");
    const manifest = (await this.names.text(name, "org.web3mcp.manifest")) ?? "";
    const digest = await this.names.text(name, "org.web3mcp.digest");
    if (digest !== this.library.hash(manifest)) return { outcome: "refused", message: "the digest is wrong" };
    const trust: Record<string, string> = {};
    for (const [alias, address] of Object.entries(Manifest.parse(JSON.parse(manifest)).contracts)) {
      const primary = await this.names.primaryName(address);
      // The library has checked this already. Asking again tries its forward look-up too.
      const pointsBack = primary && (await this.names.address(primary))?.toLowerCase() === address.toLowerCase();
      if (primary && !pointsBack) throw new Error(`${primary} does not resolve to ${address}`);
      trust[alias] = `.${primary ?? ""}`.endsWith(`.${name}`) ? "owner-verified" : "name-only";
    }
    return { outcome: "accepted", trust };
  }

  private checkTypedData(request: string): object {
    try {
      return { outcome: "accepted", ...this.library.digests?.(request) };
    } catch (cause) {
      return { outcome: "refused", message: String(cause) };
    }
  }
}
