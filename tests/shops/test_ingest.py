import pytest
from django.contrib.auth.models import Permission, User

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


@pytest.mark.parametrize("bad", [{"price": -1}, {"price": "NaN"}, {"title": " "}, {"url": "ftp://x"}, {"prise": 1}])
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


def test_an_ingest_leaves_the_crawlers_error(send):
    ParsingSource.objects.update(last_error="status 503")
    send(ITEM)
    assert ParsingSource.objects.values_list("last_error", "last_count").get() == ("status 503", 1)
