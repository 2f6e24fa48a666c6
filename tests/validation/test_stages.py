import json

import pytest
from django.core.management import call_command
from django.urls import reverse

from avito_parser.articles.models import Part
from avito_parser.batches.deleting import delete_batch
from avito_parser.common.errors import OperatorError
from avito_parser.parsing.models import Snapshot
from avito_parser.validation.decisions import decide_on_listing, decide_on_seller
from avito_parser.validation.models import SellerPolicy, StopWord
from tests.support.rows import measure, verdicts_of

NUMBER = "1K0615301"


def verdicts(batch):
    return [(each.passed, each.rejected_by) for each in verdicts_of(batch)]


def test_a_card_can_take_a_listing_out_also_when_it_was_read_before(market):
    worn, long_winded, _good = market.stock(NUMBER, good=3)
    worn.condition, long_winded.description = "Б/у", "Отправим сегодня. " * 20 + "Деталь восстановленная."
    for _ in range(2):
        batch = measure(market, NUMBER)
        assert verdicts(batch) == [(False, "card"), (False, "card"), (True, "")]
        assert batch.articles.get().state == "COMPLETED"
    assert Snapshot.objects.count() == 3
    assert "Б/у" in verdicts_of(batch)[0].reason


def test_a_price_for_several_is_compared_per_piece_and_the_number_is_noted(market):
    four, one = market.stock(NUMBER, good=2)
    four.price, four.price_unit, four.title, one.price = 20_000, "за 4 шт.", "Фильтр масляный", 5000
    batch = measure(market, NUMBER)
    assert [(each.passed, each.piece_price, each.shows_number) for each in verdicts_of(batch)] == [
        (True, 5000, False),
        (True, 5000, True),
    ]


def test_edited_lists_apply_to_the_next_article(market):
    ads = market.stock(NUMBER, good=4)
    for ad, seller in zip(ads, ["Ёлка", "Разбор 52", "Иван", "Разбор 52"], strict=True):
        ad.seller = seller
    ads[3].description = "С витринной полки."
    decide_on_seller("елка", "block", "admin")
    decide_on_seller("разбор 52", "trust", "admin")
    SellerPolicy.objects.update(least_reviews=500)
    StopWord.objects.create(text="витринный")
    rules = [each.details.get("rule") for each in verdicts_of(measure(market, NUMBER))]
    assert rules == ["blocked_seller", None, "few_reviews", "used"]


def test_a_decision_outlives_its_batch_until_it_is_taken_back(market):
    ads = market.stock(NUMBER, good=1, used=1)
    first = measure(market, NUMBER)
    by_the_rules = verdicts(first)
    for ad in ads:
        decide_on_listing(Part.objects.get(), ad.id, bool(ad.rejected_by), "admin")
    delete_batch(first)
    decided = [(True, "") if ad.rejected_by else (False, "operator") for ad in ads]
    assert verdicts(measure(market, "1K0 615 301")) == decided
    for ad in ads:
        decide_on_listing(Part.objects.get(), ad.id, None, "admin")
    assert verdicts(measure(market, NUMBER)) == by_the_rules


def test_the_trial_box_shows_all_that_fires(admin_client):
    text = admin_client.post(reverse("try_rules"), {"number": "45510-02050", "title": "Рейка Krauf <b>б/у</b>"}).text
    assert "“б/у”" in text
    assert "another brand in the title: “Krauf”" in text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1251"])
def test_check_listings_prints_a_line_for_each_and_names_a_bad_one(db, tmp_path, capsys, encoding):
    path, line = tmp_path / "in.jsonl", '{"id": %d, "article": "45510-02050", "title": "%s", "seller": null}\r\n'
    path.write_bytes((line % (1, "Рейка б/у") + "\r\n" + line % (2, "Рейка новая")).encode(encoding))
    call_command("check_listings", path)
    printed = [json.loads(each) for each in capsys.readouterr().out.splitlines()]
    assert [(each["id"], each["passed"]) for each in printed] == [(1, False), (2, True)]
    path.write_text(line % (1, "a") + "{oops")
    with pytest.raises(OperatorError, match="Line 2 is not JSON"):
        call_command("check_listings", path)
