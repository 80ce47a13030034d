// Routed mode: the suite's DNS server, SOCKS5 gateway and authority, beneath the wallet's guards.
// Node's global fetch ignores `dns.setServers`, so the wallet looks names up and dials by itself.
import { NODATA, NOTFOUND, Resolver } from "node:dns/promises";
import { readFileSync } from "node:fs";
import { SocksClient } from "socks";
import type { Transport } from "./transport.js";

/** Makes a transport from the `network` of a routed `hello`. */
export function routedTransport(network: {
  dns: string;
  socks5: string;
  ca_file: string;
}): Transport {
  const resolver = new Resolver();
  resolver.setServers([network.dns]);
  const gateway = new URL(`socks5://${network.socks5}`);

  return {
    ca: readFileSync(network.ca_file, "utf8"),
    async lookup(host) {
      const queries = [resolver.resolve4(host), resolver.resolve6(host)];
      return (await Promise.all(queries.map((query) => query.catch(noRecords)))).flat();
    },
    // The gateway gets the address that was checked. Given the name, it would look it up again.
    async connect(address, port) {
      const { socket } = await SocksClient.createConnection({
        command: "connect",
        proxy: { type: 5, host: gateway.hostname, port: Number(gateway.port) },
        destination: { host: address, port },
      });
      return socket;
    },
  };
}

/** A host may have addresses of one family only. */
function noRecords(error: unknown): string[] {
  const { code } = error as NodeJS.ErrnoException;
  if (code === NODATA || code === NOTFOUND) return [];
  throw error;
}
