"""Who is given a captcha. We solve none ourselves."""

from collections.abc import Awaitable, Callable

from django.conf import settings
from playwright.async_api import Page

from avito_parser.fleet.models import Worker
from avito_parser.parsing.captcha.by_hand import find_operator
from avito_parser.parsing.captcha.library import load_library_handler

# Works on the page, and tells whether it believes that the captcha is passed. The page itself has the last word.
Handler = Callable[[Page], Awaitable[bool]]
# Who would take this worker's captcha right now, if anybody.
HandlerFinder = Callable[[Worker], Awaitable[Handler | None]]


def load_handler() -> HandlerFinder:
    """The one that CAPTCHA_HANDLER names. Raises OperatorError if it cannot be used."""
    if settings.CAPTCHA_HANDLER == "operator":
        return find_operator
    handler = load_library_handler() if settings.CAPTCHA_HANDLER == "avito-library" else None

    async def always_the_same(_worker: Worker) -> Handler | None:
        return handler

    return always_the_same


def unattended_warning() -> str | None:
    if settings.CAPTCHA_HANDLER == "avito-library":
        return None
    by_hand = " Keep the dashboard open to pass them by hand." if settings.CAPTCHA_HANDLER == "operator" else ""
    return (
        f"With CAPTCHA_HANDLER={settings.CAPTCHA_HANDLER} no captcha is passed unattended, and Avito shows one to "
        f"nearly every new browser. Such a proxy rests and its task waits.{by_hand} See docs/captchas.md."
    )
