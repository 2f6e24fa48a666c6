"""What the shops' readers give."""

from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from avito_parser.common.problems import ProblemError

TO_ORDER = -10


class ShopState(StrEnum):
    OFFERS = "offers"
    BRANDS = "brands"
    EMPTY = "empty"
    CAPTCHA = "captcha"
    BLOCKED = "blocked"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Offer:
    brand: str
    article: str
    name: str = ""
    price: Decimal | None = None
    # As the shop gives it: -1 to -3 stand for "some", and -10 for "to order".
    quantity: int | None = None
    supplier: str = ""
    rating: int | None = None
    deadline_days: int | None = None
    is_analog: bool = False


@dataclass(frozen=True)
class BrandLink:
    brand: str
    article: str
    name: str
    url: str


@dataclass(frozen=True)
class ShopPage:
    """An answer to a part number. Its addresses are absolute."""

    state: ShopState
    offers: tuple[Offer, ...] = ()
    brand_links: tuple[BrandLink, ...] = ()
    show_all_url: str | None = None


@dataclass(frozen=True)
class Product:
    title: str
    price: Decimal | None = None
    currency: str | None = None
    url: str | None = None
    sku: str | None = None
    # The source's own id for it, where it has one.
    offer_id: str | None = None
    brand: str | None = None
    category: str | None = None
    available: bool | None = None
    # The maker's part number, where `sku` may be the shop's own code.
    mpn: str | None = None
    # "new" or "used", where the source says.
    condition: str | None = None


@dataclass(frozen=True)
class ProductPage:
    products: tuple[Product, ...] = ()
    next_url: str | None = None


@dataclass(frozen=True)
class Selectors:
    """CSS for a shop with no structured data. All but `product` and `next_page` are looked for inside a product."""

    product: str
    title: str
    price: str
    link: str = ""
    sku: str = ""
    category: str = ""
    next_page: str = ""
    brand: str = ""


class UnreadableSource(ProblemError, ValueError):
    """A feed or a selector that cannot be used."""
