"""The guarded fetch."""

import gzip
import http.client
import socket
import ssl
import threading
import zlib
from concurrent.futures import Future
from functools import cached_property
from ipaddress import IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from .checks import MAX_BODY, Expired, Refusal, require

TIMEOUT = 10
SUFFIXES = (".local", ".internal", ".localhost", ".onion", ".home.arpa")
# Tunnels and special blocks that `is_global` lets through in some Python versions.
SPECIAL = ["192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20"]


class Network:
    """The system's resolver, sockets and trust store."""

    @cached_property
    def tls(self) -> ssl.SSLContext:
        return ssl.create_default_context()

    def look_up(self, name: str) -> list[str]:
        return [str(it[4][0]) for it in socket.getaddrinfo(name, 443, type=socket.SOCK_STREAM)]

    def connect(self, address: str) -> socket.socket:
        return socket.create_connection((address, 443), TIMEOUT)


def fetch(url: str, network: Network) -> bytes:
    # A socket's time-out covers neither the look-up nor a body that drips, so a thread does both.
    result: Future[bytes] = Future()

    def work() -> None:
        try:
            result.set_result(_get(url, network))
        except Exception as error:  # noqa: BLE001 (the caller raises it again)
            result.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    try:
        return result.result(TIMEOUT)
    except (OSError, ValueError, EOFError, zlib.error, http.client.HTTPException) as cause:
        # Only the kind of error: its text can quote the response.
        raise Refusal(f"the fetch failed: {type(cause).__name__}") from cause


def _get(url: str, network: Network) -> bytes:
    parts = urlsplit(url)
    require(parts.scheme == "https" and parts.port in (None, 443), "only https on port 443")
    require("@" not in parts.netloc and "#" not in url, "no credentials and no fragment")
    host = (parts.hostname or "").encode("idna").decode().rstrip(".")
    require(host and not host.endswith(SUFFIXES), "the host is not public")
    addresses = network.look_up(host)
    require(addresses and all(map(_is_public, addresses)), "the host is not public")

    connection = http.client.HTTPSConnection(host, context=network.tls)
    with network.tls.wrap_socket(network.connect(addresses[0]), server_hostname=host) as stream:
        connection.sock = stream
        target = parts._replace(scheme="", netloc="").geturl() or "/"
        connection.request("GET", target, headers={"Accept-Encoding": "gzip"})
        with connection.getresponse() as response:
            if response.status == 404:
                raise Expired("the reference has expired or never existed: prepare it again")
            require(response.status == 200, f"status {response.status}")
            if response.getheader("Content-Encoding", "").lower() == "gzip":
                return gzip.GzipFile(fileobj=response).read(MAX_BODY + 1)
            return response.read(MAX_BODY + 1)


def _is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address) and address not in ip_network("2000::/3"):
        return False
    special = any(address in ip_network(block) for block in SPECIAL)
    return address.is_global and not address.is_multicast and not special
