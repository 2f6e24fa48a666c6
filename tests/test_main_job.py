"""The whole job, by the real commands, with Chromium on Xvfb."""

import gzip
import json
from collections import Counter

import pytest

from avito_parser.parsing.models import CatalogTask, Listing, ObjectTask, Sighting, Snapshot
from avito_parser.proxies.models import Proxy
from avito_parser.sandbox.server import EVERYTHING
from avito_parser.sandbox.site import Behaviour
from tests.support.rows import add_items, add_numbers
from tests.support.truth import exported, truth


@pytest.mark.parametrize("sandbox", ["http", "https"], indirect=True)
def test_the_export_equals_the_truth(product, sandbox):
    market, (blocked, mistyped, *good) = sandbox.market, sandbox.proxies[:5]
    market.stock("0986452041", good=22, used=90, cheap=3, veiled=2)
    shared, removed, *_ = market.stock("02E300063", good=4)
    shared.title, shared.seller, removed.removed = "Помпа 02E300063 / 7E0 145 980", None, True
    market.stock("7E0 145 980", good=2)
    market.add("7E0 145 980", shared)
    market.stock("11320-30032", used=3)
    numbers = ["0986452041", "02E300063", "7E0 145 980", "11320-30032", "A0000000000"]
    sandbox.site.script.always(blocked.source, Behaviour.FORBIDDEN)
    product.upload("import_articles", numbers)
    product.upload("import_proxies", [blocked.line, f"{mistyped.line}x", *(proxy.line for proxy in good)])

    log = product.finish(workers=3).stderr

    assert exported(product.export()) == truth(market, numbers)
    # A wrong password blocks only at its second try, which the spare proxies make needless.
    pool = product.status()["proxies"]
    assert (pool["blocked"], pool["in_use"], pool["free"] + pool["resting"]) == (1, 0, 4)
    loads = Counter(hit.key for hit in sandbox.site.hits if not hit.behaviour)
    assert set(loads.values()) == {1}
    assert [key for key in loads if key in [("0986452041", page) for page in range(9)]][-1] == ("0986452041", 3)
    assert {hit.source for hit in sandbox.site.hits} <= {proxy.source for proxy in (blocked, *good)}
    assert not any(proxy.password in log for proxy in sandbox.proxies)
    assert not any(proxy.refused for proxy in sandbox.proxies), "Chromium's own traffic went to a paid proxy"
    assert not any(path.endswith(".svg") for path in sandbox.site.assets)
    assert sandbox.site.assets.count("/static/app.js") <= 4, "the cache is off"
    assert product.processes() == []


def test_real_pages_served_through_a_proxy_are_stored_as_they_are(attached, sandbox, samples):
    searches, cards = {}, {}
    for index, path in enumerate(sorted(samples.glob("avito/*.json"))):
        expected, html = (
            json.loads(path.read_text()),
            gzip.decompress(path.with_suffix(".html.gz").read_bytes()).decode(),
        )
        if expected["state"] == "catalog" or "nothing_found" in path.name:
            searches[f"PART{index}00"] = expected.get("items", [])
            sandbox.site.saved_pages[f"PART{index}00", 1] = html
        elif expected["state"] in ("card", "removed"):
            cards[expected.get("id", 7_000_000_000)] = expected
            sandbox.site.saved_pages[expected.get("id", 7_000_000_000)] = html
    attached.upload("import_proxies", [sandbox.proxies[0].line])
    add_numbers(*searches)
    add_items(*cards)

    attached.finish("--no-ai", MIN_PASSED_LISTINGS="1000")

    for number, items in searches.items():
        found = Sighting.objects.filter(search__query=number).order_by("id")
        assert [
            {"id": f.listing_id, "title": f.text.title, "price": f.price, "seller": f.text.seller or None}
            for f in found
        ] == items
    for listing_id, expected in cards.items():
        if expected["state"] == "removed":
            assert Listing.objects.get(pk=listing_id).removed_at
            continue
        card = Snapshot.objects.get(listing=listing_id)
        assert " ".join(card.text.description.split()).startswith(expected.pop("description_starts"))
        stored = vars(card) | vars(card.text)
        assert all(stored[name] == value for name, value in expected.items() if name not in ("state", "id"))
    assert set(CatalogTask.objects.values_list("status", flat=True)) == {"completed"}
    assert set(ObjectTask.objects.values_list("status", flat=True)) == {"completed", "invalid"}


def test_a_proxys_pages_keep_their_interval(attached, sandbox):
    add_items(*(ad.id for ad in sandbox.market.stock("1K0615301", good=5)))
    sandbox.site.script.once(EVERYTHING, None, Behaviour.SERVER_ERROR_WITHOUT_BODY)
    attached.upload("import_proxies", [sandbox.proxies[0].line])

    attached.finish("--no-ai", workers=2, PAGE_INTERVAL="1.5")

    # A request that arrives late shortens the gap to the next one. But it was sent after the one before it was
    # answered, so a whole interval lies between its two neighbours, however slow the machine.
    hits = sandbox.site.hits
    assert len(hits) == 6
    assert min(later.at - earlier.at for earlier, later in zip(hits, hits[2:], strict=False)) >= 1.5


def test_the_machines_own_connection_is_used_only_when_asked_and_is_never_blocked(attached, sandbox):
    add_items(sandbox.market.stock("1K0615301", good=1)[0].id)
    assert "no usable proxy" in attached.finish("--no-ai", status=3).stderr
    assert sandbox.site.hits == []

    attached.upload("import_proxies", ["direct"])
    sandbox.site.script.once(EVERYTHING, Behaviour.FORBIDDEN)
    attached.finish("--no-ai")

    assert [hit.source for hit in sandbox.site.hits] == ["127.0.0.1"] * 2
    assert Proxy.objects.get().blocked_at is None


@pytest.mark.parametrize("command", ["start", "run_validator"])
def test_without_a_key_the_message_names_both_ways_out(attached, command):
    message = attached.run(command, status=1, GEMINI_API_KEY="").stderr
    assert "GEMINI_API_KEY" in message
    assert "--no-ai" in message
