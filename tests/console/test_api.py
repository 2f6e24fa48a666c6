import re

import pytest
from django.contrib.auth.models import Group, User
from django.test import Client

from avito_parser.articles.models import Article
from avito_parser.console.api.tokens import issue
from avito_parser.console.models import Token
from avito_parser.console.roles import READ_ONLY
from tests.support.rows import measure


def client_of(user, scheme="Bearer"):
    return Client(enforce_csrf_checks=True, headers={"Authorization": f"{scheme} {issue(Token(user=user))}"})


@pytest.fixture
def api(admin_user):
    return client_of(admin_user)


def post(api, **body):
    return api.post("/api/batches", body, content_type="application/json")


def test_a_batch_is_made_followed_and_cancelled(api):
    part = {"number": "5Q0615301", "brand": "VAG", "name": 'Диск\t"А";\n\0', "cost": 1.5}
    made = post(api, numbers=["1K0615301", "", part, "1k0 615 301", "1,00097E+11"], card_limit=2).json()
    assert [(note["index"], note["kind"]) for note in made["notes"]] == [(1, "refused"), (3, "skipped"), (4, "refused")]
    assert Article.objects.get(brand="VAG").cost == 1.5
    assert api.get(f"/api/batches/{made['id']}").json()["states"]["NEW"] == 2
    assert api.get("/api/batches").json()["batches"][0]["status"] == "open"
    assert api.post(f"/api/batches/{made['id']}/cancel").json()["status"] == "cancelled"


def test_bad_requests_make_nothing(api, settings):
    assert post(api, numbers=["!"]).status_code == 400
    assert post(api, numbers=[123456]).status_code == 422
    assert post(api, numbers=["1K0615301"], priority=999).status_code == 422
    assert api.get(f"/api/batches/{10**30}").status_code == 404
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 100
    assert post(api, numbers=["1K0615301"] * 100).status_code == 413
    assert not Article.objects.exists()


def test_results_are_paged(api, market):
    market.stock("1K0615301", good=2, used=1)
    url = f"/api/batches/{measure(market, '1K0615301', '5Q0615301').pk}/results"
    page = api.get(url, {"limit": 1}).json()
    [article] = page["articles"]
    assert (page["next_offset"], article["figures"]["passed"], len(article["listings"])) == (1, 2, 3)
    assert {"shop_price", "cheapest_url", "cheapest_listing"} <= article["figures"].keys()
    assert api.get(url, {"offset": 1}).json()["next_offset"] is None


def test_a_token_has_its_users_permissions(db):
    user = User.objects.create_user("reader")
    user.groups.add(Group.objects.get(name=READ_ONLY))
    api = client_of(user, "Token")
    assert api.get("/api/batches").status_code == 200
    assert post(api, numbers=["1K0615301"]).status_code == api.post("/api/batches/1/cancel").status_code == 403
    User.objects.update(is_active=False)
    assert api.get("/api/batches").status_code == 401


def test_the_admin_shows_a_token_once(admin_client, admin_user):
    secret = re.search(r">(ap_[\w-]+)<", admin_client.post("/admin/console/token/add/", {"user": admin_user.pk}).text)[
        1
    ]
    assert Client().get("/api/batches", headers={"Authorization": f"Bearer {secret}"}).status_code == 200
    assert secret not in str(Token.objects.values().get())
    assert admin_client.get("/api/batches").status_code == 401


def test_the_reference_loads_nothing_from_outside(admin_client):
    assert not re.search(r"https?://", admin_client.get("/api/docs").text)
    assert "/api/batches" in admin_client.get("/api/openapi.json").json()["paths"]
