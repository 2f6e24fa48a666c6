import json

import pytest
from avito_parser.validation.stages import overrule
from django.core.management import call_command
from django.urls import reverse

from avito_parser.common.errors import OperatorError
from avito_parser.parsing.models import Finding, Snapshot
from avito_parser.validation.models import Seller, SellerPolicy, StopWord
from tests.support.rows import measure

NUMBER = "1K0615301"


def verdicts(batch):
    return [(each.passed, each.rejected_by) for each in batch.findings.order_by("id")]


def test_a_card_can_take_a_listing_out_also_when_it_was_read_before(market):
    worn, long_winded, _good = market.stock(NUMBER, good=3)
    worn.condition, long_winded.description = "Б/у", "Отправим сегодня. " * 20 + "Деталь восстановленная."
    for _ in range(2):
        batch = measure(market, NUMBER)
        assert verdicts(batch) == [(False, "card"), (False, "card"), (True, "")]
        assert batch.articles.get().state == "COMPLETED"
    assert Snapshot.objects.count() == 3
    assert "Б/у" in Finding.objects.filter(listing=worn.id).last().reason


def test_a_price_for_several_is_compared_per_piece_and_the_number_is_noted(market):
    four, one = market.stock(NUMBER, good=2)
    four.price, four.price_unit, four.title, one.price = 20_000, "за 4 шт.", "Фильтр масляный", 5000
    batch = measure(market, NUMBER)
    assert list(batch.findings.order_by("id").values_list("passed", "piece_price", "shows_number")) == [
        (True, 5000, False),
        (True, 5000, True),
    ]


def test_edited_lists_apply_to_the_next_article(market):
    ads = market.stock(NUMBER, good=4)
    for ad, seller in zip(ads, ["Ёлка", "Разбор 52", "Иван", "Разбор 52"], strict=True):
        ad.seller = seller
    ads[3].description = "С витринной полки."
    Seller.objects.bulk_create([Seller(name="елка"), Seller(name="разбор 52", trusted=True)])
    SellerPolicy.objects.update(least_reviews=500)
    StopWord.objects.create(text="витринный")
    rules = measure(market, NUMBER).findings.filter(results__stage="mechanical").order_by("id")
    assert list(rules.values_list("results__details__rule", flat=True)) == [
        "blocked_seller",
        None,
        "few_reviews",
        "used",
    ]


def test_an_overruling_outlives_its_batch_until_it_is_taken_back(market, admin_client):
    market.stock(NUMBER, good=1, used=1)
    first = measure(market, NUMBER)
    for action, finding in zip(["pass_listings", "reject_listings"], first.findings.order_by("passed"), strict=True):
        admin_client.post(
            reverse("admin:parsing_finding_changelist"), {"action": action, "_selected_action": finding.pk}
        )
    second = measure(market, "1K0 615 301")
    assert verdicts(second) == verdicts(first)
    assert sorted(verdicts(second)) == [(False, "operator"), (True, "")]
    used = second.findings.get(passed=True)
    assert "б/у" in used.title
    overrule(used, None, "admin")
    assert (used.passed, used.rejected_by) == (False, "mechanical")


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
