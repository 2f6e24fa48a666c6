"""The dealer's own file, written again with new prices and nothing else changed.

Start at `price_file`. It has `texts` or `workbooks` find the bytes of each price, and later replace just those.
`cells` holds what they share, and `amounts` spells a new price as the old one was.
"""

from avito_parser.pricing.files.cells import Place
from avito_parser.pricing.files.price_file import PriceFile, PriceRow

__all__ = ["Place", "PriceFile", "PriceRow"]
