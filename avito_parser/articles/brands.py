"""The list of brands as the operator keeps it."""

from avito_parser.articles.markets import Makers
from avito_parser.articles.models import Brand
from avito_parser.common.brands import BrandList


def load_brands() -> BrandList:
    return BrandList(Brand.objects.filter(active=True).order_by("id").values_list("names", "group"))


def load_makers(brands: BrandList) -> Makers:
    return Makers(brands, Brand.objects.filter(active=True).values_list("names", "kind"))
