"""What the stand-in servers share."""

import ssl
import sys
import threading
from collections import defaultdict, deque
from collections.abc import Hashable, Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Generic, TypeVar

Behaviour = TypeVar("Behaviour")
EVERYTHING = "*"


class Script(Generic[Behaviour]):
    """Which behaviour a request meets."""

    def __init__(self) -> None:
        self._once: dict[Hashable, deque[Behaviour | None]] = defaultdict(deque)
        self._always: dict[Hashable, Behaviour | None] = {}
        self._lock = threading.Lock()
        # How many of those given `once` a request has met.
        self.taken = 0

    def once(self, key: Hashable, *behaviours: Behaviour | None) -> None:
        """The next requests for this key meet these, one each."""
        self._once[key].extend(behaviours)

    def always(self, key: Hashable, behaviour: Behaviour | None) -> None:
        self._always[key] = behaviour

    def take(self, *keys: Hashable) -> Behaviour | None:
        with self._lock:
            for key in (*keys, EVERYTHING):
                if self._once.get(key):
                    self.taken += 1
                    return self._once[key].popleft()
                if self._always.get(key):
                    return self._always[key]
        return None


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "LocalServer"

    def do_GET(self) -> None:
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.answer(self)

    do_POST = do_CONNECT = do_GET

    def reply(self, status: int, body: str | bytes = b"", headers: Mapping[str, str] | None = None) -> None:
        content = body.encode() if isinstance(body, str) else body
        self.begin(status, {"Content-Length": str(len(content)), **(headers or {})})
        self.wfile.write(content)

    def begin(self, status: int, headers: Mapping[str, str]) -> None:
        self.send_response(status)
        closing = {"Connection": "close"} if self.close_connection else {}
        for name, value in {"Content-Type": "text/html; charset=utf-8", **closing, **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *args: Any) -> None:
        pass


class LocalServer(ThreadingHTTPServer):
    """Serves on a free loopback port, from the moment it is made."""

    request_queue_size = 256

    def __init__(self, tls: ssl.SSLContext | None = None) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.closing = threading.Event()
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def answer(self, request: Handler) -> None:
        raise NotImplementedError

    def hang(self, request: Handler) -> None:
        self.closing.wait(120)
        request.close_connection = True

    def close(self) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        # Browsers hang up all the time.
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)
