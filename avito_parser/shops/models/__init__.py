from avito_parser.shops.models.searches import QueryStatus, ShopJob, ShopOffer, ShopQuery, ShopRest
from avito_parser.shops.models.sources import (
    Category,
    CategoryMap,
    MappedBy,
    ParsingSource,
    ProductPrice,
    ShopProduct,
    SourceType,
    Strategy,
)

__all__ = [
    "Category",
    "CategoryMap",
    "MappedBy",
    "ParsingSource",
    "ProductPrice",
    "QueryStatus",
    "ShopJob",
    "ShopOffer",
    "ShopProduct",
    "ShopQuery",
    "ShopRest",
    "SourceType",
    "Strategy",
]
