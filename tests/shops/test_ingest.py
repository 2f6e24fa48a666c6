from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth.models import Permission, User

from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem
from avito_parser.console.api.ingest import MOST_ITEMS
from avito_parser.console.api.tokens import issue
from avito_parser.console.models import Token
from avito_parser.shops.models import ParsingSource, ProductPrice, ShopProduct

ITEM = {"title": "Фильтр", "sku": "оc-90", "price": "450.505", "currency": "RUR", "category": "Фильтры"}


@pytest.fixture
def send(db, client):
    source = ParsingSource.objects.create(name="Scraper", url="https://shop.example", type="external")
    user = User.objects.create(username="scraper")
    user.user_permissions.add(Permission.objects.get(codename="add_shopproduct"))
    secret = issue(Token(user=user))

    def post(*items, token=secret, source_id=source.pk):
        body, headers = {"source_id": source_id, "items": items}, {"Authorization": f"Bearer {token}"}
        return client.post("/internal/ingest-batch", body, "application/json", headers=headers)

    return post


def test_history_grows_only_when_the_price_changes(send):
    batch = [ITEM, {**ITEM, "price": 1}]
    assert send(*batch).json() == {"created": 1, "updated": 0, "unchanged": 0, "duplicates": 1}
    assert send(*batch).json() == {"created": 0, "updated": 0, "unchanged": 1, "duplicates": 1}
    assert send({**ITEM, "title": "Фильтр\x00 масляный"}).json()["updated"] == 1
    assert ProductPrice.objects.count() == 1
    send({**ITEM, "price": 500})
    product = ShopProduct.objects.get()
    assert (product.normalized, product.price, product.currency, product.prices.count()) == ("OC90", 500, "RUB", 2)


@pytest.mark.parametrize(
    "bad", [{"price": -1}, {"price": "NaN"}, {"title": " "}, {"url": "ftp://x"}, {"prise": 1}, {"condition": "old"}]
)
def test_a_bad_item_is_named_and_nothing_is_stored(send, bad):
    response = send(ITEM, ITEM | bad)
    assert response.status_code == 422
    assert response.json()["detail"][0]["loc"][-3:] == ["items", 1, *bad]
    assert not ShopProduct.objects.exists()


def test_refusals(send):
    assert send(ITEM, token="wrong").status_code == 401
    assert send(ITEM, source_id=10**30).status_code == 404
    assert send(*[ITEM] * (MOST_ITEMS + 1)).status_code == 422
    User.objects.get().user_permissions.clear()
    assert send(ITEM).status_code == 403


@pytest.mark.parametrize(
    ("items", "stored"),
    [
        ([{"currency": None}], ("OC90", 450.5, "RUB")),
        ([{"currency": "USD", "price": 5}, {}], ("OC90", 450.5, "RUB")),
        ([{"available": False, "price": 5}, {}], ("OC90", 450.5, "RUB")),
        ([{"mpn": "W 712/75"}], ("W71275", 450.5, "RUB")),
        ([{"sku": "Артикул: AB100"}], ("AB100", 450.5, "RUB")),
    ],
)
def test_what_is_stored_is_what_a_report_can_use(send, items, stored):
    send(*(ITEM | item for item in items))
    assert ShopProduct.objects.values_list("normalized", "price", "currency").get() == stored


@pytest.mark.parametrize("sku", ["A-1", None])
@pytest.mark.parametrize("other", [{"mpn": "OC91"}, {"brand": "Knecht"}, {"condition": "used"}], ids=str)
def test_products_that_differ_in_one_fact_are_kept_apart(send, sku, other):
    one = ITEM | {"sku": sku, "mpn": "OC90", "brand": "Mahle", "condition": "new"}
    send(one)
    send(one | other)
    assert send(one, one | other).json() == {"created": 0, "updated": 0, "unchanged": 2, "duplicates": 0}
    assert ShopProduct.objects.filter(**other).count() == 1


def test_an_id_that_passes_to_another_number_takes_no_history_along(send):
    send(ITEM | {"offer_id": "7", "price": 100})
    send(ITEM | {"offer_id": "7", "price": 200, "sku": "OC91"})
    history = ProductPrice.objects.order_by("id").values_list("product__normalized", "product__available", "price")
    assert list(history) == [("OC90", False, 100), ("OC91", None, 200)]


def test_an_offer_with_an_id_that_turns_out_used_is_no_longer_listed_as_new(send):
    send(ITEM | {"offer_id": "7"})
    send(ITEM | {"offer_id": "7", "condition": "used"})
    assert ShopProduct.objects.get().condition == "used"


def test_a_better_duplicate_late_in_a_feed_adds_no_history(send):
    others = [{"title": f"Filter {index}", "price": 1} for index in range(1000)]
    feed = [ITEM | {"available": False, "price": 5}, *others, ITEM]
    assert send(*feed).json() == {"created": 1001, "updated": 0, "unchanged": 0, "duplicates": 1}
    assert send(*feed).json() == {"created": 0, "updated": 0, "unchanged": 1001, "duplicates": 1}
    assert ProductPrice.objects.count() == 1001


@pytest.mark.parametrize("term", ["W 712/75", "w712-75", "W71275"])
def test_a_product_and_its_history_are_found_by_number(send, admin_client, term):
    send(ITEM, ITEM | {"title": "Mann's filter", "mpn": "W 712/75"})
    found = admin_client.get("/admin/shops/productprice/", {"q": term}).context["cl"].result_list
    assert [row.product.title for row in found] == ["Mann's filter"]
    assert admin_client.get("/admin/shops/shopproduct/", {"q": term}).context["cl"].result_count == 1


@pytest.mark.parametrize(
    ("item", "old_key"),
    [
        ({"sku": "A-1"}, ["sku", "A-1", "Mahle"]),
        ({"url": "https://shop.example/1"}, ["name", "https://shop.example/1", "Filter"]),
        ({"sku": "A-1", "offer_id": "7"}, ["id", "7"]),
    ],
)
def test_a_product_stored_under_its_old_key_is_still_known(send, item, old_key):
    migration = import_module("avito_parser.shops.migrations.0007_markets_of_prices")
    item = item | {"title": "Filter", "brand": "Mahle", "mpn": "OC90"}
    send(item)
    ShopProduct.objects.update(key=migration.digest(old_key))
    migration.rekey_products(apps, None)
    assert send(item).json()["unchanged"] == 1


def test_an_ingest_leaves_the_crawlers_error(send):
    ParsingSource.objects.update(last_error=Problem(Code.STATUS, 503))
    send(ITEM)
    assert ParsingSource.objects.values_list("last_error", "last_count").get() == (Problem(Code.STATUS, 503), 1)
