import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { Refusal } from "./refusal.js";
import type { Transport } from "./transport.js";

/** A URL that may be fetched, and the only addresses that it may be fetched from. */
export interface Admitted {
  url: URL;
  /** The name or address that the certificate must be for. */
  host: string;
  addresses: string[];
}

const LOCAL_SUFFIXES = [".local", ".internal", ".localhost", ".onion", ".home.arpa"];
const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");

/** Checks a URL and every address of its host, without opening a connection. */
export async function admit(text: string, transport: Transport): Promise<Admitted> {
  if (!URL.canParse(text)) throw new Refusal("the reference's url is not a URL");
  const url = new URL(text);
  if (url.protocol !== "https:") throw new Refusal("the URL must be https");
  if (url.port !== "") throw new Refusal("the URL must use the default port");
  if (url.username !== "" || url.password !== "")
    throw new Refusal("the URL must not have credentials");
  // `url.hash` hides an empty fragment.
  if (url.href.includes("#")) throw new Refusal("the URL must not have a fragment");

  const host = url.hostname.replace(/^\[|\]$|\.+$/g, "");
  if (LOCAL_SUFFIXES.some((suffix) => `.${host}`.endsWith(suffix))) {
    throw new Refusal(`${host} is not a public name`);
  }
  const addresses = isIP(host) ? [host] : await transport.lookup(host);
  if (addresses.length === 0) throw new Refusal(`${host} does not resolve`);
  const forbidden = addresses.find((address) => !isPublic(address));
  if (forbidden !== undefined)
    throw new Refusal(`${host} is at ${forbidden}, a private or reserved address`);
  return { url, host, addresses };
}

function isPublic(text: string): boolean {
  const address = ipaddr.parse(text);
  // ipaddr.js calls all unassigned IPv6 space unicast.
  return address.range() === "unicast" && (address.kind() === "ipv4" || address.match(GLOBAL_IPV6));
}
