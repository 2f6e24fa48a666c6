"""Setting up whatever is missing. When nothing is, this costs a few queries."""

import fcntl
import os
import sys
from typing import NoReturn

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import ProgrammingError, connection
from django.db.migrations.exceptions import MigrationSchemaMissing
from django.db.migrations.executor import MigrationExecutor

from avito_parser.common.errors import OperatorError
from avito_parser.common.files import open_private
from avito_parser.environment import CHECKOUT
from avito_parser.fleet.database import fetch_value
from avito_parser.launch.postgres import EmbeddedPostgres
from avito_parser.launch.programs import install, missing_browser_packages
from avito_parser.parsing.browser.confinement import why_no_sandbox
from avito_parser.parsing.browser.program import find_chromium

NO_DATABASE_NAME = "DATABASE_URL must end with a database's name: postgres://user:password@host:5432/name."


def embedded_postgres() -> EmbeddedPostgres:
    return EmbeddedPostgres(settings.DATA_DIR, settings.POSTGRES_BIN)


def prepare_database() -> None:
    prepare_data_folder()
    start_database()
    try:
        if pending_migrations():
            _migrate()
    except ImproperlyConfigured as error:
        raise OperatorError(NO_DATABASE_NAME) from error
    except (ProgrammingError, MigrationSchemaMissing) as error:
        raise OperatorError(f"The tables cannot be made. Check the user in DATABASE_URL.\n{error}") from error


def prepare_browser() -> None:
    if settings.CHROMIUM_PATH and not find_chromium():
        raise OperatorError(f"CHROMIUM_PATH names {settings.CHROMIUM_PATH}, which is not a program.")
    install(missing_browser_packages())
    if settings.CHROMIUM_SANDBOX and (reason := why_no_sandbox()):
        raise OperatorError(reason)


def prepare_postgres_programs() -> None:
    postgres = embedded_postgres()
    if not postgres.programs() and not settings.POSTGRES_BIN:
        # The browser's packages too, so that a new machine is shown one line and not two.
        install([postgres.package, *missing_browser_packages()])


def prepare_data_folder() -> None:
    try:
        # Others may pass through but not look: when root runs us, PostgreSQL runs as another user.
        settings.DATA_DIR.mkdir(mode=0o711, parents=True, exist_ok=True)
        if not settings.SECRET_KEY_FILE.exists():
            with open_private(settings.SECRET_KEY_FILE) as file:
                file.write(settings.SECRET_KEY.encode())
    except OSError as error:
        raise OperatorError(f"DATA_DIR {settings.DATA_DIR} cannot be written: {error.strerror}.") from error


def start_database() -> None:
    """Start the embedded server, if it is the one in use and is down."""
    if settings.DATABASE_URL:
        return
    # Two commands may start at once.
    with settings.SECRET_KEY_FILE.open() as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        if not embedded_postgres().server():
            prepare_postgres_programs()
            embedded_postgres().start()


def pending_migrations() -> int:
    executor = MigrationExecutor(connection)
    return len(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def _migrate() -> None:
    sys.stderr.write("Preparing the database…\n")
    # Another machine may be doing the same.
    fetch_value("SELECT pg_advisory_lock(hashtext('migrate'))")
    try:
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    finally:
        connection.close()


def become(module: str, arguments: list[str]) -> NoReturn:
    """Turn into the tests or the benchmarks, which make databases of their own."""
    if CHECKOUT is None:
        raise OperatorError(
            "The tests and benchmarks are not part of the package. Run them with `./run` in a checkout."
        )
    prepare_postgres_programs()
    prepare_browser()
    os.chdir(CHECKOUT)
    del os.environ["DJANGO_SETTINGS_MODULE"]
    os.execv(sys.executable, [sys.executable, "-m", module, *arguments])
