"""The sheets that only a list's workbook has: the review queue, the numbers that it lacks and the rivals by week."""

from collections.abc import Iterator, Sequence
from operator import attrgetter, itemgetter
from typing import Any

from django.utils.translation import gettext as _

from avito_parser.articles.models import PartList
from avito_parser.common.tables.writing import Column, Sheet
from avito_parser.parsing.addresses import card_url
from avito_parser.reports.columns import CHANGE, TEXT, WHOLE
from avito_parser.reports.exports.layouts import Layout, sheet_of
from avito_parser.reports.exports.records import Chosen
from avito_parser.reports.markets import MARKETS
from avito_parser.reports.review import review_queue
from avito_parser.reports.rivals import Rival
from avito_parser.reports.unlisted import unlisted_json
from avito_parser.validation.current import count_stale

_MOST_PARTS_NAMED = 20


def list_sheets(part_list: PartList, chosen: Chosen, sellers: Sequence[Rival]) -> list[Sheet]:
    notice = ""
    if left := count_stale(part_list):
        notice = _("Parts that are yet to be judged again, and may be missing here: %d") % left
    review_items = review_queue(part_list, chosen).stream()
    unlisted = unlisted_json(part_list, chosen)
    return [
        sheet_of(_("Rivals by week"), _week_layout(), _weeks_of(sellers)),
        sheet_of(_("Review"), _review_layout(), review_items, notice),
        sheet_of(_("Numbers you lack"), _unlisted_layout(), unlisted, notice),
    ]


def following_layout() -> Layout:
    """How a rival follows cuts: further columns of the sheet of rivals."""
    return [
        (Column(_("Cuts"), 12, WHOLE), lambda rival: rival["following"]["cuts"]),
        (Column(_("Cuts followed"), 12, WHOLE), lambda rival: rival["following"]["followed"]),
        (Column(_("Within, days"), 12, WHOLE), lambda rival: rival["following"]["within_days"]),
        (Column(_("Your cuts"), 12, WHOLE), lambda rival: rival["following_you"]["cuts"]),
        (Column(_("Your cuts followed"), 12, WHOLE), lambda rival: rival["following_you"]["followed"]),
        (Column(_("Why unknown"), 20, TEXT), _why_unknown),
    ]


def _why_unknown(rival: Rival) -> str | None:
    reasons = {"few_searches": _("too few searches"), "few_cuts": _("too few cuts")}
    return reasons.get(rival["following"]["unknown"])


def _weeks_of(sellers: Sequence[Rival]) -> Iterator[dict[str, Any]]:
    for seller in sellers:
        for week in seller["price_history"] or ():
            yield {"name": seller["name"], "id": seller["id"], **week}


def _week_layout() -> Layout:
    return [
        (Column(_("Seller"), 30, TEXT), itemgetter("name")),
        (Column(_("Profile"), 24, TEXT), itemgetter("id")),
        (Column(_("Week from"), 12, TEXT), lambda row: str(row["week"])),
        (Column(_("Against the others"), 14, CHANGE), itemgetter("to_others")),
        (Column(_("Parts"), 12, WHOLE), itemgetter("parts")),
    ]


def _review_layout() -> Layout:
    return [
        (Column(_("Part number"), 20, TEXT), attrgetter("number")),
        (Column(_("Brand"), 16, TEXT), attrgetter("brand")),
        (Column(_("Your part's market"), 12), lambda item: str(MARKETS[item.market])),
        (Column(_("Price of one piece, ₽"), 12, WHOLE), attrgetter("price")),
        (Column(_("Lowest price, ₽"), 12, WHOLE), attrgetter("lowest")),
        (Column(_("At stake, ₽"), 12, WHOLE), attrgetter("at_stake")),
        (Column(_("Link"), 33, links=True), lambda item: card_url(item.listing_id)),
    ]


def _unlisted_layout() -> Layout:
    return [
        (Column(_("Part number"), 20, TEXT), itemgetter("number")),
        (Column(_("Listings"), 12, WHOLE), itemgetter("listings")),
        (Column(_("Sellers"), 12, WHOLE), itemgetter("sellers")),
        (Column(_("Beside your parts"), 60, TEXT), _parts_beside),
    ]


def _parts_beside(unlisted: dict[str, Any]) -> str:
    numbers = [part["number"] for part in unlisted["parts"]]
    if len(numbers) > _MOST_PARTS_NAMED:
        numbers[_MOST_PARTS_NAMED:] = ["…"]
    return ", ".join(numbers)
