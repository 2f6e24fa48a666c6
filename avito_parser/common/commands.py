import argparse

from django.core.management import BaseCommand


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
