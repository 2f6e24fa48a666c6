from avito_parser.shops.models.searches import QueryStatus, ShopJob, ShopOffer, ShopPrice, ShopQuery, ShopRest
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
