"""The shop price that reaches the report."""

import gzip
import io
from datetime import timedelta
from decimal import Decimal

import openpyxl
import pytest
from django.db import transaction
from django.db.models.functions import Now
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from avito_parser.articles.brands import load_brands
from avito_parser.articles.models import Batch, Brand, Part
from avito_parser.batches.controls import open_batches
from avito_parser.batches.merging import rekey_parts
from avito_parser.reports.rows import report_rows
from avito_parser.reports.shop_offers import offers_with_history
from avito_parser.sandbox.shop import ShopFault, Stock
from avito_parser.shops.models import ParsingSource, ShopOffer, ShopPrice
from avito_parser.shops.pages.documents import decode_html
from avito_parser.shops.pages.stparts import read_stparts
from avito_parser.shops.pages.values import Product
from avito_parser.shops.quotes import price_whole_job, quotes_of
from avito_parser.shops.search.offers import cheapest
from avito_parser.shops.search.runner import answer_queries
from avito_parser.shops.sources.ingest import ingest
from avito_parser.shops.upkeep import tend_shops
from tests.support.rows import add_numbers, finish

NUMBER = "22112811"


def upload(brand="BILSTEIN", days=7):
    return add_numbers("Артикул;Бренд", f"{NUMBER};{brand}", shop_days=days, into="Stock")


def listed(price, brand="Bilstein", name="Feed", age=0, available=None, condition=None, **source_fields):
    source = ParsingSource.objects.get_or_create(name=name, type="external", **source_fields)[0]
    url = f"https://feed.example/{name}"
    facts = {"url": url, "sku": NUMBER, "brand": brand, "available": available, "condition": condition}
    ingest(source, [Product("Амортизатор", Decimal(price), **facts)])
    source.products.update(seen_at=Now() - timedelta(days=age))
    return source


def shown(subject, *columns):
    return report_rows(subject).values_list(*columns or ["shop_price"], flat=not columns).get()


def marks(subject):
    [quotes] = quotes_of(subject, list(report_rows(subject))).values()
    return {quote.price: quote.objection for quote in quotes}


def offers_sheet(client, batch):
    book = openpyxl.load_workbook(io.BytesIO(client.get(f"/batches/{batch.pk}/export.xlsx").getvalue()))
    titles, *rows = book["Shop offers"].values
    return [dict(zip(titles, row, strict=True)) for row in rows]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("BILSTEIN", "FEBI", False),
        ("BILSTEIN", "FEBI BILSTEIN", False),
        ("Febi", "FEBI BILSTEIN", True),
        ("General Motors", "GM", True),
        ("Lemförder", "LEMFORDER", True),
        ("Лада", "LADA", True),
        ("Kia", "Hyundai-KIA", True),
        ("Audi", "VAG", True),
        ("Parts Mall", "Blue Parts", False),
        ("Toyota", "Toyota аналог", False),
        ("Toyota", "", None),
        ("noname", "Toyota", None),
    ],
)
def test_brands(db, one, other, same):
    assert load_brands().same(one, other) is load_brands().same(other, one) is same


def test_the_operators_spelling_of_a_brand_counts(shop):
    shop.add(NUMBER, "ZZV", 700)
    Brand.objects.create(names="Заволжский завод/ZZV")
    batch = upload("Заволжский завод")
    answer_queries("stparts")
    assert shown(batch) == 700


def test_offers_keep_the_marks_that_their_price_was_chosen_by(shop, market, settings):
    shop.add(NUMBER, "Audi", 6200)
    batch = upload("VAG")
    answer_queries("stparts")
    finish(market)
    Brand.objects.filter(names__startswith="Audi").update(group="")
    assert (shown(batch), marks(batch)) == (shown(batch.part_list), marks(batch.part_list)) == (6200, {6200: ""})

    settings.SHOP_PRICE_MAX_AGE = timedelta(0)
    assert (shown(batch), marks(batch)) == (6200, {6200: ""})
    assert (shown(batch.part_list), marks(batch.part_list)) == (None, {6200: "age"})


def test_a_list_keeps_its_last_shop_price_while_the_next_lookup_waits_or_fails(shop, market):
    shop.add(NUMBER, "Bilstein", 6200)
    upload()
    answer_queries("stparts")
    finish(market)
    shop.script.always(NUMBER, ShopFault.REDESIGN)
    part_list = upload().part_list
    assert shown(part_list, "shop_price", "shop_lookup") == (6200, "pending")
    answer_queries("stparts")
    assert (shown(part_list, "shop_price", "shop_lookup"), marks(part_list)) == ((6200, "failed"), {6200: ""})


def test_a_row_with_no_brand_is_asked_for_under_its_parts(shop):
    shop.add(NUMBER, "Bilstein", 6200)
    shop.add(NUMBER, "Febi", 90)
    upload()
    batch = upload("")
    answer_queries("stparts")
    assert (shown(batch), marks(batch)) == (6200, {6200: ""})


def test_a_merge_changes_no_shop_price_of_a_batch(shop, market):
    shop.add(NUMBER, "Zorvex", 700)
    shop.add(NUMBER, "Vydumka", 900)
    batch = add_numbers("Артикул;Бренд", f"{NUMBER};Zorvex", f"{NUMBER};Vydumka", shop_days=7)
    answer_queries("stparts")
    finish(market)
    Brand.objects.create(names="Zorvex/Vydumka")
    assert rekey_parts() == 1
    rows = list(report_rows(batch).order_by("id"))
    assert [row.shop_price for row in rows] == [700, 900]
    assert [quotes_of(batch, rows)[row.pk][0].price for row in rows] == [700, 900]


@pytest.mark.parametrize(
    "fault",
    [
        {"brand": "FEBI"},
        {"brand": "NONAME"},
        {"brand": None},
        {"condition": "used"},
        {"age": 200},
        {"available": False},
        {"active": False},
        {"currency": "USD"},
    ],
    ids=str,
)
def test_a_product_that_does_not_qualify_hides_no_good_one(db, fault):
    listed(90, name="Bad", **fault)
    assert shown(upload()) is None
    listed(6200)
    assert shown(upload(), "shop_price", "shop_name", "shop_brand_unknown") == (6200, "Feed", False)


@pytest.mark.parametrize(("ours", "theirs"), [("", "Bilstein"), ("", None)])
def test_an_unknown_brand_is_said_beside_the_price(admin_client, ours, theirs):
    listed(6200, theirs)
    page = admin_client.get(f"/batches/{upload(ours).pk}/").text
    assert "brand not checked" in page
    assert 'href="https://feed.example/Feed"' in page


def test_a_new_and_a_used_part_of_one_number_each_get_their_own_price(shop):
    shop.add(NUMBER, "Bilstein", 6200)
    listed(3000, condition="used")
    listed(120, "NONAME", name="Other")
    batch = add_numbers(
        "Артикул;Бренд;Состояние", f"{NUMBER};BILSTEIN;новый", f"{NUMBER};BILSTEIN;б/у", shop_days=7, into="Stock"
    )
    answer_queries("stparts")
    for subject in (batch, batch.part_list):
        new, used = rows = list(report_rows(subject).order_by("part__market"))
        assert (new.shop_price, used.shop_price) == (6200, 3000)
        quotes = quotes_of(subject, rows)
        assert [each.objection for each in quotes[new.pk]] == ["", "no_brand", "used"]
        assert [each.objection for each in quotes[used.pk]] == ["", "no_brand", "not_used"]


def test_an_offer_whose_name_says_used_is_no_new_parts_price(db):
    source = listed(6200)
    ingest(source, [Product("Амортизатор б/у", Decimal(900), sku=NUMBER, brand="Bilstein", offer_id="1")])
    assert marks(upload()) == {6200: "", 900: "used"}


@pytest.mark.parametrize(("brand", "price"), [("Febi", 900), ("VAG", None), ("", None)])
def test_the_originals_price_is_not_an_analogs(db, brand, price):
    listed(900, "Febi")
    listed(500, "VAG", name="Other")
    batch = upload(brand)
    Part.objects.update(market="analog")
    price_whole_job(batch.shop_job)
    assert shown(batch) == price


def test_a_price_chosen_before_markets_counted_keeps_its_marks(shop, market):
    shop.add(NUMBER, "Bilstein", 6200)
    batch = upload()
    answer_queries("stparts")
    finish(market)
    Part.objects.update(market="used")
    ShopPrice.objects.update(market="", needs_brand=False, same_brands={"Bilstein": None})
    assert (shown(batch), marks(batch)) == (6200, {6200: ""})


def test_no_offer_shows_anothers_history(shop, market):
    offers = shop.add(NUMBER, "Bilstein")
    for price in (100, 110):
        offers[:] = [Stock("Bilstein", NUMBER, price, hours=24)]
        offers += [Stock("Bilstein", NUMBER, price * times, hours=72) for times in (2, 3)]
        batch = upload()
        answer_queries("stparts")
        finish(market)
    ShopOffer.objects.update(supplier="Склад")
    records = offers_with_history(batch, report_rows(batch).get())
    assert [[price for _at, price in each["history"]] for each in records] == [[100, 110], [220], [330]]


def test_ten_late_offers_and_a_sold_out_one_hide_none_that_comes_tomorrow(shop, market):
    market.stock(NUMBER, good=1)[0].price = 7000
    offers = shop.add(NUMBER, "Bilstein")
    offers += [Stock("Bilstein", NUMBER, 3000 + index, hours=24 * 30) for index in range(12)]
    offers += [Stock("Bilstein", NUMBER, 10, quantity=0), Stock("Bilstein", NUMBER, 6200, hours=24)]
    batch = upload()
    finish(market)
    assert open_batches().exists()
    answer_queries("stparts")
    assert shown(batch, "shop_price", "shop_days", "shop_name") == (6200, 1, "stparts")


def test_on_the_real_pages_the_cheapest_offer_in_time_is_kept(samples):
    htmls = (decode_html(gzip.decompress(path.read_bytes())) for path in (samples / "shops").glob("stparts*.gz"))
    pages = [page for html in htmls if (page := read_stparts(html, "https://shop.test/")).offers]
    assert pages
    for page in pages:
        own = [each for each in page.offers if each.price and each.quantity != 0 and not each.is_analog]
        for days in {each.deadline_days for each in own} - {None}:
            best = min(each.price for each in own if each.deadline_days is not None and each.deadline_days <= days)
            assert best in {each.price for each in cheapest(page.offers, include_analogs=False, days=days)}


def test_an_open_batch_follows_its_sources_and_a_finished_one_keeps_its_prices(shop, market):
    source, batch = listed(6200), upload()
    listed(6100)
    assert shown(batch) == 6100
    listed(6000, name="Other")
    ParsingSource.objects.filter(name="Other").update(active=False)
    tend_shops()
    assert shown(batch) == 6100
    answer_queries("stparts")
    finish(market)
    listed(5)
    source.delete()
    tend_shops()
    assert shown(batch) == 6100


def test_the_part_and_the_workbook_list_the_offers_with_what_speaks_against_each(shop, market, admin_client):
    shop.add(NUMBER, "Bilstein", 6200).append(Stock("Sachs", "311", 4000, is_analog=True))
    listed(7000)
    listed(7500)
    listed(90, "FEBI", name="Other")
    batch = upload()
    answer_queries("stparts")
    finish(market)
    page = admin_client.get(f"/parts/{batch.articles.get().pk}/").text.replace("\xa0", ",").replace("\u202f", ",")
    assert all(text in page for text in ("6,200", "7,000", "7,500", "another brand", "an analog"))
    rows = [(*row.values(),) for row in offers_sheet(admin_client, batch)]
    facts = [(6200, 2), (7500, "Feed"), (90, "another brand"), (4000, "an analog")]
    assert [set(fact) <= set(row) for fact, row in zip(facts, rows, strict=True)] == [True] * 4


def test_a_failed_lookup_shows_as_failed_and_is_retried_with_the_other_failures(shop, market, admin_client):
    shop.add(NUMBER, "Bilstein", 6200)
    shop.script.always(NUMBER, ShopFault.REDESIGN)
    batch = upload()
    answer_queries("stparts")
    finish(market)
    assert "the shop lookup failed" in admin_client.get(f"/batches/{batch.pk}/").text
    assert f"lookup of {NUMBER}" in admin_client.get("/failures/").text
    assert "an unknown page" in str(offers_sheet(admin_client, batch))
    shop.script.always(NUMBER, None)
    admin_client.post(f"/batches/{batch.pk}/act/", {"action": "failed"})
    answer_queries("stparts")
    assert (shown(batch), shown(Batch.objects.latest("id"))) == (None, 6200)


MAKERS = {"BILSTEIN": 1, "Bilstein": 1, "FEBI BILSTEIN": 2, "Febi": 2, "Лада": 3, "LADA": 3, "": None}
BRANDS, PRICES = st.sampled_from(list(MAKERS)), st.integers(1, 9999)


@hypothesis_settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    brand=BRANDS,
    days=st.integers(1, 30),
    offers=st.lists(st.tuples(PRICES, BRANDS.filter(bool), st.integers(-1, 2), st.integers(1, 40)), max_size=40),
    products=st.lists(
        st.tuples(PRICES, BRANDS, st.sampled_from([0, 6, 8, 200]), st.none() | st.booleans(), st.booleans()), max_size=4
    ),
)
def test_the_shop_price_is_the_cheapest_offer_that_qualifies(shop, brand, days, offers, products):
    def fits(other):
        return not brand or MAKERS[brand] == MAKERS[other]

    good = [price for price, maker, stock, late in offers if fits(maker) and stock and late <= days]
    good += [
        price for price, maker, age, stock, on in products if fits(maker) and age < 7 and stock is not False and on
    ]
    shop.stock.clear()
    for price, maker, stock, late in offers:
        shop.add(NUMBER, maker).append(Stock(maker, NUMBER, price, stock, late * 24))
    with transaction.atomic():
        for index, (price, maker, age, stock, on) in enumerate(products):
            listed(price, maker, f"Feed {index}", age, stock, active=on)
        batch = upload(brand, days)
        answer_queries("stparts")
        price = shown(batch)
        transaction.set_rollback(True)
    assert price == min(good, default=None)
