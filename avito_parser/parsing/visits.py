from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from avito_parser.parsing.pages.state import PROXY_PASSWORD_REFUSED
from avito_parser.parsing.pages.values import Page, PageState
from avito_parser.proxies.health import Answer
from avito_parser.proxies.models import Sign

_SIGNS = {
    PageState.BLOCKED: Sign.FORBIDDEN,
    PageState.CAPTCHA: Sign.CAPTCHA,
    PageState.RATE_LIMITED: Sign.IP_NOTICE,
    PageState.SERVER_ERROR: Sign.SERVER_ERROR,
    PageState.BROKEN: Sign.SILENCE,
}


@dataclass(frozen=True)
class Visit:
    """What came of loading one address."""

    page: Page
    status: int = 0
    retry_after: timedelta = timedelta(0)
    html: str = ""
    # The site's cookies afterwards, if the browser could tell.
    cookies: list[Any] | None = None
    passed_a_wall: bool = False

    @property
    def was_answered(self) -> bool:
        """A modem that is away refuses connections as fast as they are made."""
        return 0 < self.status < 500

    def answer(self, is_wanted: bool) -> Answer:
        """As far as it concerns the proxy."""
        sign = Sign.PAGE if is_wanted else self._trouble()
        return Answer(sign, self.page.detail, self.retry_after, self.cookies, self.passed_a_wall)

    def _trouble(self) -> Sign:
        if self.status == PROXY_PASSWORD_REFUSED:
            return Sign.PASSWORD
        sign = _SIGNS.get(self.page.state, Sign.ODD_PAGE)
        # A check that did not clear says nothing against the cookies or the address.
        return Sign.RATE_LIMIT if sign is Sign.IP_NOTICE and self.page.is_clearing else sign
