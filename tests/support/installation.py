"""Running the real commands, as processes, on a data folder of their own."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from avito_parser.launch.postgres import EmbeddedPostgres
from avito_parser.launch.running import stop_processes

CHECKOUT = Path(__file__).parents[2]
MANAGE = [sys.executable, str(CHECKOUT / "manage.py")]
QUICK = {"PAGE_INTERVAL": "0", "PAGE_TIMEOUT": "20", "PAGE_SETTLE": "4", "TOTAL_VALIDATORS": "1", "STALL_TIMEOUT": "90"}


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the awaited condition never came"
        time.sleep(0.1)
    return value


def without_operators_settings():
    """Above all their DATABASE_URL, and every address of a real service."""
    names = set(re.findall(r"^#? ?([A-Z_]+)=", (CHECKOUT / ".env.example").read_text(), re.MULTILINE))
    kept = {name: value for name, value in os.environ.items() if name not in names - {"CHROMIUM_PATH", "POSTGRES_BIN"}}
    shops = [module.stem.upper() for module in (CHECKOUT / "avito_parser/shops/search/sites").glob("[!_]*.py")]
    nowhere = dict.fromkeys([f"{name}_BASE_URL" for name in ("AVITO", "AI", *shops)], "http://127.0.0.1:9")
    return {**kept, **nowhere, "ENV_FILE": os.devnull}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Installation:
    def __init__(self, settings, quiet=False):
        self._quiet = quiet
        self.folder = Path(tempfile.mkdtemp(prefix="avito-"))
        # When root runs the tests, PostgreSQL runs as another user and must get through.
        self.folder.chmod(0o711)
        self.data_dir = self.folder / "data"
        self.env = {
            **without_operators_settings(),
            **QUICK,
            "DATA_DIR": str(self.data_dir),
            "TMPDIR": str(self.folder),
            **settings,
        }
        self.env["TEST_INSTALLATION"] = str(self.folder)
        self._children = []

    def run(self, *arguments, status=0, timeout=180, input="", **settings):
        command = [*MANAGE, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.env | settings, input=input, capture_output=True, text=True, timeout=timeout
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def spawn(self, *arguments, **settings):
        with (self.folder / "output").open("a") as log:
            child = subprocess.Popen([*MANAGE, *map(str, arguments)], env=self.env | settings, stdout=log, stderr=log)
        self._children.append(child)
        return child

    @property
    def output(self):
        """All that spawned commands have printed."""
        return (self.folder / "output").read_text()

    def upload(self, command, lines, *flags):
        path = self.folder / "upload.txt"
        path.write_text("\n".join(map(str, lines)))
        return self.run(command, path, *flags)

    def finish(self, *flags, workers=1, **settings):
        return self.run("start", "--until-done", "--no-web", f"--workers={workers}", *flags, **settings)

    def status(self):
        return json.loads(self.run("status", "--json").stdout)

    def export(self, *flags):
        return json.loads(self.run("export", "--format=json", "--output=-", *flags).stdout)

    def processes(self):
        """Every live process that this installation started, however far down, except the embedded server."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                marked = process.environ().get("TEST_INSTALLATION") == str(self.folder)
                if marked or any(f"{self.folder}/avito-worker-" in part for part in process.cmdline()):
                    found.append(process)
        return found

    def close(self):
        # What `stop` does, without the second that it takes to start.
        for folder in (self.data_dir, self.data_dir / "demo"):
            stop_processes(folder)
            EmbeddedPostgres(folder, self.env.get("POSTGRES_BIN", "")).stop()
        for child in self._children:
            child.kill()
            child.wait()
        if self._children and not self._quiet:
            print(self.output[-6000:])  # noqa: T201
        shutil.rmtree(self.folder, ignore_errors=True)
