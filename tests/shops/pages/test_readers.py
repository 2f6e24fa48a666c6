import io
import json
from decimal import Decimal

import pytest
from django.core.management import call_command

from avito_parser.shops.pages.documents import decode_html
from avito_parser.shops.pages.prices import written_price
from avito_parser.shops.pages.schema_org import read_products
from avito_parser.shops.pages.selectors import MRGEEK, read_with_selectors
from avito_parser.shops.pages.stparts import read_stparts
from avito_parser.shops.pages.values import Product, Selectors, UnreadableSource
from avito_parser.shops.pages.yml import read_feed

URL = "https://shop.test/c"


def test_real_pages(samples):
    pages = sorted((samples / "shops").glob("*.gz"))
    assert pages
    for page in pages:
        expected = json.loads(page.with_suffix("").with_suffix(".json").read_text())
        call_command("inspect_page", str(page), url=expected["page_url"] or "", stdout=(output := io.StringIO()))
        found = json.loads(output.getvalue())
        for row in expected.get("products", []):
            for name in ("variants", "vendor", "model"):
                row.pop(name, None)
        for name in expected.keys() - {"page_url", "note"}:
            if isinstance(rows := expected[name], list):
                found[name] = [{key: row[key] for key in rows[0]} for row in found[name]]
            assert found[name] == rows, page.name


@pytest.mark.parametrize(
    ("html", "state"),
    [
        ('<img class="captchaImg">', "captcha"),
        ("<h1>Access Restricted</h1>", "blocked"),
        ('<html><p class="alert-noResults"></p></html>', "empty"),
        ('<html><p class="alert-noResults">', "unknown"),
        ('<table id="searchResultsTable"><tr class="resultTr2"></tr></table>', "unknown"),
        ("", "unknown"),
    ],
)
def test_stparts_states(html, state):
    assert read_stparts(html, URL).state == state


def test_prices_in_any_locale():
    for text in ("1\u00a0299,00 ₽", "$1,299.00", "1.299 €", "1.299,00", "от 1299 руб.", "1'299.-", "1299.000"):
        assert written_price(text) == 1299, text
    for text in ("0", "-5", "9" * 40, "по запросу"):
        assert written_price(text) is None


def test_encodings():
    assert decode_html("Привет, мир".encode("cp1251"), "nonsense") == "Привет, мир"
    assert decode_html("Zubehör".encode("cp1252")) == "Zubehör"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_a_feed_reads_the_same_however_it_was_saved(encoding):
    label = "windows-1251" if encoding == "cp1251" else encoding.removesuffix("-sig")
    feed = f'\n<?xml version="1.0" encoding="{label}"?><yml_catalog><offer><name>Фильтр</name></offer></yml_catalog>'
    assert [product.title for product in read_feed(io.BytesIO(feed.encode(encoding)))] == ["Фильтр"]


def test_json_ld():
    blocks = (
        "{broken",
        '{"@type": "Product", "name": "All", "offers": {"lowPrice": 1, "offerCount": 300}}',
        '{"@graph": [{"@type": "Product", "name": "A "B"", "url": "/a", "offers": {"@id": "#o"},},'
        '{"@id": "#o", "price": 1.299, "priceCurrency": "RUR"}]}',
    )
    html = "".join(f'<script type="application/ld+json">{block}</script>' for block in blocks)
    page = read_products(html + '<a rel="next" href="javascript:;">»</a><a href="?page=2">2</a>', URL)
    assert page.products == (Product('A "B"', Decimal("1.30"), "RUB", "https://shop.test/a"),)
    assert page.next_url == URL + "?page=2"
    assert not read_products("", URL).products


def test_selectors():
    html = '<div class="good_inner"><a class="subject" href="/a">A</a><p class="price"><b class="totalPrice">5</b> руб.'
    assert read_with_selectors(html, URL, MRGEEK).products == (Product("A", Decimal(5), "RUB", "https://shop.test/a"),)
    with pytest.raises(UnreadableSource, match="price"):
        read_with_selectors("", URL, Selectors("div", "a", "[["))


def test_feed():
    feed = (
        b'<yml_catalog><categories><category id="1">Tools</category></categories>\n'
        b"<offer><name>Saw</name><price>0</price><categoryId>1</categoryId></offer></yml_catalog>"
    )
    assert list(read_feed(io.BytesIO(feed))) == [Product("Saw", category="Tools")]
    with pytest.raises(UnreadableSource, match="line 2"):
        list(read_feed(io.BytesIO(feed[:-20])))
    with pytest.raises(UnreadableSource, match="entity"):
        list(read_feed(io.BytesIO(b'<!DOCTYPE yml_catalog [<!ENTITY a "b">]>' + feed)))


def product_of(**described):
    block = json.dumps({"@type": "Product", "name": "A"} | described)
    [product] = read_products(f'<script type="application/ld+json">{block}</script>', URL).products
    return product


def offer(price, currency="RUB", stock="InStock"):
    return {"price": price, "priceCurrency": currency, "availability": f"https://schema.org/{stock}"}


@pytest.mark.parametrize(
    ("offers", "read"),
    [
        (offer("299.000"), (299, "RUB", True)),
        (offer("1 299,50"), (1299.5, "RUB", True)),
        ([offer(100, stock="OutOfStock"), offer(500)], (500, "RUB", True)),
        ([offer(100, stock="OutOfStock")], (100, "RUB", False)),
        ({"lowPrice": 100, "offers": [offer(100, stock="SoldOut"), offer(500)]}, (500, "RUB", True)),
        (offer(100) | {"inventoryLevel": {"value": 0}}, (100, "RUB", False)),
        ([offer(50, "USD"), offer(4200)], (4200, "RUB", True)),
    ],
)
def test_a_products_price_is_that_of_an_offer_in_stock_and_in_roubles(offers, read):
    product = product_of(offers=offers)
    assert (product.price, product.currency, product.available) == read


def test_the_makers_number_is_read_beside_the_shops_code():
    product = product_of(sku="000123", mpn="OC 90")
    assert (product.sku, product.mpn) == ("000123", "OC 90")


@pytest.mark.parametrize(
    "price",
    [
        "<s>5 000 ₽</s> 4 200 ₽",
        "<del>5 000</del><ins>4 200</ins> ₽",
        '<i class="price__old">5 000 ₽</i> 4 200 ₽',
        '<i style="text-decoration: line-through">5 000 ₽</i> <b class="bold">4 200 ₽</b>',
        "$50 / 4 200 ₽",
    ],
)
@pytest.mark.parametrize("code", ["Артикул: AB100", "Арт.AB100", "Код товара: AB100", "AB100"])
def test_selectors_pass_over_old_prices_and_labels(price, code):
    html = f"<div><h2>A</h2><p>{price}</p><tt>{code}</tt></div>"
    [product] = read_with_selectors(html, URL, Selectors("div", "h2", "p", sku="tt")).products
    assert (product.price, product.currency, product.sku) == (4200, "RUB", "AB100")


def test_a_feeds_count_of_nought_is_out_of_stock():
    feed = b'<yml_catalog><offer available="true"><name>Saw</name><count>0</count></offer></yml_catalog>'
    assert [product.available for product in read_feed(io.BytesIO(feed))] == [False]
