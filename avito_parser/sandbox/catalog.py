"""A stand-in for a shop with a paged schema.org catalogue and a YML feed."""

import json

from avito_parser.sandbox.server import Handler, LocalServer

PAGES, PER_PAGE = 3, 4
CATEGORIES = ("Масляные фильтры", "Тормозные колодки")

Reply = tuple[int, str | bytes, dict[str, str]]


class SandboxCatalog(LocalServer):
    def __init__(self) -> None:
        self.hits: list[str] = []
        # By path with its query. A test may change them.
        self.replies: dict[str, Reply] = {"/feed.yml": (200, _feed(), {"Content-Type": "application/xml"})}
        for number in range(1, PAGES + 1):
            following = f"/catalog?page={number + 1}" if number < PAGES else ""
            self.replies[f"/catalog?page={number}"] = (200, catalog_page(number, following), {})
        self.replies["/catalog"] = (302, "", {"Location": "/catalog?page=1"})
        super().__init__()

    def answer(self, request: Handler) -> None:
        self.hits.append(request.path)
        request.reply(*self.replies.get(request.path, (404, "", {})))


def catalog_page(number: int, next_url: str = "") -> str:
    products = [
        {
            "@context": "https://schema.org",
            "@type": "Product",
            "name": f"Деталь {index}",
            "sku": f"SB-{index}",
            "url": f"/product/{index}",
            "category": CATEGORIES[index % 2],
            "offers": {"@type": "Offer", "price": 100 + index, "priceCurrency": "RUB"},
        }
        for index in range((number - 1) * PER_PAGE, number * PER_PAGE)
    ]
    link = f'<link rel="next" href="{next_url}">' if next_url else ""
    script = f'<script type="application/ld+json">{json.dumps(products)}</script>'
    return f"<html><head>{link}{script}</head><body></body></html>"


def _feed() -> bytes:
    offers = "".join(
        f'<offer id="{index}" available="true"><name>Деталь {index}</name><vendorCode>SB-{index}</vendorCode>'
        f"<price>{100 + index}</price><currencyId>RUR</currencyId><categoryId>{index % 2}</categoryId></offer>"
        for index in range(PAGES * PER_PAGE)
    )
    categories = "".join(f'<category id="{index}">{name}</category>' for index, name in enumerate(CATEGORIES))
    shop = f"<shop><categories>{categories}</categories><offers>{offers}</offers></shop>"
    return f'<?xml version="1.0" encoding="windows-1251"?><yml_catalog>{shop}</yml_catalog>'.encode("cp1251")
