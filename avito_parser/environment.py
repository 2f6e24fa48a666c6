"""Reading settings from the environment and `.env`, with errors that name the setting."""

import io
import math
import os
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import environ

from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.decoding import decode

_PARENT = Path(__file__).resolve().parent.parent
CHECKOUT = _PARENT if (_PARENT / "manage.py").exists() and (_PARENT / "run").exists() else None


def load_env_file() -> None:
    path = Path(os.environ.get("ENV_FILE") or (CHECKOUT or Path.cwd()) / ".env")
    try:
        content = path.read_bytes()
    except OSError as error:
        # A virtual environment is often called .env too.
        if isinstance(error, FileNotFoundError | IsADirectoryError) and not os.environ.get("ENV_FILE"):
            return
        raise OperatorError(f"The settings file {path} (ENV_FILE) cannot be read: {error.strerror}.") from error
    if content:
        environ.Env.read_env(io.StringIO(decode(content), newline=None), parse_comments=False)


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def number(name: str, default: float, least: float = 0, most: float = 1e9) -> float:
    given = text(name, str(default))
    try:
        value = float(given.replace(",", "."))
    except ValueError:
        value = math.nan
    if not least <= value <= most:
        raise OperatorError(f"{name} must be a number from {least:g} to {most:.0f}, not {given!r}.")
    return value


def count(name: str, default: int, least: int = 0) -> int:
    value = number(name, default, least)
    if not value.is_integer():
        raise OperatorError(f"{name} must be a whole number, not {text(name)!r}.")
    return int(value)


def limit(name: str) -> int | None:
    return count(name, 0) if text(name) else None


def seconds(name: str, default: float, least: float = 0) -> timedelta:
    return timedelta(seconds=number(name, default, least))


def choice(name: str, default: str, *others: str) -> str:
    value = text(name, default).lower()
    if value not in (default, *others):
        raise OperatorError(f"{name} must be one of {', '.join(dict.fromkeys((default, *others)))}, not {value!r}.")
    return value


def url(name: str, default: str, schemes: tuple[str, ...] = ("http", "https")) -> str:
    value = text(name, default)
    try:
        parts = urlsplit(value)
        valid = parts.scheme in schemes and parts.port != 0 and bool(parts.hostname or "postgres" in schemes)
    except ValueError:
        valid = False
    if value and not valid:
        # The value stays out of the message: it may hold a password.
        raise OperatorError(f"{name} must be an address that starts with {schemes[0]}://.")
    return value.rstrip("/")


def data_dir() -> Path:
    user_data = Path(text("XDG_DATA_HOME", "~/.local/share")) / "avito-parser"
    path = Path(text("DATA_DIR") or (CHECKOUT / "data" if CHECKOUT else user_data))
    try:
        return path.expanduser().resolve()
    except (OSError, RuntimeError) as error:
        raise OperatorError(f"DATA_DIR {path} is not a usable path: {error}") from error
