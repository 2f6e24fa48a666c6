from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from avito_parser.parsing.pages.values import Page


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
