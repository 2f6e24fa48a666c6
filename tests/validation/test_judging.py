"""One judging, whichever path leads to it."""

import json
import random
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import transaction
from django.db.models import F
from django.urls import reverse
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from avito_parser.articles.models import Batch, Part
from avito_parser.batches.controls import cancel
from avito_parser.batches.progress import has_open_work
from avito_parser.batches.remeasuring import judge_again, read_cards_again, retry_failed
from avito_parser.common.errors import OperatorError
from avito_parser.parsing.addresses import card_url
from avito_parser.parsing.models import CatalogTask, ObjectTask, Search, Sighting, Snapshot
from avito_parser.reports.exports.document import json_pieces
from avito_parser.sandbox import markup
from avito_parser.sandbox.market import VEILED_SIGN, Ad, Market
from avito_parser.validation.decisions import decide_on_listing
from avito_parser.validation.models import StopWord
from tests.support.rows import Hand, add_numbers, finish, measure, read_all, validate_all, verdicts_of, visit_of

NUMBER = "1K0615301"
TITLE, PLAIN = f"Диск тормозной {NUMBER}", "Отправим сегодня."


def stock(market, *prices):
    first = len(market.ads) + 1
    ads = [Ad(id, TITLE, price, f"Магазин {id}") for id, price in enumerate(prices, start=first)]
    market.add(NUMBER, *ads)
    return ads


def exported(batch):
    return json.loads("".join(json_pieces(batch)))["articles"][0]


def figures(batch, *names):
    article = exported(batch)
    return tuple((article | article["figures"])[name] for name in names)


def a_day_passes():
    for model in (Snapshot, Sighting):
        model.objects.update(seen_at=F("seen_at") - timedelta(days=1))
    Search.objects.update(ended_at=F("ended_at") - timedelta(days=1))


def again(how, market, old, llm=None):
    batch = how(old, old.articles.all())
    finish(market, llm)
    return batch


def rule(batch, ad, passed):
    decide_on_listing(batch.articles.get().part, ad.id, passed, "admin")


def cards_read():
    return list(ObjectTask.objects.order_by("id").values_list("listing", flat=True))


def test_figures_are_of_confirmed_offers_and_the_cheapest_unconfirmed_stands_apart(market):
    doubtful, *_ = stock(market, 4000, 5000, 6000, 7000)
    doubtful.description = PLAIN
    batch = measure(market, NUMBER)
    assert figures(batch, "lowest", "median", "confirmed", "sellers", "confidence") == (5000, 6000, 3, 3, "high")
    assert figures(batch, "lowest_unconfirmed", "unconfirmed_url") == (4000, card_url(1))
    rule(batch, doubtful, True)
    assert figures(batch.part_list, "lowest", "lowest_unconfirmed") == (4000, None)


def test_a_part_with_nothing_confirmed_says_so_in_russian_too(market, admin_client):
    stock(market, 4000)[0].description = PLAIN
    batch = measure(market, NUMBER)
    assert figures(batch, "outcome", "problem", "lowest", "confidence") == ("NO_ORIGINAL", None, None, "none")
    page = admin_client.get(
        reverse("part", args=[batch.articles.get().pk]), follow=True, headers={"Accept-Language": "ru"}
    ).text
    assert "Оригинал не найден" in page
    assert "не назван оригиналом" in page


@pytest.mark.parametrize(("prices", "options"), [((5000, 6000), {}), ((5000, 6000, 7000), {"card_limit": 0})])
def test_confidence_is_low_with_few_sellers_or_an_unread_card(market, admin_client, prices, options):
    stock(market, *prices)
    batch = measure(market, NUMBER, **options)
    assert figures(batch, "lowest", "confidence") == (5000, "low")
    shown = {c: admin_client.get(reverse("report", args=[batch.pk]), {"confidence": c}) for c in ("low", "high")}
    assert {name: len(page.context["shown"]) for name, page in shown.items()} == {"low": 1, "high": 0}


@pytest.mark.parametrize(("reference", "lowest"), [("confirmed", 3000), ("dearest", 9000)])
def test_the_old_reference_can_be_chosen(market, settings, reference, lowest):
    settings.PRICE_REFERENCE = reference
    stock(market, 3000, 3500, 4000, 9000, 999_999)
    assert figures(measure(market, NUMBER), "lowest", "highest") == (lowest, 9000)


def test_cards_only_applies_the_price_rules(market):
    joke, cut, *_ = stock(market, 5000, 5100, 5200, 5300)
    old = measure(market, NUMBER, least_price=4500)
    a_day_passes()
    joke.price, cut.price = 1, 4000
    new = again(read_cards_again, market, old)
    assert [each.details.get("rule") for each in verdicts_of(new)][:2] == ["placeholder", "least_price"]
    assert (figures(new, "lowest"), figures(old, "lowest")) == ((5200,), (5000,))


@pytest.mark.parametrize("source", [0, 1])
def test_a_cached_card_does_not_undo_a_newer_search_price(market, source):
    (ad,) = stock(market, 5000)
    batches = [measure(market, NUMBER)]
    ad.price = 6000
    batches.append(measure(market, NUMBER))
    new = again(read_cards_again, market, batches[source])
    assert (figures(new, "lowest", "change"), len(cards_read())) == ((6000, None), 1)
    assert figures(new.part_list, "lowest", "change") == (6000, pytest.approx(0.2))


def test_prices_that_were_not_read_again_are_not_shown_as_measured(market):
    ads = stock(market, 5000, 5500, 5800, 7000)
    old = measure(market, NUMBER, card_limit=2)
    a_day_passes()
    for ad in ads:
        ad.price = ad.price * 6 // 5
    new = again(read_cards_again, market, old)
    for batch in (new, again(judge_again, market, new)):
        assert figures(batch, "lowest", "median", "change", "lowest_unconfirmed") == (6000, None, None, None)
        assert figures(batch, "confidence", "problem") == ("low", "prices not read again: 2")
        assert [each["price_is_old"] for each in exported(batch)["listings"]] == [False, False, True, True]


@pytest.mark.parametrize("how", [read_cards_again, judge_again])
def test_a_decision_made_in_another_batch_holds(market, how):
    cheapest, used, _ = stock(market, 5000, 5500, 6000)
    used.title += " б/у"
    first, second = measure(market, NUMBER), measure(market, NUMBER)
    rule(second, cheapest, False)
    rule(second, used, True)
    assert (figures(again(how, market, first), "lowest"), figures(first, "lowest")) == ((5500,), (5000,))


def test_a_decision_judges_the_others_again(market):
    *_, dear, _ = stock(market, 2000, 9000, 9500, 9900)
    batch = measure(market, NUMBER)
    assert figures(batch, "lowest", "too_cheap_price") == (9000, 2000)
    rule(batch, dear, False)
    rule(batch, market.ads[4], False)
    assert figures(batch.part_list, "lowest", "too_cheap_price") == (2000, None)
    rule(batch, dear, None)
    assert figures(batch.part_list, "lowest") == (9000,)


def test_a_listing_that_a_decision_brings_back_is_unsure_until_the_model_has_read_it(market, sandbox, llm):
    cheap, worn, *dear = stock(market, 2000, 1000, 9000, 9500, 9900)
    worn.description += f" {VEILED_SIGN}."
    batch = measure(market, NUMBER, llm=llm)
    for ad in dear:
        rule(batch, ad, False)
    validate_all(llm)
    assert (figures(batch.part_list, "confidence"), len(sandbox.llm.requests)) == (("low",), 1)
    again(judge_again, market, batch, llm)
    assert figures(batch.part_list, "outcome", "lowest") == ("COMPLETED", cheap.price)


def test_a_part_that_gains_a_price_no_longer_reads_as_without_one(market, admin_client):
    (ad,) = stock(market, 5000)
    ad.title += " б/у"
    batch = measure(market, NUMBER)
    assert figures(batch, "state", "outcome") == ("REJECTED", "NO_ORIGINAL")
    rule(batch, ad, True)
    assert figures(batch.part_list, "outcome", "lowest") == ("COMPLETED", 5000)
    assert "Too few passed" not in admin_client.get(reverse("dashboard")).text


def test_a_card_that_brings_a_listing_back_gets_it_a_card_too(market):
    cheap, *dear, _ = stock(market, 2000, 9000, 9500, 9900)
    for ad in dear:
        ad.condition = "Б/у"
    batch = measure(market, NUMBER)
    assert (figures(batch, "state", "lowest"), cards_read()[-1]) == (("COMPLETED", 2000), cheap.id)


def test_a_failed_card_is_marked_and_can_be_retried(market):
    stock(market, 5000, 6000, 7000)
    batch = add_numbers(NUMBER)
    read_all(market)
    validate_all()
    hand = Hand(market)
    hand.meet(visit_of(markup.document("?")))
    hand.read_all()
    hand.leave()
    assert figures(batch, "lowest", "confidence", "problem") == (5000, "low", "cards that could not be read: 1")
    retried = retry_failed(batch)
    finish(market)
    assert (figures(retried, "confidence", "problem"), cards_read()) == (("high", None), [1, 2, 3, 1])


def test_cards_read_before_a_cancellation_count(market):
    stock(market, 5000, 7000, 6000)[2].condition = "Б/у"
    batch = add_numbers(NUMBER)
    read_all(market)
    validate_all()
    hand = Hand(market)
    for _ in range(2):
        hand.meet(hand.true_page())
    cancel(Batch.objects.all())
    validate_all()
    assert (figures(batch, "outcome", "confirmed", "highest"), has_open_work()) == (("CANCELLED", 2, 7000), False)


def test_cards_until_sure_go_up_from_the_cheapest_and_stop(market):
    dear, used, gone, doubtful, modest, _ = stock(market, 9000, 5000, 5100, 5200, 5300, 5400)
    used.condition, gone.removed, doubtful.description = "Б/у", True, PLAIN
    modest.description, modest.maker = PLAIN, "VAG"
    batch = measure(market, NUMBER, cards_until_sure=True)
    assert cards_read() == [used.id, gone.id, doubtful.id, modest.id]
    assert figures(batch, "state", "lowest", "highest", "confidence") == ("COMPLETED", 5300, dear.price, "high")


def test_cards_until_sure_give_only_two_unconfirmed_listings_a_chance(market):
    for ad in stock(market, 4000, 4100, 4200, 5000, 6000)[:3]:
        ad.description = PLAIN
    assert (figures(measure(market, NUMBER, cards_until_sure=True), "lowest"), cards_read()) == ((5000,), [1, 2, 4])


@pytest.mark.parametrize(("given", "read"), [("sure", 1), ("none", 0), ("2", 2), ("all", 3)])
def test_the_command_chooses_the_cards(market, tmp_path, given, read):
    stock(market, 5000, 6000, 7000)
    (tmp_path / "parts").write_text(NUMBER)
    call_command("import_articles", tmp_path / "parts", f"--cards={given}")
    finish(market)
    assert len(cards_read()) == read


def test_judging_again_applies_todays_rules_loads_nothing_and_is_no_new_measurement(market):
    stock(market, 5000, 6000)[0].description += " С витрины."
    old = measure(market, NUMBER, "EMPTY100")
    old.articles.create(part=Part.objects.create(number_key="WAITS100"), number="WAITS100", normalized="WAITS100")
    StopWord.objects.create(text="витрина")
    a_day_passes()
    call_command("measure_again", "--judge-only")
    validate_all()
    new = Batch.objects.last()
    assert list(new.articles.order_by("id").values_list("state", flat=True)) == ["COMPLETED", "NO_RESULTS", "CANCELLED"]
    assert (figures(new, "lowest", "change"), figures(old, "lowest")) == ((6000, None), (5000,))
    assert (CatalogTask.objects.count(), len(cards_read())) == (2, 2)
    assert figures(old.part_list, "lowest", "compared_with") == (6000, None)


@pytest.mark.parametrize("flags", [[], ["--cards-only"], ["--judge-only"]])
def test_measuring_again_obeys_the_filter_and_refuses_one_that_it_cannot_read(market, flags):
    stock(market, 5000, 6000)
    market.stock("5Q0615301", good=1)
    measure(market, "5Q0615301", NUMBER)
    for query, words in [
        ("seller_from=2", "no “seller_from”"),
        ("sellers_from=x", "Enter a number"),
        ("q=ZZ", "nothing"),
    ]:
        with pytest.raises(OperatorError, match=words):
            call_command("measure_again", *flags, f"--filter={query}")
    call_command("measure_again", *flags, "--filter=?sellers_from=2&sort=-lowest&page=2")
    assert (Batch.objects.count(), Batch.objects.last().articles.get().number) == (2, NUMBER)


_ADS = st.fixed_dictionaries(
    {
        "price": st.sampled_from([None, 1, 900, 1700, 1800, 4000, 5000, 5000, 6000, 14_000, 200_000]),
        "seller": st.sampled_from([None, "А", "Б", "В", "Г", "Д"]),
        "description": st.sampled_from([Ad.description] * 3 + [PLAIN, PLAIN, "Аналог."]),
        "maker": st.sampled_from(["", "", "VAG", "Stellox"]),
        "condition": st.sampled_from(["Новое"] * 3 + ["Б/у"]),
        "removed": st.sampled_from([False] * 5 + [True]),
    }
)


OF_TIME = ("change", "lowest_change", "moves", "compared_with", "demand_from", "movement_from")


def outcome(batch):
    names = ("id", "piece_price", "passed", "confirmed", "reason", "evidence", "doubt", "removed")
    article = exported(batch)
    return article["figures"] | dict.fromkeys(OF_TIME), [[each[name] for name in names] for each in article["listings"]]


def measure_in_order(market, order, **options):
    batch, hand = add_numbers(NUMBER, **options), Hand(market)
    while has_open_work():
        validate_all()
        for task in ObjectTask.objects.filter(outcome=""):
            ObjectTask.objects.filter(pk=task.pk).update(priority=order.randrange(100))
        hand.read_all()
    hand.leave()
    return batch


@pytest.mark.slow
@settings(max_examples=6, phases=[Phase.generate], suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(_ADS, min_size=3, max_size=9), st.booleans(), st.integers())
def test_the_same_facts_give_the_same_answer_by_every_path_and_in_any_order(db, described, until_sure, seed):
    market, order, outcomes = Market(), random.Random(seed), []
    market.add(NUMBER, *(Ad(id, TITLE, **each) for id, each in enumerate(described, start=1)))
    for _ in range(2):
        with transaction.atomic():
            read_all(market)
            first = measure_in_order(market, order, cards_until_sure=until_sure)
            outcomes += [outcome(first), outcome(again(judge_again, market, first))]
            # From cached cards.
            outcomes.append(outcome(measure(market, NUMBER, cards_until_sure=until_sure)))
            for passed in (order.choice([True, False]), None):
                rule(first, market.ads[1], passed)
            outcomes.append(outcome(first.part_list))
            if not until_sure and (cards_only := again(read_cards_again, market, first)):
                names = ("lowest", "median", "highest", "confidence", "lowest_unconfirmed")
                assert figures(cards_only, *names) == figures(first, *names)
            transaction.set_rollback(True)
    assert all(each == outcomes[0] for each in outcomes)
