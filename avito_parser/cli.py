"""`avito-parser X`, `manage.py X` and `./run X`: set up what X needs, then run it."""

import gc
import io
import os
import sys

import django
from django.core.management import execute_from_command_line, get_commands, load_command_class
from django.db import OperationalError
from psycopg.errors import DiskFull

from avito_parser.common.errors import OperatorError
from avito_parser.environment import CHECKOUT
from avito_parser.launch.prepare import prepare_database

_BUILT_IN_WITHOUT_DATABASE = {"check", "makemessages", "compilemessages", "collectstatic", "findstatic", "diffsettings"}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "avito_parser.settings"
    _let_children_find_the_package()
    # Results are UTF-8 in any locale.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    arguments = ["avito-parser", *sys.argv[1:]]
    try:
        _load_django()
        if _needs_database(arguments[1:]):
            prepare_database()
        execute_from_command_line(arguments)
    except OperatorError as error:
        sys.exit(f"Error: {error}")
    except OperationalError as error:
        if isinstance(error.__cause__, DiskFull):
            sys.exit(f"Error: the database's disk is full. Make room on it.\n{error}")
        sys.exit(f"Error: the database cannot be used. Check DATABASE_URL, or run `doctor`.\n{error}")
    except PermissionError as error:
        sys.exit(f"Error: {error}. Run as the user who owns it, or set DATA_DIR to a folder of your own.")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        os._exit(141)


def _load_django() -> None:
    """What is loaded stays for good, and looking for garbage in it would cost every command a quarter of its time."""
    gc.disable()
    django.setup()
    gc.freeze()
    gc.enable()


def _let_children_find_the_package() -> None:
    """They run as `python -P -m avito_parser`, and must get this copy of it whatever the current folder holds."""
    if CHECKOUT:
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(CHECKOUT), os.environ.get("PYTHONPATH")]))


def _needs_database(arguments: list[str]) -> bool:
    name = arguments[0] if arguments else ""
    if name not in get_commands() or name in _BUILT_IN_WITHOUT_DATABASE or {"-h", "--help"} & set(arguments):
        return False
    return getattr(load_command_class(get_commands()[name], name), "needs_database", True)
