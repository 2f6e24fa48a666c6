"""Finding parts by what a person types."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from avito_parser.articles.brands import load_brands
from avito_parser.articles.models import ListRow, Part
from avito_parser.common.part_numbers import number_key

_MOST_WORDS = 10


def find_parts(text: str) -> QuerySet[Part]:
    """Those with this very number. If there is none, those that have each word in their number, brand or name."""
    parts = Part.objects.order_by("number_key", "brand_key", "market")
    number = number_key(text)
    if not number:
        return parts.none()
    if parts.filter(number_key=number).exists():
        return parts.filter(number_key=number)
    brands = load_brands()
    has_all = Q()
    for word in filter(number_key, text.split()[:_MOST_WORDS]):
        # A part keeps its first name, and a later file may call it otherwise.
        renamed = ListRow.objects.filter(part=OuterRef("pk"), name__icontains=word)
        has_word = Q(number_key__contains=number_key(word)) | Q(name__icontains=word) | Q(brand__icontains=word)
        if brand_key := brands.key(word):
            has_word |= Q(brand_key=brand_key)
        has_all &= has_word | Q(Exists(renamed))
    return parts.filter(has_all | Q(number_key__contains=number))
