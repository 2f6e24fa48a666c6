"""Who is given a captcha. We solve none ourselves."""

from collections.abc import Awaitable, Callable

from django.conf import settings
from playwright.async_api import Page

from avito_parser.parsing.captcha.library import load_library_handler

# Works on the page, and tells whether it believes that the captcha is passed. The page itself has the last word.
Handler = Callable[[Page], Awaitable[bool]]


def load_handler() -> Handler | None:
    """The one that CAPTCHA_HANDLER names. Raises OperatorError if it cannot be used."""
    return load_library_handler() if settings.CAPTCHA_HANDLER == "avito-library" else None


def unattended_warning() -> str | None:
    if settings.CAPTCHA_HANDLER == "avito-library":
        return None
    return (
        f"With CAPTCHA_HANDLER={settings.CAPTCHA_HANDLER} no captcha is passed unattended, and Avito shows one to "
        "nearly every new browser. Such a proxy rests and its task waits. See docs/captchas.md."
    )
