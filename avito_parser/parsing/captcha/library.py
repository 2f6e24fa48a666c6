"""The adapter for avito-library, which the operator installs. It has no licence, so we neither copy nor ship it."""

import importlib
import sys
from collections.abc import Awaitable, Callable

from playwright.async_api import Page

from avito_parser.common.errors import OperatorError

_PACKAGE = "avito_library"
_ATTEMPTS = 5


def load_library_handler() -> Callable[[Page], Awaitable[bool]]:
    try:
        resolve = importlib.import_module(_PACKAGE).resolve_captcha_flow
    except Exception as error:  # somebody else's import can fail in any way
        raise OperatorError(
            f"CAPTCHA_HANDLER is avito-library, but it cannot be loaded: {error}. "
            "Install it through requirements-local.txt, or choose another handler."
        ) from error
    _refuse_remote_storage()

    async def handle(page: Page) -> bool:
        _html, solved = await resolve(page, max_attempts=_ATTEMPTS)
        return bool(solved)

    return handle


def _refuse_remote_storage() -> None:
    modules = [module for name, module in list(sys.modules.items()) if name.partition(".")[0] == _PACKAGE]
    if any(str(getattr(module, "STORAGE_MODE", "json")).strip().lower() != "json" for module in modules):
        raise OperatorError(
            "avito-library is set to keep its data on somebody else's server. Set its STORAGE_MODE back to json."
        )
