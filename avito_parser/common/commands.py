import argparse
import sys
from collections.abc import Callable

from django.core.management import BaseCommand

from avito_parser.common.errors import OperatorError


class ProductCommand(BaseCommand):
    """Results go to standard output, and everything else to standard error."""

    needs_database = True
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color")
    }

    def tell(self, message: str) -> None:
        self.stderr.write(message, style_func=str)


def whole_number(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def number_up_to(most: int) -> Callable[[str], int]:
    """An argument's type: a whole number from 1 to `most`."""

    def read(text: str) -> int:
        number = whole_number(text)
        if not 1 <= number <= most:
            raise argparse.ArgumentTypeError(f"{text!r} is not from 1 to {most}")
        return number

    return read


def confirm(warning: str) -> None:
    """Return only if the operator says yes."""
    sys.stderr.write(f"{warning} This cannot be undone. Type yes to go on: ")
    sys.stderr.flush()
    answer = sys.stdin.buffer.readline() if sys.stdin else b""
    if not answer:
        sys.stderr.write("\n")
        raise OperatorError("No answer came, so nothing was changed. Add --yes to go on without the question.")
    if answer.strip().lower() not in (b"y", b"yes"):
        raise OperatorError("Not confirmed, so nothing was changed.")
