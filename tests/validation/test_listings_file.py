"""Prices in the file that `check_listings` reads."""

import json

import pytest

from avito_parser.common.errors import OperatorError
from avito_parser.validation.listings_file import by_article, read_listings


def price_read(price):
    line = json.dumps({"id": 1, "article": "OC90", "title": "Фильтр", "price": price})
    ((_number, _brand, (offer,)),) = by_article(read_listings(line.encode()))
    return offer.price


@pytest.mark.parametrize(("typed", "price"), [(450, 450), ("450", 450), ("1 200,50 ₽", 1200.5), ("не указана", None)])
def test_a_price_may_be_given_as_text(typed, price):
    assert price_read(typed) == price


def test_an_ambiguous_price_names_its_line():
    with pytest.raises(OperatorError, match=r"Line 1: .*thousands"):
        price_read("1.200")
