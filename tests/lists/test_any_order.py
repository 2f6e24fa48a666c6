"""Whatever is done in whatever order, the current answers are those derived afresh, and records stay as they were."""

import random
from dataclasses import replace
from datetime import timedelta

import pytest
from django.db.models import F

from avito_parser.articles.models import OPEN_STATES, Article, Batch, ListRow, Part, PartList
from avito_parser.batches.controls import cancel, open_batches
from avito_parser.batches.deleting import delete_batch
from avito_parser.batches.pruning import prune_due
from avito_parser.batches.remeasuring import judge_again, measure_again, read_cards_again
from avito_parser.fleet import ai
from avito_parser.fleet.pauses import resume
from avito_parser.parsing.models import CatalogTask
from avito_parser.parsing.visits import Visit
from avito_parser.sandbox import markup
from avito_parser.sandbox.market import Ad
from avito_parser.validation.current import count_stale, current_answer, current_answers
from avito_parser.validation.decisions import decide_on_listing, decide_on_seller
from avito_parser.validation.models import Answer, StopWord
from tests.support.rows import Hand, add_numbers, add_proxies, exported, validate_all, visit_of

SPELLINGS = {"1K0615301": "1к0 615 301", "5Q0615301": "5q0-615-301"}
SELLERS = ["Альфа", "Бета", "Гамма", "Дельта"]


class Dealer:
    """Each public method is one thing that may happen."""

    def __init__(self, market, settings, seed):
        self._market, self._settings, self._pick = market, settings, random.Random(seed)
        for number in SPELLINGS:
            market.add(number, *(self._new_ad(number, place) for place in range(4)))
        # One listing is found by both numbers.
        shared = market.search("1K0615301")[0]
        shared.title += " 5Q0615301"
        market.add("5Q0615301", shared)
        add_proxies()

    def _new_ad(self, number, place=0):
        price = self._pick.randrange(900, 1500, 50)
        ad = Ad(len(self._market.ads) + 1, f"Фильтр масляный {number}", price, self._pick.choice(SELLERS))
        ad.description += " С витрины." if place == 1 else ""
        self._market.ads[ad.id] = ad
        return ad

    def _one_of(self, rows):
        rows = list(rows.order_by("id"))
        return self._pick.choice(rows) if rows else None

    def upload(self):
        numbers = self._pick.sample(sorted(SPELLINGS), self._pick.choice([1, 2, 2]))
        lines = [self._pick.choice([number, SPELLINGS[number]]) for number in numbers]
        if brand := self._pick.choice(["", "VAG", "Volkswagen"]):
            lines = ["Артикул;Бренд", *(f"{line};{brand}" for line in lines)]
        name = self._pick.choice(["Stock", "Shortlist"])
        least_price = self._pick.choice([None, 1000]) if name == "Shortlist" else None
        add_numbers(*lines, into=name, least_price=least_price, skip_processed=self._pick.random() < 0.2)

    def measure_again(self):
        measure_again(self._one_of(PartList.objects))

    def move_the_market(self):
        number = self._pick.choice(sorted(SPELLINGS))
        repriced, changed, gone = self._pick.sample(self._market.search(number), 3)
        repriced.price += self._pick.choice([-100, 100])
        changed.removed, changed.condition = self._pick.choice([(True, "Новое"), (False, "Новое"), (False, "Б/у")])
        self._market.search(number).remove(gone)
        self._market.add(number, self._new_ad(number))

    def read_pages(self):
        """Some pages of what is queued, so that other things happen to batches in mid-run."""
        hand = Hand(self._market)
        for _ in range(self._pick.choice([2, 20, 20])):
            resume()
            if hand.take():
                hand.meet(self._page_for(hand))
                validate_all()
        hand.leave()

    def _page_for(self, hand):
        fault = self._pick.choice(["failed", "empty", "short", *[None] * 7])
        if fault == "failed":
            return visit_of(markup.document("?"))
        if not (fault and isinstance(hand.job.task, CatalogTask)):
            return hand.true_page()
        if fault == "empty":
            return visit_of(markup.document(markup.search_body([], 1)))
        visit = hand.true_page()
        return Visit(replace(visit.page, total=40), 200)

    def cancel(self):
        if batch := self._one_of(open_batches()):
            cancel(Batch.objects.filter(pk=batch.pk))

    def read_cards_only(self):
        if batch := self._one_of(Batch.objects):
            if self._pick.random() < 0.5:
                read_cards_again(batch, batch.articles.all())
            else:
                read_cards_again(batch.part_list, batch.part_list.rows.all())

    def judge_again(self):
        if batch := self._one_of(Batch.objects):
            judge_again(batch, batch.articles.all())

    def decide_on_listing(self):
        part = self._one_of(Part.objects)
        listing = self._pick.choice(self._market.search(part.number))
        decide_on_listing(part, listing.id, self._pick.choice([True, False, None]), "dealer")

    def decide_on_seller(self):
        decide_on_seller(self._pick.choice(SELLERS), self._pick.choice(["mine", "block", "trust", None]), "dealer")

    def edit_a_rule(self):
        word, is_new = StopWord.objects.get_or_create(text="витрина")
        if not is_new:
            word.delete()

    def delete_a_batch(self):
        if batch := self._one_of(Batch.objects):
            delete_batch(batch)

    def prune_a_batch(self):
        if batch := self._one_of(Batch.objects.exclude(pk__in=open_batches())):
            age = self._settings.KEEP_DETAILS
            batch.articles.update(state_changed_at=F("state_changed_at") - age)
            aged = {name: F(name) - age for name in ("created_at", "cancelled_at")}
            Batch.objects.filter(pk=batch.pk).update(**aged)
            list(prune_due())


ACTS = [name for name in vars(Dealer) if not name.startswith("_")] + ["upload", "measure_again"] + ["read_pages"] * 6


def values(answer):
    if not answer:
        return None
    fields = (field for field in Answer._meta.fields if field.name != "id")
    return {field.name: getattr(answer, field.attname) for field in fields}


def check_current_answers():
    """A part that is being measured takes in its new cards when its article ends."""
    assert count_stale() == 0
    measuring = Article.objects.filter(state__in=OPEN_STATES, search__ended_at__isnull=False)
    rows = ListRow.objects.exclude(part__in=measuring.values("part")).select_related("part", "part_list")
    for row in rows:
        least_price = row.part_list.least_price or 0
        stored = current_answers().filter(part=row.part, least_price=least_price)
        afresh = current_answer(row.part, "", least_price, ai.terms().provider, stored.first())
        assert values(stored.first()) == values(afresh)
    return len(rows)


def check_records(records):
    """Pruning takes a report's listings and leaves its figures."""
    for batch in Batch.objects.exclude(pk__in=open_batches()):
        articles = exported(batch)["articles"]
        recorded = records.setdefault(batch.pk, articles)
        if batch.pruned_at:
            assert [each["figures"] for each in articles] == [each["figures"] for each in recorded]
        else:
            assert articles == recorded


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
def test_current_answers_follow_and_records_stay_in_any_order_of_events(market, settings, seed):
    settings.KEEP_DETAILS = timedelta(days=30)
    settings.CARD_MAX_AGE = timedelta(hours=seed % 2)
    dealer, order, records, checked = Dealer(market, settings, seed), random.Random(seed), {}, 0
    # Every act comes up before any comes up again.
    acts = ["upload", *(act for _ in range(2) for act in order.sample(ACTS, len(ACTS)))]
    for step, act in enumerate(acts):
        getattr(dealer, act)()
        validate_all()
        checked += check_current_answers()
        # Exports are the slow part.
        if step % 4 == 0 or act in ("delete_a_batch", "prune_a_batch"):
            check_records(records)
    check_records(records)
    assert Part.objects.count() <= len(SPELLINGS)
    assert checked > len(acts) / 2
    assert len(records) > 3
