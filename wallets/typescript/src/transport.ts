import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { connect, type Socket } from "node:net";

/** The lowest layer of a fetch. Every guard sits above it. */
export interface Transport {
  /** All IPv4 and IPv6 addresses of a name. */
  lookup(host: string): Promise<string[]>;
  /** Opens a TCP connection to an IP address. */
  connect(address: string, port: number): Promise<Socket>;
  /** The authorities to trust, in PEM. The default is Node's own. */
  ca?: string;
}

/** The machine's own resolver and sockets. */
export const systemTransport: Transport = {
  async lookup(host) {
    return (await lookup(host, { all: true })).map(({ address }) => address);
  },
  async connect(address, port) {
    const socket = connect(port, address);
    await once(socket, "connect");
    return socket;
  },
};
