"""Reading settings from the environment and `.env`, with errors that name the setting.

No error quotes a value that was not understood: it may be a password on the wrong line.
"""

import io
import math
import os
import re
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

from dotenv.parser import Binding, parse_stream

from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.decoding import decode

_PARENT = Path(__file__).resolve().parent.parent
CHECKOUT = _PARENT if (_PARENT / "manage.py").exists() and (_PARENT / "run").exists() else None

_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_LARGEST = 1e9
# 604,800 and 1.500 are thousands to some people and fractions to others.
_AMBIGUOUS_NUMBER = re.compile(r"\+?[1-9]\d{0,2}[.,]\d{3}")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f]")


def load_env_file() -> None:
    """Add the file's settings to the environment, whose own values win."""
    path = Path(os.environ.get("ENV_FILE") or (CHECKOUT or Path.cwd()) / ".env")
    try:
        content = path.read_bytes()
    except OSError as error:
        # A virtual environment is often called .env too.
        if isinstance(error, FileNotFoundError | IsADirectoryError) and not os.environ.get("ENV_FILE"):
            return
        raise OperatorError(f"The settings file {path} (ENV_FILE) cannot be read: {error.strerror}.") from error
    for name, value in _read_settings(content, path).items():
        try:
            os.environ.setdefault(name, value)
        except UnicodeEncodeError:
            raise OperatorError(
                f"{name} in {path} has letters that this locale lacks. Use a UTF-8 locale, or export PYTHONUTF8=1."
            ) from None


def _read_settings(content: bytes, path: Path) -> dict[str, str]:
    """By the library's parser alone: its loader would skip a bad line, and expand ${…} inside a password."""
    found = {}
    for binding in parse_stream(io.StringIO(decode(content), newline=None)):
        if not _is_readable(binding):
            raise OperatorError(
                f"Line {_line_number(binding)} of {path} cannot be read. Write NAME=value, or start a comment with #. "
                "Close quotes on the same line, and write a value that holds a backslash without them."
            )
        if binding.key:
            found[binding.key] = binding.value or ""
    return found


def _is_readable(binding: Binding) -> bool:
    if binding.key is None:
        return not binding.error
    if binding.value is None or not re.fullmatch(r"\w+", binding.key, re.ASCII):
        return False
    # No setting holds one. An open quote has swallowed the next lines, or a password's backslash became an escape.
    return not _CONTROL_CHARACTER.search(binding.value)


def _line_number(binding: Binding) -> int:
    """The parser counts the blank lines before a line as its start."""
    source = binding.original.string
    blank = source.removesuffix(source.lstrip())
    return binding.original.line + blank.count("\n")


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def number(name: str, default: float, least: float = 0, most: float = _LARGEST) -> float:
    if not text(name):
        return float(default)
    value = _to_number(name, text(name))
    if not least <= value <= most:
        raise OperatorError(f"{name} must be a number from {least:g} to {most:.0f}.")
    return value


def _to_number(name: str, given: str) -> float:
    """NaN, which lies in no range, for what is not a number."""
    if _AMBIGUOUS_NUMBER.fullmatch(given):
        raise OperatorError(
            f"{name} is ambiguous: {given} may be thousands or a fraction. "
            f"Write {re.sub('[.,]', '', given)} for the first, or {given}0 for the second."
        )
    try:
        return float(given.replace(",", "."))
    except ValueError:
        return math.nan


def count(name: str, default: int, least: int = 0) -> int:
    value = number(name, default, least)
    if not value.is_integer():
        raise OperatorError(f"{name} must be a whole number.")
    return int(value)


def limit(name: str) -> int | None:
    return count(name, 0) if text(name) else None


def duration(name: str, default: str, least: float = 0) -> timedelta:
    """A number with a unit, such as 30d. A bare number is seconds, and so is `least`."""
    given = text(name, default)
    if given[-1] not in _UNIT_SECONDS:
        given += "s"
    amount, unit = given[:-1].rstrip(), given[-1]
    seconds = _to_number(name, amount) * _UNIT_SECONDS[unit]
    if not least <= seconds <= _LARGEST:
        raise OperatorError(
            f"{name} must be a duration from {least:g} seconds to 30 years: "
            "a number of seconds, or a number with s, m, h, d or w, such as 30d."
        )
    return timedelta(seconds=seconds)


def retention(name: str, default: str = "") -> timedelta:
    """A duration after which data is deleted."""
    value = duration(name, default)
    if value < timedelta(days=1):
        raise OperatorError(
            f"{name} deletes data, so it must be a day or more. A bare number is seconds: for 30 days, write 30d. "
            f"Left empty, it keeps the data for {default or 'ever'}."
        )
    return value


def choice(name: str, default: str, *others: str) -> str:
    value = text(name, default).lower()
    if value not in (default, *others):
        raise OperatorError(f"{name} must be one of {', '.join(dict.fromkeys((default, *others)))}.")
    return value


def url(name: str, default: str, schemes: tuple[str, ...] = ("http", "https")) -> str:
    value = text(name, default)
    try:
        parts = urlsplit(value)
        valid = parts.scheme in schemes and parts.port != 0 and bool(parts.hostname or "postgres" in schemes)
    except ValueError:
        valid = False
    if value and not valid:
        raise OperatorError(f"{name} must be an address that starts with {schemes[0]}://.")
    return value.rstrip("/")


def data_dir() -> Path:
    user_data = Path(text("XDG_DATA_HOME", "~/.local/share")) / "avito-parser"
    path = Path(text("DATA_DIR") or (CHECKOUT / "data" if CHECKOUT else user_data))
    try:
        return path.expanduser().resolve()
    except (OSError, RuntimeError) as error:
        raise OperatorError(f"DATA_DIR {path} is not a usable path: {error}") from error
