"""A stand-in proxy with a password. It leads to the sandbox's own servers and nowhere else."""

import base64
import secrets
import select
import socket
from collections import Counter
from collections.abc import Container
from enum import Enum, auto
from urllib.parse import urlsplit

from avito_parser.sandbox.server import Handler, LocalServer

_HOP_HEADERS = ("proxy-authorization", "proxy-connection", "connection")


class ProxyFault(Enum):
    HANG = auto()
    HANG_UP = auto()
    FORBIDDEN = auto()
    BAD_GATEWAY = auto()
    UNPAID = auto()


class SandboxProxy(LocalServer):
    def __init__(self, index: int, ports: Container[int]) -> None:
        # Its own loopback address, by which the site tells it from the others and from a direct connection.
        self.source = f"127.0.1.{index + 1}"
        self.username, self.password = f"user{index}", secrets.token_hex(6)
        self.fault: ProxyFault | None = None
        self.faults_met = Counter[ProxyFault | None]()
        self.refused: list[str] = []
        self.bytes_received = 0
        self._ports = ports
        super().__init__()

    @property
    def line(self) -> str:
        return f"127.0.0.1:{self.server_port}:{self.username}:{self.password}"

    def answer(self, request: Handler) -> None:
        target = urlsplit(f"//{request.path}" if request.command == "CONNECT" else request.path)
        credentials = base64.b64encode(f"{self.username}:{self.password}".encode()).decode()
        self.faults_met[self.fault] += 1
        if target.hostname != "127.0.0.1" or target.port not in self._ports:
            self.refused.append(request.path)
            request.reply(502)
        elif request.headers.get("Proxy-Authorization") != f"Basic {credentials}" or self.fault is ProxyFault.UNPAID:
            request.reply(407, headers={"Proxy-Authenticate": 'Basic realm="sandbox"'})
        elif self.fault is ProxyFault.HANG:
            self.hang(request)
        elif self.fault in (ProxyFault.FORBIDDEN, ProxyFault.BAD_GATEWAY):
            request.reply(403 if self.fault is ProxyFault.FORBIDDEN else 502)
        else:
            request.close_connection = True
            if self.fault is not ProxyFault.HANG_UP:
                self._relay(request, target.port or 0)

    def _relay(self, request: Handler, port: int) -> None:
        with socket.create_connection(("127.0.0.1", port), source_address=(self.source, 0)) as upstream:
            upstream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            if request.command == "CONNECT":
                request.wfile.write(b"HTTP/1.1 200 Connected\r\n\r\n")
            else:
                upstream.sendall(_as_origin_request(request))
            self._pipe(request.connection, upstream)

    def _pipe(self, client: socket.socket, upstream: socket.socket) -> None:
        while not self.closing.is_set() and self.fault is not ProxyFault.UNPAID:
            for sender in select.select([client, upstream], [], [], 0.5)[0]:
                if not (data := sender.recv(1 << 16)):
                    return
                if sender is upstream:
                    self.bytes_received += len(data)
                (client if sender is upstream else upstream).sendall(data)


def _as_origin_request(request: Handler) -> bytes:
    path = urlsplit(request.path)._replace(scheme="", netloc="").geturl()
    headers = [f"{name}: {value}" for name, value in request.headers.items() if name.lower() not in _HOP_HEADERS]
    return (
        "\r\n".join([f"{request.command} {path} HTTP/1.1", *headers, "Connection: close", "", ""]).encode()
        + request.body
    )
