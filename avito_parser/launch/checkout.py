import os
import sys
from typing import NoReturn

from avito_parser.common.errors import OperatorError
from avito_parser.environment import CHECKOUT
from avito_parser.launch.prepare import prepare_browser, prepare_postgres_programs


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
