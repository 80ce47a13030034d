"""Routed mode: the same wallet on the suite's DNS server, gateway and authority."""

import socket
import ssl

import dns.exception
import dns.resolver
import socks

from wallet import TIMEOUT, Network


class Gateway(Network):
    def __init__(self, dns_server: str, socks5: str, ca_file: str) -> None:
        self.tls = ssl.create_default_context(cafile=ca_file)
        self.resolver = dns.resolver.Resolver(configure=False)
        address, port = dns_server.rsplit(":", 1)
        self.resolver.nameservers, self.resolver.port = [address], int(port)
        self.socks5 = socks5.rsplit(":", 1)

    def look_up(self, name: str) -> list[str]:
        try:
            return list(self.resolver.resolve_name(name, lifetime=TIMEOUT).addresses())
        except dns.exception.DNSException as cause:
            raise OSError(str(cause)) from cause

    def connect(self, address: str) -> socket.socket:
        connection: socket.socket = socks.create_connection(
            (address, 443), TIMEOUT, None, socks.SOCKS5, self.socks5[0], int(self.socks5[1])
        )
        return connection
