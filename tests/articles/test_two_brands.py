"""One number under two brands is two parts."""

from avito_parser.articles.models import State
from avito_parser.batches.remeasuring import judge_again, measure_again
from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem
from avito_parser.parsing.models import CatalogTask
from avito_parser.validation.cases import measurements
from avito_parser.validation.decisions import decide_on_listing
from tests.support.rows import Hand, add_numbers, add_proxies, exported, finish, measure

NUMBER = "5Q0615301"
LIST = ("Артикул;Бренд", f"{NUMBER};VAG", f"{NUMBER};Febi", f"{NUMBER};ФЕБИ", f"{NUMBER};")


def test_they_share_one_search_and_nothing_else(db, market):
    market.stock(NUMBER, good=3)
    batch = measure(market, *LIST, shop_days=3)
    vag, febi = batch.articles.order_by("id")
    assert (CatalogTask.objects.count(), vag.answer.found, febi.answer.found) == (1, 3, 3)
    assert list(batch.shop_job.queries.order_by("id").values_list("brand", flat=True)) == ["VAG", "Febi"]

    listing = vag.search.sightings.first().listing_id
    decide_on_listing(vag.part, listing, False, "me")
    decide_on_listing(febi.part, listing, True, "me")
    for again in (measure_again(batch), judge_again(batch, batch.articles.all())):
        finish(market)
        verdicts = [
            (article["brand"], each["passed"])
            for article in exported(again)["articles"]
            for each in article["listings"]
            if each["id"] == listing
        ]
        assert verdicts == [("VAG", False), ("Febi", True)]
    assert {each.article.brand for each in measurements(febi.part_id, "")} == {"Febi"}


def test_a_failed_search_fails_both(db):
    batch = add_numbers(*LIST)
    add_proxies()
    Hand().take().fail(Problem(Code.BROWSER_FAILED))
    assert list(batch.articles.values_list("state", "problem")) == [(State.FAILED, Problem(Code.BROWSER_FAILED))] * 2
