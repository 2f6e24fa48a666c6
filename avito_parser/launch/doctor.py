"""Checks of the set-up. They change nothing."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from typing import Literal, NamedTuple

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError, OperationalError

from avito_parser.common.errors import OperatorError
from avito_parser.common.llm import Provider
from avito_parser.fleet import ai
from avito_parser.fleet.database import fetch_value
from avito_parser.launch.prepare import NO_DATABASE_NAME, embedded_postgres, pending_migrations
from avito_parser.launch.programs import install_line
from avito_parser.parsing.browser.confinement import run_confined, why_no_sandbox
from avito_parser.parsing.browser.program import find_chromium
from avito_parser.parsing.captcha.handlers import load_handler, unattended_warning
from avito_parser.proxies.models import Proxy

_LEAST_FREE_BYTES = 2**30


class Check(NamedTuple):
    level: Literal["ok", "note", "PROBLEM"]
    text: str


def run_checks() -> Iterator[Check]:
    yield _data_folder()
    yield _chromium()
    yield _sandbox()
    yield Check("ok", "Xvfb is installed.") if shutil.which("Xvfb") else _missing("Xvfb", "xvfb")
    yield from _database()
    yield _ai()
    yield _captcha_handler()


def _missing(name: str, package: str) -> Check:
    return Check("PROBLEM", f"{name} is not installed. Run: {install_line([package])}")


def _data_folder() -> Check:
    existing = next(path for path in (settings.DATA_DIR, *settings.DATA_DIR.parents) if os.access(path, os.F_OK))
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        return Check("PROBLEM", f"The data folder {settings.DATA_DIR} cannot be written. Set DATA_DIR to another.")
    if shutil.disk_usage(existing).free < _LEAST_FREE_BYTES:
        return Check("PROBLEM", f"The disk of {settings.DATA_DIR} has under 1 GB free. Make room, or set DATA_DIR.")
    return Check("ok", f"The data folder is {settings.DATA_DIR}.")


def _chromium() -> Check:
    path = find_chromium()
    if not path and settings.CHROMIUM_PATH:
        return Check(
            "PROBLEM", f"CHROMIUM_PATH names {settings.CHROMIUM_PATH}, which is not a program. Mend or unset it."
        )
    if not path:
        return _missing("Chromium", "chromium")
    answer = subprocess.run([path, "--version"], capture_output=True, text=True)
    if answer.returncode:
        return Check("PROBLEM", f"{path} does not run: {answer.stderr.strip()} Run: {install_line(['chromium'])}")
    return Check("ok", f"{answer.stdout.strip()} is at {path}.")


def _sandbox() -> Check:
    if not settings.CHROMIUM_SANDBOX:
        return Check("note", "CHROMIUM_SANDBOX is off, so a hostile page may take the passwords, keys and data.")
    if not shutil.which("bwrap"):
        return _missing("bubblewrap", "bubblewrap")
    if reason := why_no_sandbox():
        return Check("PROBLEM", reason)
    path = find_chromium()
    if path and (answer := run_confined(path, "--version")).returncode:
        return Check(
            "PROBLEM",
            f"{path} does not run in the sandbox, which shows it only its own folder and the system's: "
            f"{answer.stderr.strip()} Set CHROMIUM_PATH to the browser itself.",
        )
    return Check("ok", "The browser's sandbox works.")


def _database() -> Iterator[Check]:
    postgres = embedded_postgres()
    if not settings.DATABASE_URL and not postgres.server():
        if postgres.programs():
            yield Check("ok", "The embedded PostgreSQL is not running. The next command that needs it starts it.")
        elif settings.POSTGRES_BIN:
            yield Check("PROBLEM", postgres.why_no_programs())
        else:
            yield _missing("PostgreSQL", postgres.package)
        return
    try:
        yield Check("ok", f"PostgreSQL {fetch_value('SHOW server_version')} answers.")
    except ImproperlyConfigured:
        yield Check("PROBLEM", NO_DATABASE_NAME)
        return
    except OperationalError as error:
        yield Check("PROBLEM", f"The database does not answer. Check DATABASE_URL. {str(error).splitlines()[0]}")
        return
    if not fetch_value("SELECT 'Ж' ILIKE 'ж'"):
        yield Check("PROBLEM", "Search would tell Ж from ж. Create the database with UTF8 and a UTF-8 locale.")
    if pending_migrations():
        yield Check("note", "The database awaits migrations. The next command that needs it applies them.")
    elif usable := Proxy.objects.usable().count():
        yield Check("ok", f"Usable proxies: {usable}.")
    else:
        yield Check("note", "There is no usable proxy. Add some with `import_proxies FILE`.")


def _ai() -> Check:
    if not settings.AI_VALIDATION:
        return Check("ok", "The AI check is off.")
    try:
        provider = ai.terms().provider
    except (DatabaseError, ImproperlyConfigured):
        # The console's settings are in the database, which has a check of its own.
        provider = Provider.of_environment()
    if not provider.key:
        return Check("note", "No AI key is found. Set it in the console or as GEMINI_API_KEY, or start with --no-ai.")
    return Check("ok", f"The AI check uses {provider.model}.")


def _captcha_handler() -> Check:
    try:
        load_handler()
    except OperatorError as error:
        return Check("PROBLEM", str(error))
    warning = unattended_warning()
    return Check("note", warning) if warning else Check("ok", f"Captchas go to {settings.CAPTCHA_HANDLER}.")
