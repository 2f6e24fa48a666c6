import io
import json
from decimal import Decimal
from pathlib import Path

import pytest

from avito_parser.console.inspection import inspect_page
from avito_parser.shops.pages.schema_org import read_products
from avito_parser.shops.pages.selectors import read_with_selectors
from avito_parser.shops.pages.values import Selectors
from avito_parser.shops.pages.yml import read_feed

URL = "https://shop.test/c"
INPUTS = Path(__file__).parent / "inputs"
EXPECTED = json.loads((INPUTS / "expected.json").read_text())


def card(offer, head=""):
    return (
        f'{head}<article itemscope itemtype="https://schema.org/Product"><h2 itemprop="name">A</h2>'
        f'<div itemprop="offers" itemscope itemtype="https://schema.org/Offer">{offer}</div></article>'
    )


def by_microdata(html):
    [product] = read_products(html, URL).products
    return product


def by_selectors(html):
    [product] = read_with_selectors(html, URL, Selectors("article", "h2", "[itemprop=price]")).products
    return product


def by_json_ld(**described):
    block = json.dumps({"@type": "Product", "name": "A"} | described)
    return by_microdata(f'<script type="application/ld+json">{block}</script>')


def by_feed(fields, attributes="", shop=""):
    feed = f"<yml_catalog>{shop}<offer {attributes}><name>A</name>{fields}</offer></yml_catalog>"
    [product] = read_feed(io.BytesIO(feed.encode()))
    return product


both_readers = pytest.mark.parametrize("read", [by_microdata, by_selectors])


@pytest.mark.parametrize("name", EXPECTED)
def test_sample(name):
    expected = EXPECTED[name]
    found = inspect_page((INPUTS / name).read_bytes(), expected["url"], 200)
    for product, wanted in zip(found["products"], expected["page"]["products"], strict=True):
        assert {key: product[key] for key in wanted} == wanted


@pytest.mark.parametrize(
    ("text", "price", "currency"),
    [
        ("7.300 руб.", "7300", "RUB"),
        ("1299 руб. 50 коп.", "1299.50", "RUB"),
        ("Цена за 1 шт: 1 500 ₽", "1500", "RUB"),
        ("за 1 компл. 1500", "1500", None),
        ("Старая цена: 4 900 ₽, сейчас 3 950 ₽", "3950", "RUB"),
        ("4 900 ₽ 3 950 ₽", None, "RUB"),
        ("Цена за 1 шт по запросу", None, None),
        ("$145.00", "145", "USD"),
        ("89,90 евро", "89.90", "EUR"),
        ("$50 / 4 200 ₽", "4200", "RUB"),
    ],
)
def test_every_reader_reads_a_written_price_alike(text, price, currency):
    html = card(f'<p itemprop="price">{text}</p>')
    products = (
        by_microdata(html),
        by_selectors(html),
        by_json_ld(offers={"price": text}),
        by_feed(f"<price>{text}</price>"),
    )
    assert [(each.price, each.currency) for each in products] == [(price and Decimal(price), currency)] * 4


@both_readers
@pytest.mark.parametrize(
    ("offer", "price", "currency"),
    [
        ("<p @>1 299<sup>50</sup> ₽</p>", "1299.50", "RUB"),
        ("<p @>1 299,<small>50</small> ₽</p>", "1299.50", "RUB"),
        ("<p @><b>845</b> <i>90</i> ₽</p>", "845.90", "RUB"),
        ("<p @>845 ₽<sup>90</sup></p>", "845.90", "RUB"),
        ("<b @>845</b><sup>90</sup> €", "845.90", "EUR"),
        ("<p @><b>1</b><b>299</b> ₽</p>", "1299", "RUB"),
        ("<b @>7.300</b> руб.", "7300", "RUB"),
        ("<p @>1 299<sup>1</sup> ₽</p>", "1299", "RUB"),
        ('<meta @ content="4200"><b>$50</b>', "4200", None),
        ('<meta @ content="50"><b>$50</b>', "50", "USD"),
        ("$<b @>145.00</b>", "145", "USD"),
        ("<s><b @>1 800</b></s> <b @>1 420</b> ₽", "1420", "RUB"),
        ('<b class="regular-price" @>1 800 ₽</b> <b class="sale-price" @>1 420 ₽</b>', "1420", "RUB"),
        ('<p @><b class="regular-price">1 800 ₽</b></p>', "1800", "RUB"),
        ("<b hidden @>1800.00</b>", "1800", None),
        ("<p @><del>1 800</del></p>", None, None),
    ],
)
def test_a_price_is_read_as_it_is_shown(read, offer, price, currency):
    product = read(card(offer.replace("@", 'itemprop="price"')))
    assert (product.price, product.currency) == (price and Decimal(price), currency)


@both_readers
@pytest.mark.parametrize(
    ("notice", "available"),
    [
        ("<p>Отсутствует</p>", False),
        ("<p>Нет <b>в наличии</b></p>", False),
        ("<p>В наличии: <b>0</b></p>", False),
        ("<p>Есть в наличии</p>", True),
        ('<p class="d-none">Нет в наличии</p><p>В наличии</p>', True),
        ('<p hidden itemprop="availability">Нет в наличии</p><p>В наличии</p>', True),
        ('<p style="display: none">Нет в наличии</p>', None),
        ("<p>Люфт отсутствует</p><p>Датчик: <b>отсутствует</b></p>", None),
    ],
)
def test_stock_is_read_from_visible_notices(read, notice, available):
    assert read(card(f'<b itemprop="price">100</b> ₽{notice}')).available is available


@both_readers
def test_open_graph_fills_the_gaps(read):
    tags = {"og:availability": "oos", "product:price:currency": "USD", "product:condition": "used"}
    head = "".join(f'<meta property="{name}" content="{value}">' for name, value in tags.items())
    product = read(card('<b itemprop="price">100</b>', head))
    assert (product.available, product.currency, product.condition) == (False, "USD", "used")


def test_a_struck_out_specification_loses():
    old = {"price": 500, "priceType": "https://schema.org/ListPrice"}
    sale = {"price": 400, "priceType": "https://schema.org/SalePrice"}
    assert by_json_ld(offers={"priceSpecification": [old, sale]}).price == 400
    assert by_json_ld(offers={"priceSpecification": old | {"priceType": "StrikethroughPrice"}}).price is None


def test_a_variants_price_goes_with_its_own_numbers():
    variants = [{"sku": "L", "offers": {"price": 500}}, {"sku": "R", "offers": {"price": 400}}]
    product = by_json_ld(sku="L", mpn="LEFT", hasVariant=variants)
    assert (product.price, product.sku, product.mpn) == (400, "R", None)


def test_a_new_offer_goes_before_a_cheaper_used_one():
    product = by_json_ld(offers=[{"price": 100, "itemCondition": "UsedCondition"}, {"price": 400}])
    assert (product.price, product.condition) == (400, None)


def test_a_feeds_disabled_used_and_foreign_offers():
    assert by_feed("<disabled>true</disabled>", 'available="true"').available is False
    assert by_feed("<disabled>false</disabled>", 'available="true"').available is True
    assert by_feed('<param name="Состояние">Б/у</param>').condition == "used"
    assert by_feed("<price>5</price>", shop='<currencies><currency id="USD" rate="1"/></currencies>').currency == "USD"
