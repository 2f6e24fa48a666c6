from avito_parser.shops.models.searches import QueryStatus, ShopJob, ShopOffer, ShopQuery, ShopRest

__all__ = ["QueryStatus", "ShopJob", "ShopOffer", "ShopQuery", "ShopRest"]
