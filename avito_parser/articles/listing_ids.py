"""What may be a listing's id on Avito."""

import re

from django.conf import settings
from django.utils.translation import gettext as _

from avito_parser.common.tables.report import BadValue
from avito_parser.common.tables.values import refuse_if_ruined

_ID = r"([1-9][0-9]{0,14})"
# An id by itself: "1234567890", "№ 1234567890", "1234567890.0".
_BARE = re.compile(rf"(?:№ ?)?{_ID}(?:[.,]0+)?")
# An id that a spreadsheet wrote in thousands: "1 234 567 890".
_GROUPED = re.compile(r"\d{1,3}([ ,.']\d{3})+")
_PATH_END = re.compile(rf"[/_]{_ID}/?$")
_AVITO = re.compile(r"(?:https?://)?(?:\w+\.)?avito\.ru/|/", re.IGNORECASE)


def parse_listing_id(value: str) -> int:
    """The id that a value is, or that a listing's address ends in. Otherwise BadValue."""
    refuse_if_ruined(value)
    digits = re.sub(r"\D", "", value) if _GROUPED.fullmatch(value) else value
    found = _BARE.fullmatch(digits) or _id_in_address(value)
    if not found:
        raise BadValue(_("it is neither a listing's id nor its address"))
    return int(found[1])


def _id_in_address(value: str) -> re.Match[str] | None:
    if " " in value:
        return None
    is_configured_site = "://" in value and value.startswith(settings.AVITO_BASE_URL)
    if not is_configured_site and not _AVITO.match(value):
        return None
    without_query = re.split("[?#]", value)[0]
    return _PATH_END.search(without_query)
