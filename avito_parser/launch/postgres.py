"""The embedded PostgreSQL: the system's own programs, run on a folder of ours.

It has no TCP port. Its only door is a socket in a folder that the machine's other users cannot enter.
"""

import hashlib
import os
import pwd
import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from avito_parser.common.errors import OperatorError
from avito_parser.common.processes import wait_until_gone

_ROLE = "avito_parser"
_LONGEST_SOCKET_FOLDER = 90
_PLAIN_PATH = re.compile(r"[\w./-]+", re.ASCII)
# initdb and pg_ctl hand the folder to a shell, in double quotes.
_READ_BY_SHELL = re.compile(r'["$`\\\r\n]')
# PostgreSQL refuses root, but in a user namespace root can pass for somebody else.
_AS_NOBODY = ["unshare", "--user", "--map-user=65534", "--map-group=65534"]
_CONFIGURATION = """
listen_addresses = ''
unix_socket_permissions = 0700
shared_buffers = 256MB
work_mem = 16MB
random_page_cost = 1.1
jit = off
# A failed statement may hold a proxy's password.
log_min_error_statement = panic
log_error_verbosity = terse
log_checkpoints = off
# A file for each day of the week, each overwritten in its turn.
logging_collector = on
log_directory = '..'
log_filename = 'server-%a.log'
log_truncate_on_rotation = on
"""


class EmbeddedPostgres:
    def __init__(self, data_dir: Path, programs: str = "") -> None:
        self.home = data_dir / "postgres"
        self._cluster = self.home / "cluster"
        self._preferred_programs = programs

    @property
    def socket_folder(self) -> Path:
        if len(str(self.home)) <= _LONGEST_SOCKET_FOLDER and _PLAIN_PATH.fullmatch(str(self.home)):
            return self.home
        return Path("/tmp") / f"avito-parser-{hashlib.sha256(bytes(self.home)).hexdigest()[:16]}"

    def connection_settings(self) -> dict[str, Any]:
        engine = "django.db.backends.postgresql"
        return {"ENGINE": engine, "NAME": "postgres", "USER": _ROLE, "HOST": str(self.socket_folder), "PORT": 5432}

    @property
    def version(self) -> str:
        marker = self._cluster / "PG_VERSION"
        return marker.read_text().strip() if marker.exists() else ""

    @property
    def package(self) -> str:
        return f"postgresql-{self.version}" if self.version else "postgresql"

    def why_no_programs(self) -> str:
        wanted = f"PostgreSQL {self.version}".strip()
        if self._preferred_programs:
            return f"POSTGRES_BIN names {self._preferred_programs}, which holds no {wanted}. Mend or unset it."
        return f"{wanted} is not installed. Install it, or set POSTGRES_BIN or DATABASE_URL."

    def programs(self) -> Path | None:
        return find_programs(self._preferred_programs, self.version)

    def server(self) -> psutil.Process | None:
        # After a reboot the pid file may name somebody else's process.
        with suppress(OSError, ValueError, IndexError, psutil.Error):
            process = psutil.Process(int((self._cluster / "postmaster.pid").read_text().split()[0]))
            if str(self._cluster) in process.cmdline():
                return process
        return None

    def start(self) -> None:
        if self.server():
            return
        if _READ_BY_SHELL.search(str(self.home)):
            raise OperatorError('PostgreSQL cannot run in a DATA_DIR whose path has ", $, `, \\ or a line break.')
        if not self.version:
            self._create()
        self._claim_socket_folder()
        self._clear_after_crash()
        log = self.home / "server.log"
        if log.exists():
            log.replace(log.with_suffix(".old"))
        self._run(
            "pg_ctl", "start", "-w", "-t600", "-D", self._cluster, "-l", log, "-o", f"-p 5432 -k {self.socket_folder}"
        )

    def stop(self) -> bool:
        if not self.server():
            return False
        self._run("pg_ctl", "stop", "-w", "-m", "fast", "-D", self._cluster)
        if self.socket_folder != self.home:
            shutil.rmtree(self.socket_folder, ignore_errors=True)
        return True

    def _clear_after_crash(self) -> None:
        """PostgreSQL trusts a lock file whose pid exists, even as a zombie or as another program's."""
        processes = psutil.process_iter(["name", "cwd"])
        orphans = [each for each in processes if each.info == {"name": "postgres", "cwd": str(self._cluster)}]
        if wait_until_gone(orphans, patience=10):
            raise OperatorError("The last PostgreSQL on this data folder is still shutting down. Try again.")
        for lock_file in (self._cluster / "postmaster.pid", self.socket_folder / ".s.PGSQL.5432.lock"):
            lock_file.unlink(missing_ok=True)

    def _create(self) -> None:
        """Made aside and then renamed, so that an interrupted first run leaves nothing half made."""
        self.home.mkdir(mode=0o700, exist_ok=True)
        if os.geteuid() == 0:
            self._give_to_postgres_user()
        fresh = self.home / "new"
        shutil.rmtree(fresh, ignore_errors=True)
        # With another locale, Cyrillic ILIKE is silently wrong.
        self._run(
            "initdb",
            "-D",
            fresh,
            "-U",
            _ROLE,
            "-E",
            "UTF8",
            "--locale=C.UTF-8",
            "--auth-local=trust",
            "--auth-host=reject",
        )
        with (fresh / "postgresql.conf").open("a") as configuration:
            configuration.write(_CONFIGURATION)
        fresh.rename(self._cluster)

    def _give_to_postgres_user(self) -> None:
        """Where that user exists and can reach the folder. Otherwise it stays root's, and a namespace is used."""
        with suppress(KeyError, PermissionError):
            user = pwd.getpwnam("postgres")
            paths = ["-x", str(self.home.parent), "-a", "-x", str(self._program("initdb"))]
            if subprocess.run(["test", *paths], user=user.pw_uid, group=user.pw_gid, extra_groups=[]).returncode == 0:
                os.chown(self.home, user.pw_uid, user.pw_gid)

    def _claim_socket_folder(self) -> None:
        owner, folder = self.home.stat(), self.socket_folder
        with suppress(FileExistsError):
            folder.mkdir(mode=0o700)
            os.chown(folder, owner.st_uid, owner.st_gid)
        if folder.lstat().st_uid != owner.st_uid:
            raise OperatorError(f"{folder} belongs to another user. Remove it, or choose another DATA_DIR.")
        folder.chmod(0o700)

    def _program(self, name: str) -> Path:
        if programs := self.programs():
            return programs / name
        raise OperatorError(self.why_no_programs())

    def _run(self, name: str, *arguments: str | Path) -> None:
        command: list[str | Path] = [self._program(name), *arguments]
        owner, identity = self.home.stat(), dict[str, Any]()
        if os.geteuid() == 0 and owner.st_uid == 0:
            command = [*_AS_NOBODY, *command]
        elif os.geteuid() == 0:
            identity = {"user": owner.st_uid, "group": owner.st_gid, "extra_groups": []}
        done = subprocess.run(
            command,
            cwd="/",
            env={"PATH": os.environ.get("PATH", os.defpath)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            start_new_session=True,
            **identity,
        )
        if done.returncode:
            raise OperatorError(
                f"The embedded PostgreSQL failed in {name}: {done.stderr.strip()}\nIts log is in {self.home}. As root, "
                "choose a DATA_DIR that the user postgres can reach, such as /var/lib/avito-parser."
            )


def find_programs(preferred: str = "", version: str = "") -> Path | None:
    """The folder of the newest server installed, or of the one that made an existing data folder."""
    on_path = shutil.which("initdb")
    found = [*Path("/usr/lib/postgresql").glob("*/bin"), *([Path(on_path).resolve().parent] if on_path else [])]
    versions = {
        folder: _major(folder) for folder in ([Path(preferred)] if preferred else found) if (folder / "initdb").exists()
    }
    fitting = [folder for folder, major in versions.items() if version in ("", str(major))]
    return max(fitting, key=versions.__getitem__, default=None)


def _major(programs: Path) -> int:
    printed = subprocess.run([programs / "pg_ctl", "--version"], capture_output=True, text=True).stdout
    return int(found[0]) if (found := re.search(r"\d+", printed)) else 0
