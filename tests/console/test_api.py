import json
import re

import pytest
from django.contrib.auth.models import Group, User
from django.test import Client

from avito_parser.articles.models import Article
from avito_parser.console.api.ingest import IngestItem
from avito_parser.console.api.schemas import BatchIn, PartIn
from avito_parser.console.api.tokens import issue
from avito_parser.console.models import Token
from avito_parser.console.roles import READ_ONLY
from avito_parser.shops.models import ParsingSource
from tests.support.rows import measure

INGEST = "/internal/ingest-batch"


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


@pytest.mark.parametrize(("url", "field"), [("/api/batches", "numbers"), ("/parser/jobs", "codes"), (INGEST, "items")])
def test_a_large_wrong_request_gets_a_short_answer(api, url, field):
    answer = api.post(url, {field: [{"x" * 5000: 1}, *[5] * 3000]}, "application/json")
    errors = answer.json()["detail"]
    assert (answer.status_code, len(errors)) == (422, 100)
    assert {"loc", "type", "msg"} <= errors[0].keys()
    assert "x" * 101 not in answer.text


def test_a_refusal_has_few_notes_but_a_batch_has_them_all(api):
    assert [note["index"] for note in post(api, numbers=["!"] * 300).json()["notes"]] == list(range(100))
    assert len(post(api, numbers=["1K0615301", *["!"] * 300]).json()["notes"]) == 300


def test_a_code_that_is_too_long_is_named(api):
    answer = api.post("/parser/jobs", {"codes": ["1K0615301", "1" * 1200]}, "application/json")
    assert (answer.status_code, answer.json()["detail"][0]["loc"][2:4]) == (422, ["codes", 1])


ODD_TEXTS = ["1" * 1200, "9" * 1000, "ﬃ" * 200, "a\0b", "\0", "\ud800", '"\t\n', "1e999999999", "1e-999999999", "NaN"]
ODD_NUMBERS = [10**30, -(10**30), 10**400, 1e308, float("inf"), float("nan")]


@pytest.mark.parametrize("odd", [*ODD_TEXTS, *ODD_NUMBERS, None, [], {"\0\ud800": 1}], ids=lambda odd: ascii(odd)[:14])
def test_odd_values_get_json_in_every_field(api, odd):
    source = ParsingSource.objects.create(name="Sent", url="http://127.0.0.1/").pk
    parts = [odd, *({"number": "1K0615301", name: odd} for name in PartIn.model_fields)]
    items = [odd, *({"title": "Диск", name: odd} for name in IngestItem.model_fields)]
    bodies = {
        "/api/batches": [
            *({"numbers": [part]} for part in parts),
            *({"numbers": ["1K0615301"], name: odd} for name in BatchIn.model_fields),
        ],
        "/parser/jobs": [*({"codes": [part]} for part in parts), {"codes": ["1K0615301"], "includeAnalogs": odd}],
        INGEST: [
            *({"source_id": source, "items": [item]} for item in items),
            {"source_id": odd, "items": [{"title": "Диск"}]},
        ],
    }
    for url, some in bodies.items():
        for body in (odd, *some):
            answer = api.post(url, json.dumps(body), "application/json")
            assert answer.status_code < 500
            assert answer.json()


def test_huge_numbers_in_an_address_or_a_body_get_json(api):
    huge = 10**400
    paths = ["/api/batches/%d", "/api/batches/%d/results", "/parser/jobs/%d", "/parser/jobs/%d/events"]
    answers = [api.get(path % huge) for path in (*paths, "/parser/jobs/%d/result.xlsx", "/api/batches?offset=%d")]
    answers.append(api.post(f"/api/batches/{huge}/cancel"))
    answers += [api.post("/parser/jobs", body, "application/json") for body in ("9" * 5000, "[" * 5000)]
    assert [answer.status_code for answer in answers] == [404] * 5 + [422, 404, 400, 400]
    assert all(answer.json()["detail"] for answer in answers)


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
