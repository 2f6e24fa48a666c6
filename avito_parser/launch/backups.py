"""The database as one file in pg_dump's custom format, and back."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import IO

from django.apps import apps
from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from psycopg.conninfo import make_conninfo

from avito_parser.common.errors import OperatorError
from avito_parser.common.files import writing_whole
from avito_parser.common.processes import end_with_parent
from avito_parser.fleet.database import FLEET_LOCK, fetch_value
from avito_parser.fleet.models import Worker
from avito_parser.launch.postgres import find_programs
from avito_parser.launch.prepare import prepare_database
from avito_parser.launch.programs import install_line

_IN_EVERY_BACKUP = {"django_migrations", "articles_batch", "proxies_proxy", "fleet_worker"}
_WORKERS_ALIVE = "Workers are running. End them on every machine with `stop`, then restore."

# Workers are looked for again under the lock, since one may have started while the file was unpacked.
_MAKE_ROOM = """
    SET client_min_messages = error;
    SELECT pg_advisory_xact_lock(hashtext('{lock}'));
    LOCK fleet_worker;
    DO $$ DECLARE trigger_function regprocedure; BEGIN
        IF EXISTS (SELECT FROM fleet_worker WHERE expires_at > clock_timestamp()) THEN RAISE '{workers_alive}'; END IF;
        DROP TABLE {tables} CASCADE;
        FOR trigger_function IN SELECT oid FROM pg_proc WHERE proname ~ '^_?pgtrigger_' LOOP
            EXECUTE 'DROP FUNCTION ' || trigger_function;
        END LOOP;
    END $$
"""


def backup(path: Path) -> None:
    """One consistent moment, also while workers run."""
    strangers = [f"--exclude-table={_quoted(name)}" for name in _tables() if not _is_ours(name)]
    with writing_whole(path, private=True) as file:
        if file.isatty():
            raise OperatorError("A backup is not text. Name a file, or redirect the output.")
        run_client(
            "pg_dump", "--format=custom", *strangers, database_argument(), output=file, failure="No backup was made."
        )


def check_restorable(path: Path) -> None:
    if Worker.objects.alive().exists():
        raise OperatorError(_WORKERS_ALIVE)
    if not path.is_file():
        raise OperatorError(f"{path} is not a file.")
    tables = set(re.findall(r" TABLE DATA \S+ (\S+) ", _unpack(path, "--list")))
    if not tables >= _IN_EVERY_BACKUP:
        raise OperatorError(f"{path} is not a backup of avito-parser. Nothing was changed.")
    rows = _unpack(path, "--data-only", "--table=django_migrations", "--file=-")
    known = MigrationLoader(None)
    for app, name in re.findall(r"^\d+\t(\w+)\t(\w+)\t", rows, re.MULTILINE):
        if app in known.migrated_apps and (app, name) not in known.disk_migrations:
            raise OperatorError(f"{path} comes from a newer version ({app}.{name}). Upgrade, then restore it.")


def restore(path: Path) -> None:
    """Replace all our tables in one transaction, then bring them up to this version."""
    check_restorable(path)
    ours = ", ".join(_quoted(name) for name in _tables() if _is_ours(name))
    make_room = _MAKE_ROOM.format(lock=FLEET_LOCK, workers_alive=_WORKERS_ALIVE, tables=ours)
    # The script holds every secret as plain text. A file with no name goes with this process, however that ends.
    with tempfile.TemporaryFile(dir=settings.DATA_DIR) as script:
        # Unpacked whole first: from a pipe, psql would commit a script that was cut short.
        _unpack(path, "--no-owner", "--no-privileges", "--no-comments", "--file=-", output=script)
        script.seek(0)
        run_client(
            "psql",
            *("--no-psqlrc", "--quiet", "--single-transaction", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse"),
            *(database_argument(), f"--command={make_room}", "--file=-"),
            source=script,
            failure="The backup could not be loaded. Nothing was changed.",
        )
    connection.close()
    prepare_database()
    Worker.objects.all().dismiss()


def _unpack(path: Path, *options: str, output: IO[bytes] | None = None) -> str:
    failure = f"{path} cannot be unpacked: it may be damaged, or not a backup. Nothing was changed."
    return run_client("pg_restore", "--format=custom", *options, path.absolute(), failure=failure, output=output)


def _tables() -> list[str]:
    return connection.introspection.table_names()


def _is_ours(table: str) -> bool:
    return table == "django_migrations" or table in {
        model._meta.db_table for model in apps.get_models(include_auto_created=True)
    }


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def database_argument() -> str:
    """All of the connection but its secrets, since anyone can read a command line."""
    given = connection.settings_dict
    place = {"dbname": given["NAME"], "user": given["USER"], "host": given["HOST"], "port": given["PORT"]}
    parts = {name: value for name, value in (place | given["OPTIONS"]).items() if value and "password" not in name}
    return f"--dbname={make_conninfo(**parts)}"


def run_client(
    name: str, *arguments: str | Path, failure: str, source: IO[bytes] | None = None, output: IO[bytes] | None = None
) -> str:
    """Run one of PostgreSQL's programs, which ends if we do. Returns what it printed, unless that goes to `output`."""
    given = connection.settings_dict
    password = given["OPTIONS"].get("password") or given["PASSWORD"]
    done = subprocess.run(
        [_find(name), "--no-password", *arguments],
        env={**os.environ, **({"PGPASSWORD": str(password)} if password else {})},
        stdin=source or subprocess.DEVNULL,
        stdout=output or subprocess.PIPE,
        stderr=subprocess.PIPE,
        errors="replace",
        preexec_fn=end_with_parent,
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
