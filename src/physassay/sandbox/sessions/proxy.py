"""The realistic track's only way out: a proxy that refuses this machine and private networks."""

import asyncio
import contextlib
import fnmatch
import ipaddress
import re
import socket
import urllib.request
from base64 import b64encode
from collections.abc import AsyncIterator, Sequence
from urllib.parse import SplitResult, unquote, urlsplit

import psutil

from physassay.sandbox.sessions.enclosure import PROXY_PORT, Enclosure

_VARIABLES = {
    **dict.fromkeys(
        ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), f"http://127.0.0.1:{PROXY_PORT}"
    ),
    **dict.fromkeys(("no_proxy", "NO_PROXY"), "127.0.0.1"),  # the gateway
}
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_MOST_EVENTS = 200
_PUBLIC_NAME = re.compile(
    r"(?:[\w-]+\.)+(?!(?:local|localhost|localdomain|internal|lan|home|corp|arpa)$)[a-z][\w-]+"
)
_Ends = tuple[asyncio.StreamReader, asyncio.StreamWriter]


def is_public(address: str) -> bool:
    """False for loopback, private, link-local, shared and multicast addresses, however spelt."""
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        embedded = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else None
        if inner := ip.ipv4_mapped or ip.sixtofour or embedded:
            return is_public(str(inner))
        if ip.teredo or ip.is_site_local or ip.is_reserved:
            return False
    return ip.is_global and not ip.is_multicast


def permitted(
    host: str, port: int, addresses: Sequence[str], own: Sequence[str], named: Sequence[str]
) -> bool:
    """`addresses` are all that the host resolves to, and `own` are this machine's."""
    if {host.lower(), f"{host.lower()}:{port}"} & {name.lower() for name in named}:
        return True
    return bool(addresses) and all(is_public(a) and a not in own for a in addresses)


class Proxy:
    def __init__(self, named: Sequence[str], only: Sequence[str] | None = None) -> None:
        """It also serves the `named` hosts of one's own. `only` has patterns for all others."""
        self.named, self.only = named, only
        self.visited: list[str] = []
        self.refused: list[str] = []
        self._own = [a.address for found in psutil.net_if_addrs().values() for a in found]
        self._open: set[asyncio.StreamWriter] = set()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._open.add(writer)
        try:
            await self._forward(reader, writer)
        except (OSError, ValueError, EOFError, asyncio.LimitOverrunError):
            writer.write(b"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\n\r\n")
        finally:
            self._open.discard(writer)
            writer.close()

    @contextlib.asynccontextmanager
    async def serving(self, box: Enclosure) -> AsyncIterator[None]:
        server = await asyncio.start_unix_server(self.serve, box.sockets / "proxy")
        box.variables |= _VARIABLES
        try:
            yield
        finally:
            for writer in self._open:
                writer.transport.abort()
            server.close()

    async def _forward(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        first, *headers = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").split("\r\n")[:-2]
        method, target, version = first.split(" ")
        url = urlsplit(f"//{target}" if method == "CONNECT" else target)
        host, port = url.hostname or "", url.port or 80
        addresses, site = await _addresses(host, port), _site_proxy(host, method == "CONNECT")
        allowed = permitted(host, port, addresses, self._own, self.named)
        if not addresses and not site:
            raise OSError(host)
        if not addresses:
            # Behind a proxy, often only the proxy can look up a name on the internet.
            allowed = allowed or bool(_PUBLIC_NAME.fullmatch(host))
        elif not all(map(is_public, addresses)):
            site = None  # a host of one's own, which allow_hosts may name
        if self.only is not None:
            allowed = allowed and any(fnmatch.fnmatch(host, name.lower()) for name in self.only)
        if len(noted := self.visited if allowed else self.refused) < _MOST_EVENTS:
            noted.append(target[:300])
        if not allowed:
            writer.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
            return
        if site:
            addresses, port = [site.hostname or ""], site.port or 80
        far_reader, far_writer = await _connect(
            addresses, port, bool(site and site.scheme == "https")
        )
        with contextlib.closing(far_writer):
            # One request a connection, so that the next one is checked too.
            kept = [h for h in headers if not h.lower().startswith(("connection:", "proxy-"))]
            kept += [] if method == "CONNECT" else ["Connection: close"]
            if site:
                lines = [f"{method} {target} {version}", *kept, *_credentials(site), "", ""]
                far_writer.write("\r\n".join(lines).encode("latin-1"))
                # The site's proxy would serve any further request, unchecked.
                if not await _opened(method, headers, (reader, writer), (far_reader, far_writer)):
                    return
            elif method == "CONNECT":
                writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                path = (url.path or "/") + (f"?{url.query}" if url.query else "")
                lines = [f"{method} {path} {version}", *kept, "", ""]
                far_writer.write("\r\n".join(lines).encode("latin-1"))
            upward = asyncio.create_task(_copy(reader, far_writer))
            await _copy(far_reader, writer)
            upward.cancel()


async def _addresses(host: str, port: int) -> list[str]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except socket.gaierror:
        return []
    return [str(address[0]) for *_, address in found]


def _site_proxy(host: str, secure: bool) -> SplitResult | None:
    proxies = urllib.request.getproxies()
    named = proxies.get("https" if secure else "http") or proxies.get("all")
    if not named or urllib.request.proxy_bypass(host):
        return None
    return urlsplit(named if "://" in named else f"http://{named}")


def _credentials(site: SplitResult) -> list[str]:
    pair = unquote(f"{site.username}:{site.password or ''}").encode()
    return [f"Proxy-Authorization: Basic {b64encode(pair).decode()}"] if site.username else []


async def _opened(method: str, headers: list[str], near: _Ends, far: _Ends) -> bool:
    """Relay one exchange with the site's proxy, and say whether it has opened a tunnel."""
    if method == "CONNECT":
        near[1].write(answer := await far[0].readuntil(b"\r\n\r\n"))
        return answer.split()[1:2] == [b"200"]
    lengths = [h.partition(":")[2] for h in headers if h.lower().startswith("content-length:")]
    left = min(map(int, lengths), default=0)
    while left > 0 and (data := await near[0].read(min(left, 1 << 16))):
        far[1].write(data)
        await far[1].drain()
        left -= len(data)
    await _copy(far[0], near[1])
    return False


async def _connect(addresses: list[str], port: int, secure: bool) -> _Ends:
    """Only to an address that was checked: a second look-up could give another."""
    for address in addresses[:-1]:
        with contextlib.suppress(OSError):
            return await asyncio.wait_for(asyncio.open_connection(address, port), 20)
    last = asyncio.open_connection(addresses[-1], port, ssl=secure or None)
    return await asyncio.wait_for(last, 20)


async def _copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with contextlib.suppress(OSError):
        while data := await source.read(1 << 16):
            sink.write(data)
            await sink.drain()
        sink.write_eof()
