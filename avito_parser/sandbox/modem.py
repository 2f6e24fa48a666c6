"""A stand-in for a mobile proxy's change-IP link."""

import json
import secrets
import threading
import time
from collections.abc import Sequence
from itertools import count

from avito_parser.sandbox.proxy import ProxyFault, SandboxProxy
from avito_parser.sandbox.server import Handler, LocalServer, Script

_addresses = (f"127.0.{2 + index // 250}.{1 + index % 250}" for index in count())
_taking_an_address = threading.Lock()


class SandboxModem(LocalServer):
    def __init__(self, proxies: Sequence[SandboxProxy]) -> None:
        self.key = secrets.token_hex(8)
        self.away_seconds = 1.0
        # A status and a body, given in place of a change.
        self.script = Script[tuple[int, str]]()
        self.calls: list[float] = []
        self._proxies = proxies
        super().__init__()

    @property
    def link(self) -> str:
        return f"{self.url}/change?key={self.key}"

    def answer(self, request: Handler) -> None:
        self.calls.append(time.monotonic())
        if self.key not in request.path or "Mozilla" not in request.headers.get("User-Agent", ""):
            request.reply(200, json.dumps({"status": "err", "message": f"Bad request {request.path}"}))
        elif scripted := self.script.take():
            request.reply(*scripted)
        else:
            request.reply(200, json.dumps({"status": "OK", "new_ip": self._change()}))

    def _change(self) -> str:
        with _taking_an_address:
            address = next(_addresses)
        for proxy in self._proxies:
            proxy.source, proxy.fault = address, ProxyFault.HANG_UP
            coming_back = threading.Timer(self.away_seconds, setattr, [proxy, "fault", None])
            coming_back.daemon = True
            coming_back.start()
        return address
