from datetime import timedelta

import pytest
from django.db.models import F

from avito_parser.articles.models import Article, Batch, State
from avito_parser.batches.digest import digest
from avito_parser.batches.models import Notice
from avito_parser.batches.notices import take_news
from avito_parser.batches.remeasuring import measure_again
from avito_parser.parsing.models import Search, Sighting, Snapshot
from avito_parser.sandbox.market import Ad
from tests.support.rows import finish, measure

PUMP, DISC = "06H121026", "5Q0615301"
LIST = ("Артикул;Название;Розница;Остаток", f"{PUMP};Помпа;2900;1", f"{DISC};Диск тормозной;4000;30")
MOVES = [f"{DISC}: 4\u00a0400 ₽ (−12%)", f"{PUMP}: 2\u00a0400 ₽ (−20%), under your price"]


def let_pass(**span):
    times = [(Batch, "created_at"), (Article, "state_changed_at"), (Search, "ended_at"), (Notice, "noted_at")]
    for model, name in [*times, (Sighting, "seen_at"), (Snapshot, "seen_at")]:
        model.objects.update(**{name: F(name) - timedelta(**span)})


@pytest.fixture
def stock(market):
    """A measured list, both of whose lowest prices have fallen since."""
    for place, (number, name, price) in enumerate([(PUMP, "Помпа", 3000), (DISC, "Диск тормозной", 5000)]):
        ads = [Ad(7 * 10**9 + 10 * place + at, f"{name} {number}", price + 100 * at, f"S{at}") for at in range(3)]
        market.add(number, *ads)
    part_list = measure(market, *LIST, into="Stock").part_list
    let_pass(days=1)
    take_news()
    market.ads[7 * 10**9].price = 2400
    market.ads[7 * 10**9 + 10].price = 4400
    return part_list


def turn(part_list):
    batch = measure_again(part_list)
    Batch.objects.filter(pk=batch.pk).update(kind=Batch.Kind.WATCH)
    return batch


def test_a_batchs_digest_puts_the_most_money_first(market, stock):
    batch = measure_again(stock)
    finish(market)
    assert digest(batch)[1:-1] == MOVES


def test_a_watch_tells_each_move_once_in_one_digest_a_day(market, stock):
    turn(stock)
    finish(market)
    assert take_news() == []
    let_pass(hours=23)
    turn(stock)
    finish(market)
    assert take_news() == []
    let_pass(hours=1)
    assert [message.splitlines() for message in take_news()] == [
        [
            "The watch of “Stock”. Parts measured since the last digest: 2.",
            "You were undercut in: 1. The lowest price moved by 10% or more in: 2.",
            *MOVES,
            f"http://127.0.0.1:8000/lists/{stock.pk}/changes/",
        ]
    ]
    assert take_news() == []
    notices = Notice.objects.count()
    turn(stock)
    finish(market)
    let_pass(days=3)
    assert (take_news(), Notice.objects.count()) == ([], notices)


def test_a_day_of_failures_is_told(stock):
    turn(stock).articles.move_to(State.FAILED)
    take_news()
    let_pass(days=1)
    [message] = take_news()
    assert message.splitlines()[1:-1] == ["Parts that could not be measured: 2"]
