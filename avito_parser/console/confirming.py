import sys

from avito_parser.common.errors import OperatorError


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
