"""What may be a listing's id on Avito."""

import re

from django.conf import settings
from django.utils.translation import gettext as _

from avito_parser.common.tables.report import BadValue
from avito_parser.common.tables.values import refuse_if_ruined

_ID = r"([1-9][0-9]{0,14})"
_BARE = re.compile(rf"(?:№ ?)?{_ID}(?:[.,]0+)?")
_GROUPED = re.compile(r"\d{1,3}([ ,.']\d{3})+")
_PATH_END = re.compile(rf"[/_]{_ID}/?$")
_AVITO = re.compile(r"(?:https?://)?(?:\w+\.)?avito\.ru/|/", re.IGNORECASE)


def parse_listing_id(value: str) -> int:
    refuse_if_ruined(value)
    digits = re.sub(r"\D", "", value) if _GROUPED.fullmatch(value) else value
    found = _BARE.fullmatch(digits) or _id_in_address(value)
    if not found:
        raise BadValue(_("it is neither a listing's id nor its address"))
    return int(found[1])


def _id_in_address(value: str) -> re.Match[str] | None:
    if " " in value or not (_AVITO.match(value) or ("://" in value and value.startswith(settings.AVITO_BASE_URL))):
        return None
    return _PATH_END.search(re.split("[?#]", value)[0])
