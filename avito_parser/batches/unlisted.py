"""Adding to a list a number that its parts' listings name."""

import re
from collections.abc import Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from avito_parser.articles.brands import load_brands, load_makers
from avito_parser.articles.entries import Entry
from avito_parser.articles.lists import add_row
from avito_parser.articles.markets import car_makers_format
from avito_parser.articles.models import Condition, ListRow, Part, PartList, Watch
from avito_parser.articles.numbers import check_number
from avito_parser.articles.parts import PARTS_LOCK
from avito_parser.common.errors import OperatorError
from avito_parser.common.markets import Market
from avito_parser.common.part_numbers import number_key
from avito_parser.common.tables.report import BadValue
from avito_parser.fleet import database
from avito_parser.validation.current import mark_stale
from avito_parser.validation.rules.numbers import Number


@transaction.atomic
def add_to_list(part_list: PartList, number: str, beside: Sequence[Part]) -> tuple[ListRow, bool]:
    """The number's row, and whether it is new. `beside` are the parts whose listings name it. Nothing is queued."""
    try:
        normalized = check_number(number)
    except BadValue as error:
        raise OperatorError(_("This number cannot be used: %s.") % error) from None
    database.lock(PARTS_LOCK)
    if listed := part_list.rows.filter(part__number_key=number_key(number)).first():
        return listed, False
    if not beside:
        raise OperatorError(_("No listing of this list's parts names this number."))
    is_used = part_list.condition == Condition.USED or all(part.market == Market.USED for part in beside)
    entry = Entry(
        number,
        normalized,
        brand=_brand_of(number, beside),
        condition=Condition.USED.value if is_used else part_list.condition,
        market=Market.USED if is_used else Market.NEW,
    )
    row = add_row(part_list, entry)
    # A part that was measured for another list gets its answer from that.
    mark_stale(Part.objects.filter(pk=row.part_id, articles__search__ended_at__isnull=False), "id")
    Watch.objects.filter(part_list=part_list).update(idle_until=None)
    return row, True


def _brand_of(number: str, beside: Sequence[Part]) -> str:
    """The one car maker whose parts beside it have kindred numbers. A part keeps its brand, so a doubt gives none."""
    makers = load_makers(load_brands())
    kin = [part for part in beside if part.brand_key and Number(part.number).is_akin(number)]
    is_of_one_maker = len({part.brand_key for part in kin}) == 1 and makers.is_car_maker(kin[0].brand)
    return kin[0].brand if is_of_one_maker and car_makers_format(number) else ""


def part_of_list(part_list: PartList, part_id: int | str) -> Part:
    """The part that a form or a request names, which an upload may have dropped since."""
    is_an_id = re.fullmatch(r"[0-9]{1,18}", str(part_id))
    rows = part_list.rows.filter(part=int(part_id)) if is_an_id else part_list.rows.none()
    row = rows.select_related("part").first()
    if not row:
        raise OperatorError(_("The list has no such part."))
    return row.part
