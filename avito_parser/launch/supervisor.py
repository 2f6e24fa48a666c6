"""Running the web server and the workers as child processes."""

import logging
import sys
import time
from collections.abc import Sequence

from avito_parser.common.errors import OperatorError
from avito_parser.common.processes import end, spawn_dependent
from avito_parser.console.progress import has_open_work, why_work_cannot_go_on
from avito_parser.fleet import database

logger = logging.getLogger(__name__)

CANNOT_GO_ON = 3
SELF = [sys.executable, "-m", "avito_parser"]
_STOP_SECONDS = 12


def supervise(commands: Sequence[Sequence[str]], until_done: bool) -> int:
    """The exit status."""
    started_at = database.now()
    children = [spawn_dependent([*SELF, *command]) for command in commands]
    try:
        while all(child.poll() is None for child in children):
            if until_done and not has_open_work():
                logger.info("All work is done.")
                return 0
            if until_done and (reason := why_work_cannot_go_on(started_at)):
                logger.error("Work cannot go on. %s", reason)
                return CANNOT_GO_ON
            time.sleep(0.5)
        raise OperatorError("A worker ended. Its last words are above.")
    finally:
        end(children, _STOP_SECONDS)
