"""The review queue through the API, and moving a listing to another market."""

import pytest
from django.urls import reverse

from avito_parser.common.errors import OperatorError
from avito_parser.console.templatetags.parts import part_url
from avito_parser.validation.models import ListingDecision
from tests.console.test_api import client_of
from tests.console.test_decide import decide
from tests.console.test_list_api import post
from tests.lists.test_review_queue import FIRST, SECOND, offer, three_parts, unconfirmed
from tests.support.rows import answers, measure


def test_the_queue_is_paged_filtered_and_answered_by_its_own_fields(admin_user, client, market):
    api = client_of(admin_user)
    url = f"/api/lists/{three_parts(market).pk}/review"

    page = api.get(url, {"limit": 1}).json()
    [first] = page["review"]
    assert (page["count"], page["next_offset"], page["total_at_stake"]) == (6, 1, 2300)
    assert (first["number"], first["price"], first["lowest"], first["at_stake"]) == (FIRST, 700, 1000, 1200)
    assert [each["price"] for each in api.get(url, {"q": SECOND}).json()["review"]] == [4500]
    assert api.get(url, {"offset": 10**9}).json()["review"] == []
    assert (api.get(url, {"no_such": 1}).status_code, client.get(url).status_code) == (400, 401)

    about = {"listing": first["id"], **{name: first[name] for name in ("number", "brand", "market")}}
    for wrong in ({"decision": "move"}, {"decision": "reject", "to": "used"}, {"decision": "move", "to": "old"}):
        assert post(api, "decisions", **about, **wrong).status_code == 422
    assert post(api, "decisions", **about, decision="move", to="analog").status_code == 200
    [listed] = api.get("/api/decisions").json()["decisions"]
    assert (listed["decision"], listed["market"], listed["to"]) == ("move", "new", "analog")
    assert api.get(url).json()["count"] == 5


def test_a_moved_listing_counts_in_its_market_and_the_pages_say_so(admin_client, market):
    offer(market, FIRST, 1000)
    [ad] = unconfirmed(market, FIRST, 400)
    part_list = measure(market, FIRST).part_list
    about = [f"--listing={ad.id}", f"--number={FIRST}"]

    def lowest_prices():
        return [answers(part_list)[FIRST]["markets"][name]["lowest"] for name in ("new", "analog", "used")]

    for wrong in (["move"], ["reject", "--to=used"]):
        with pytest.raises(OperatorError, match="--to"):
            decide(*about, *wrong)
    assert "move to used" in decide(*about, "move", "--to=used")
    assert lowest_prices() == [1000, None, 400]
    for address in (reverse("decisions"), part_url(ListingDecision.objects.get().part)):
        assert 'moved to the market <span class="badge market used">' in admin_client.get(address).text

    decide(*about, "move", "--to=analog")
    assert lowest_prices() == [1000, 400, None]
    decide(*about, "move", "--to=new")
    assert lowest_prices() == [400, None, None]
    decide(*about, "undo")
    assert lowest_prices() == [1000, None, None]
