"""Finding parts by what a person types."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from avito_parser.articles.brands import load_brands
from avito_parser.articles.models import ListRow, Part
from avito_parser.common.brands import BrandList
from avito_parser.common.part_numbers import number_key

_MOST_WORDS = 10


def find_parts(text: str) -> QuerySet[Part]:
    """The parts with this very number, or if there is none, those with each word in their number, brand or name."""
    parts = Part.objects.order_by("number_key", "brand_key", "market")
    number = number_key(text)
    if not number:
        return parts.none()
    same_number = parts.filter(number_key=number)
    if same_number.exists():
        return same_number

    brands = load_brands()
    has_every_word = Q()
    for word in text.split()[:_MOST_WORDS]:
        if number_key(word):
            has_every_word &= _has_word(word, brands)
    return parts.filter(has_every_word | Q(number_key__contains=number))


def _has_word(word: str, brands: BrandList) -> Q:
    has_word = Q(number_key__contains=number_key(word))
    has_word |= Q(name__icontains=word)
    has_word |= Q(brand__icontains=word)
    if brand_key := brands.key(word):
        has_word |= Q(brand_key=brand_key)
    # A part keeps its first name, and a later file may call it otherwise.
    renamed = ListRow.objects.filter(part=OuterRef("pk"), name__icontains=word)
    return has_word | Q(Exists(renamed))
