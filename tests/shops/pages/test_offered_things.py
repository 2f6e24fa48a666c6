import json

import pytest

from avito_parser.shops.pages.schema_org import read_products

FITTING = {"@id": "#fitting", "@type": "Service", "name": "Шиномонтаж"}
FILTER = {"@type": "Offer", "price": 700, "itemOffered": {"@type": "Product", "name": "Фильтр"}}


@pytest.mark.parametrize(
    "other",
    [
        {"@type": "Offer", "price": 1500, "itemOffered": FITTING},
        {**FITTING, "offers": {"@type": "Offer", "price": 1500, "itemOffered": {"@id": "#fitting"}}},
        {"@type": "Offer", "price": 1500, "offerCount": 900, "itemOffered": {"@type": "Product", "name": "Масла"}},
    ],
    ids=["a service", "a service that its offer refers back to", "a category"],
)
def test_an_offer_of_something_else_leaves_the_products_readable(other):
    html = f'<script type="application/ld+json">{json.dumps([other, FILTER])}</script>'
    products = read_products(html, "https://shop.test/c").products
    assert [(product.title, product.price) for product in products if product.price] == [("Фильтр", 700)]
