"""What people report of the live site and of proxy sellers, met by a real worker in Chromium."""

import json
from contextlib import closing
from itertools import pairwise

import pytest
from django.core.management import call_command
from django.urls import reverse

from avito_parser.articles.models import Batch
from avito_parser.batches.controls import cancel, open_batches
from avito_parser.fleet.pauses import current_pause
from avito_parser.parsing.models import Listing
from avito_parser.proxies.importing import import_proxies
from avito_parser.proxies.models import Proxy
from avito_parser.reports.exports.document import json_pieces
from avito_parser.sandbox.modem import SandboxModem
from avito_parser.sandbox.proxy import ProxyFault
from avito_parser.sandbox.server import EVERYTHING
from avito_parser.sandbox.site import Behaviour
from tests.support.installation import wait_for
from tests.support.rows import add_items, add_numbers, measure, validate_all
from tests.support.truth import exported, truth

NUMBER = "1K0615301"
both_schemes = pytest.mark.parametrize("sandbox", ["http", "https"], indirect=True)


def cards_read(batch):
    """An article that has ended holds its cards itself."""
    folded = sum(len(article.cards) for article in batch.articles.all())
    return folded + batch.card_requests.exclude(card=None).count()


def articles(batch):
    return json.loads("".join(json_pieces(batch)))["articles"]


def work_until(condition):
    return wait_for(lambda: validate_all() or condition())


def is_done():
    return not open_batches().exists()


@pytest.mark.parametrize("sandbox", ["https"], indirect=True)
def test_one_mobile_proxy_finishes_where_every_address_is_soon_refused(attached, sandbox, admin_client):
    sandbox.market.stock(NUMBER, good=8)
    sandbox.site.pages_per_address, sandbox.site.gives_sessions = 3, True
    with closing(SandboxModem(sandbox.proxies[:1])) as modem:
        said = attached.upload("import_proxies", [f"{sandbox.proxies[0].line}[{modem.link}]"])
        add_numbers(NUMBER)
        log = attached.finish("--no-ai", IP_CHANGE_INTERVAL="4").stderr

    assert exported(attached.export()) == truth(sandbox.market, [NUMBER])
    assert len({hit.source for hit in sandbox.site.hits}) == len(modem.calls) + 1 == 3
    # The interval counts from the modem's answer, which follows its note of the call: delays only widen a gap.
    assert min(later - earlier for earlier, later in pairwise(modem.calls)) >= 4
    proxy = Proxy.objects.get(blocked_at=None)
    pages = ["/", reverse("admin:proxies_proxy_changelist"), reverse("admin:proxies_proxy_change", args=[proxy.pk])]
    shown = [said.stdout, said.stderr, log, json.dumps(attached.export()), *(admin_client.get(p).text for p in pages)]
    assert modem.key not in "".join([*shown, *(path.read_text() for path in attached.data_dir.glob("logs/*"))])


@both_schemes
def test_spent_cookies_and_a_lapsed_account_cost_no_proxy(attached, sandbox, admin_client):
    ids, site = [ad.id for ad in sandbox.market.stock(NUMBER, good=6)], sandbox.site
    import_proxies("\n".join(proxy.line for proxy in sandbox.proxies[:3]).encode())
    site.gives_sessions = True
    site.script.once(ids[1], Behaviour.SPENDS_SESSION)
    site.script.once(ids[2], Behaviour.SPENDS_SESSION_WITH_NOTICE)
    add_items(*ids[:4])
    attached.spawn("run_browser_worker")
    wait_for(is_done)
    assert [hit.behaviour for hit in site.hits] == [None, Behaviour.FORBIDDEN, None, Behaviour.IP_NOTICE, None, None]
    assert {hit.source for hit in site.hits} == {sandbox.proxies[0].source}

    for proxy in sandbox.proxies:
        proxy.fault = ProxyFault.UNPAID
    later = add_items(*ids[4:])
    wait_for(lambda: not Proxy.objects.filter(password_refused_at=None).exists())
    assert "account may have lapsed" in admin_client.get("/").text
    for proxy in sandbox.proxies:
        proxy.fault = None
    admin_client.post(reverse("pause"), {"resume": ""})
    wait_for(is_done)
    assert (cards_read(later), Proxy.objects.usable().count()) == (2, 3)


def test_a_change_of_the_whole_site_pauses_the_fleet(attached, sandbox):
    market, site, numbers = sandbox.market, sandbox.site, [f"5Q000000{index}" for index in range(8)]
    for number in numbers:
        market.stock(number, good=1)
    measure(market, *numbers)
    import_proxies(sandbox.proxies[0].line.encode(), replace=True)
    attached.spawn("run_browser_worker")

    def meet(behaviour, queue):
        site.script.always(EVERYTHING, behaviour)
        site.hits.clear()
        batch, reason = queue(), wait_for(current_pause).reason.english
        assert len(site.hits) == 5
        cancel(Batch.objects.all())
        call_command("resume")
        return batch, reason

    def new_cards():
        return add_items(*(ad.id for ad in market.stock(NUMBER, good=8)))

    assert "status 404" in meet(Behaviour.BARE_404, new_cards)[1]
    assert not Listing.objects.exclude(removed_at=None).exists()

    batch, reason = meet(Behaviour.FINDS_NOTHING, lambda: add_numbers(*numbers))
    assert "had offers last time" in reason
    assert {(each["outcome"], each["problem"] in reason) for each in articles(batch)[:5]} == {("UNDECIDED", True)}

    site.renamed_markers = {"item-view/total-views"}
    batch, reason = meet(None, new_cards)
    assert ("lost its views" in reason, cards_read(batch)) == (True, 5)


def test_a_search_that_the_site_cuts_short_or_ignores_is_named_on_the_part(attached, sandbox):
    for ad in sandbox.market.stock(NUMBER, good=120):
        ad.price = 5000
    sandbox.site.script.always((NUMBER, 2), Behaviour.REPEATS_FIRST_PAGE)
    for page in range(1, 11):
        sandbox.site.script.always(("5Q0615301", page), Behaviour.IGNORES_QUERY)
    import_proxies(sandbox.proxies[0].line.encode())
    batch = add_numbers(NUMBER, "5Q0615301", card_limit=1)
    attached.spawn("run_browser_worker")
    work_until(is_done)

    short, ignored = articles(batch)
    assert ("only 50 of the 120" in short["problem"], short["figures"]["confidence"]) == (True, "low")
    assert ("ignored the query" in ignored["problem"], ignored["outcome"]) == (True, "UNDECIDED")
    assert [each["reason"] for each in ignored["listings"]] == ["the site ignored the query"] * 100
    call_command("retry_failed")
    assert Batch.objects.last().articles.count() == 2


def test_a_probe_tells_what_was_read_and_touches_no_batch(attached, sandbox, admin_client):
    sandbox.market.stock(NUMBER, good=2)
    assert "no usable proxy" in attached.run("probe", NUMBER, status=1).stderr
    import_proxies(sandbox.proxy_list.encode())
    waiting = add_numbers("5Q0615301")
    sandbox.site.script.once(EVERYTHING, Behaviour.FORBIDDEN)

    told = attached.run("probe", NUMBER).stdout
    assert all(words in told for words in ("refused it (403)", "price: read in 2 of 2", "views_total: read"))
    assert len(list(attached.data_dir.glob("kept/probe-*"))) == 6
    assert (Proxy.objects.usable().count(), waiting.articles.get().state, Listing.objects.count()) == (8, "NEW", 0)
    assert attached.processes() == []

    # By the button, through a worker that is running and paused.
    sandbox.site.renamed_markers = {"item-view/total-views"}
    call_command("pause")
    attached.spawn("run_browser_worker")
    address, again = (admin_client.post(reverse("probe"), {"number": NUMBER}).url for _ in range(2))
    assert address == again
    wait_for(lambda: "A field that is needed is missing" in admin_client.get(address).text)
    assert "views_total: MISSING" in attached.run("probe", NUMBER, status=1).stdout
