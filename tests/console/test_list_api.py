import json

import pytest
from django.contrib.auth.models import Group, Permission, User

from avito_parser.articles.models import Batch, PartList
from avito_parser.console.api.decisions import DecisionIn
from avito_parser.console.roles import READ_ONLY
from avito_parser.reports.exports import WRITERS
from tests.console.test_api import ODD_NUMBERS, ODD_TEXTS, client_of
from tests.support.rows import measure, validate_all

A, B = "1K0615301", "5Q0615301"


@pytest.fixture
def api(admin_user):
    return client_of(admin_user)


def post(api, where, **body):
    return api.post(f"/api/{where}", json.dumps(body), "application/json")


def test_what_a_request_does_not_give_stays_as_the_list_has_it(api):
    part = {"number": A, "brand": "VAG", "cost": 100, "stock": 2}
    first = post(api, "batches", list="Stock", numbers=[part], priority=5, card_limit=3).json()
    second = post(api, "batches", list="stock", numbers=[{"number": A, "stock": None}, B], cards_until_sure=True).json()
    assert (second["list_id"], second["priority"], second["card_limit"]) == (first["list_id"], 5, None)
    rows = PartList.objects.get().rows.order_by("id").values_list("brand", "cost", "stock")
    assert list(rows) == [("VAG", 100, None), ("", None, None)]


def test_a_list_is_made_updated_and_found_by_its_name(api, market):
    measure(market, A, into="Other")
    made = post(api, "lists", name="Stock", numbers=[A, B])
    assert (made.status_code, made.json()["open_batches"]) == (201, [made.json()["batch_id"]])
    updated = post(api, "lists", name="STOCK", numbers=[A], skip_processed=True)
    assert (updated.status_code, updated.json()["batch_id"], updated.json()["rows"]) == (200, None, 1)
    assert [each["name"] for each in api.get("/api/lists").json()["lists"]] == ["Stock", "Other"]
    assert api.get("/api/lists", {"name": "stock"}).json()["lists"] == [
        api.get(f"/api/lists/{made.json()['id']}").json()
    ]
    assert api.get("/api/lists", {"name": "no\0ne"}).json()["count"] == 0


def test_a_bad_request_leaves_the_list_as_it_was(api):
    post(api, "lists", name="Stock", numbers=[A])
    for body in ({"numbers": ["!"]}, {"name": " "}, {"search_url": "nonsense"}, {"name": "New", "numbers": ["!"]}):
        assert post(api, "lists", **{"name": "Stock", "numbers": [B], "priority": 9} | body).status_code == 400
    assert list(PartList.objects.values_list("rows__number", "priority")) == [(A, 0)]
    assert Batch.objects.count() == 1
    assert api.get(f"/api/lists/{10**30}/results").status_code == 404


def test_decisions_reach_a_lists_results_and_are_listed_and_undone(api, market):
    ads = sorted(market.stock(A, good=4), key=lambda ad: ad.price)
    url = f"/api/lists/{measure(market, A, B, into='Stock').part_list_id}"

    def now():
        page = api.get(f"{url}/results", {"q": A}).json()
        (article,) = page["articles"]
        return article["figures"]["lowest"], page["judging_left"]

    assert post(api, "decisions", listing=ads[0].id, number=A.lower(), decision="reject").json() == {"judging_left": 0}
    assert post(api, "decisions", seller=ads[1].seller, decision="block").json() == {"judging_left": 1}
    assert now() == (ads[1].price, 1)
    validate_all()
    assert now() == (ads[2].price, 0)
    assert api.get(f"{url}/sellers").json()["count"] == 2
    listed = api.get("/api/decisions").json()["decisions"]
    assert [(each["decision"], each["author"]) for each in listed] == [("block", "admin"), ("reject", "admin")]
    assert api.get("/api/decisions", {"offset": 1}).json()["decisions"] == listed[1:]
    for each in listed:
        named = {name: each[name] for name in ("listing", "number", "brand", "seller")}
        assert [post(api, "decisions", **named, decision="undo").status_code for _ in range(2)] == [200, 400]
    validate_all()
    assert now() == (ads[0].price, 0)
    for kind in WRITERS:
        answer = api.get(f"{url}/export/{kind}")
        assert 'filename="list-' in answer["Content-Disposition"]
        assert answer.getvalue()


def test_a_decision_is_on_one_thing_and_odd_values_get_json(api, market):
    on_listing = {"listing": market.stock(A, good=1)[0].id, "number": A, "decision": "reject"}
    measure(market, A)
    for change in ({"number": None}, {"seller": "Гараж"}, {"decision": "block"}):
        assert post(api, "decisions", **on_listing | change).status_code == 422
    for odd in (*ODD_TEXTS, *ODD_NUMBERS, ""):
        bodies = [on_listing | {name: odd} for name in DecisionIn.model_fields]
        for body in (*bodies, {"seller": odd, "decision": "block"}, {"seller": odd, "decision": "undo"}):
            assert post(api, "decisions", **body).status_code in (200, 400, 422)


def test_each_kind_of_decision_has_its_permission(db):
    user = User.objects.create_user("clerk")
    user.groups.add(Group.objects.get(name=READ_ONLY))
    api = client_of(user)
    assert api.get("/api/lists").status_code == api.get("/api/decisions").status_code == 200
    assert post(api, "lists", name="Stock", numbers=[A]).status_code == 403
    assert post(api, "decisions", seller="Гараж", decision="block").status_code == 403
    user.user_permissions.add(Permission.objects.get(content_type__model="sellerdecision", codename="add_seller"))
    assert post(api, "decisions", seller="Гараж", decision="block").status_code == 200
    assert post(api, "decisions", listing=4123456789, number=A, decision="reject").status_code == 403
