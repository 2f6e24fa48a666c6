"""The dealer's own file, written again with new prices and nothing else changed."""

from avito_parser.pricing.files.cells import Place
from avito_parser.pricing.files.price_file import PriceFile, PriceRow

__all__ = ["Place", "PriceFile", "PriceRow"]
