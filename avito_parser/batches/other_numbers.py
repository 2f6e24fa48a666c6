"""The dealer's own edits of a part's other numbers."""

from django.db import transaction
from django.utils.translation import gettext as _

from avito_parser.articles.models import OtherNumber, Part
from avito_parser.articles.other_numbers import read_other
from avito_parser.common.errors import OperatorError
from avito_parser.common.part_numbers import normalize_number
from avito_parser.common.tables.report import BadValue
from avito_parser.common.text import one_line
from avito_parser.validation.current import mark_stale


@transaction.atomic
def add_other_number(part: Part, number: str, kind: str) -> OtherNumber:
    """The number may follow its brand. One that the part has already takes the new kind."""
    if kind not in OtherNumber.Kind.values:
        raise OperatorError(_("Say whether it is the same part or a cross number."))
    try:
        other = read_other(one_line(number), kind)
    except BadValue as error:
        raise OperatorError(_("This number cannot be used: %s.") % error) from None
    if other.normalized == normalize_number(part.number):
        raise OperatorError(_("This is the part's own number."))
    stored, _is_new = part.other_numbers.update_or_create(normalized=other.normalized, defaults=other._asdict())
    mark_stale(Part.objects.filter(pk=part.pk), "id")
    return stored


@transaction.atomic
def remove_other_number(part: Part, number: str) -> None:
    removed, _by_model = part.other_numbers.filter(normalized=normalize_number(one_line(number))).delete()
    if removed:
        mark_stale(Part.objects.filter(pk=part.pk), "id")
