"""Running pg_dump, pg_restore and psql on our database, embedded or not."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import IO

from django.conf import settings
from django.db import connection
from psycopg.conninfo import make_conninfo

from avito_parser.common.errors import OperatorError
from avito_parser.fleet.database import fetch_value
from avito_parser.launch.postgres_programs import find_programs
from avito_parser.launch.programs import install_line


def database_argument() -> str:
    """All of the connection but its secrets, since anyone can read a command line."""
    given = connection.settings_dict
    place = {"dbname": given["NAME"], "user": given["USER"], "host": given["HOST"], "port": given["PORT"]}
    parts = {name: value for name, value in (place | given["OPTIONS"]).items() if value and "password" not in name}
    return f"--dbname={make_conninfo(**parts)}"


def run_client(name: str, *arguments: str | Path, failure: str, output: IO[bytes] | None = None) -> str:
    """What it printed, unless that goes to `output`."""
    given = connection.settings_dict
    password = given["OPTIONS"].get("password") or given["PASSWORD"]
    done = subprocess.run(
        [_find(name), "--no-password", *arguments],
        env={**os.environ, **({"PGPASSWORD": str(password)} if password else {})},
        stdin=subprocess.DEVNULL,
        stdout=output or subprocess.PIPE,
        stderr=subprocess.PIPE,
        errors="replace",
    )
    if done.returncode:
        raise OperatorError(f"{failure}\n{done.stderr.strip()}")
    return done.stdout or ""


def _find(name: str) -> str:
    """The server's own version if it is here: an older one refuses it, and a newer one writes SQL that it may not."""
    major = str(int(fetch_value("SHOW server_version_num")) // 10_000)
    for folder in (find_programs(settings.POSTGRES_BIN, major), f"/usr/lib/postgresql/{major}/bin"):
        if folder and (found := shutil.which(name, path=folder)):
            return found
    if found := shutil.which(name):
        return found
    raise OperatorError(f"{name} is not installed. Run: {install_line([f'postgresql-client-{major}'])}")
