from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from avito_parser.parsing.pages.state import PROOF_OF_WORK, PROXY_PASSWORD_REFUSED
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
_SIGNS_BY_STATUS = {
    (PageState.BLOCKED, PROXY_PASSWORD_REFUSED): Sign.PASSWORD,
    (PageState.RATE_LIMITED, PROOF_OF_WORK): Sign.RATE_LIMIT,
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

    def answer(self, is_wanted: bool) -> Answer:
        """As far as it concerns the proxy."""
        state = self.page.state
        sign = (
            Sign.PAGE if is_wanted else _SIGNS_BY_STATUS.get((state, self.status)) or _SIGNS.get(state, Sign.ODD_PAGE)
        )
        return Answer(sign, self.page.detail, self.retry_after, self.cookies, self.passed_a_wall)
