"""The worker's X display, which never changes."""

import os
import re
import secrets
import socket
import struct
import subprocess
from pathlib import Path

from avito_parser.common.errors import OperatorError
from avito_parser.common.processes import end, spawn_dependent

SCREEN = (1280, 800)
_ANY_HOST = 0xFFFF


class Display:
    """Uses the named display if it is up, and otherwise runs an Xvfb of its own."""

    def __init__(self, scratch: Path, name: str = "") -> None:
        if name and not re.fullmatch(r":\d{1,4}", name):
            raise OperatorError(f"--display takes a colon and a number, such as :99, not {name!r}.")
        self.name = name
        self._authority = scratch / "Xauthority"
        self._server: subprocess.Popen[bytes] | None = None
        self.ensure_running()

    @property
    def is_own(self) -> bool:
        """Otherwise it may be somebody's desktop."""
        return self._server is not None

    @property
    def environment(self) -> dict[str, str]:
        return {"DISPLAY": self.name, **({"XAUTHORITY": str(self._authority)} if self.is_own else {})}

    def ensure_running(self) -> None:
        running = self._server.poll() is None if self._server else self._answers()
        if not running:
            self._start()

    def close(self) -> None:
        end([self._server] if self._server else [], patience=2)

    def _answers(self) -> bool:
        with socket.socket(socket.AF_UNIX) as client:
            return bool(self.name) and client.connect_ex(f"/tmp/.X11-unix/X{self.name[1:]}") == 0

    def _start(self) -> None:
        self._write_authority()
        reader, writer = os.pipe()
        options = f"{self.name} -displayfd {writer} -nolisten tcp -screen 0 {SCREEN[0]}x{SCREEN[1]}x24".split()
        # Nothing here draws through OpenGL, and its software driver is most of Xvfb's memory.
        options += ["-extension", "GLX"]
        options += ["-auth", str(self._authority)]
        # The browser talks to it, so it is given none of our secrets either.
        inherited = {name: os.environ[name] for name in ("PATH", "TMPDIR") if name in os.environ}
        self._server = spawn_dependent(["Xvfb", *options], env=inherited, pass_fds=[writer], stderr=subprocess.DEVNULL)
        os.close(writer)
        with os.fdopen(reader) as announcement:
            number = announcement.readline().strip()
        if not number:
            raise OperatorError(f"Xvfb could not open display {self.name or 'any'}.")
        self.name = f":{number}"

    def _write_authority(self) -> None:
        """Without a cookie, any user of the machine could watch the browser and type into it."""
        fields = (b"", b"", b"MIT-MAGIC-COOKIE-1", secrets.token_bytes(16))
        entry = struct.pack(">H", _ANY_HOST) + b"".join(struct.pack(">H", len(field)) + field for field in fields)
        self._authority.write_bytes(entry)
