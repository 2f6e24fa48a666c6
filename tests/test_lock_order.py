"""The order of locks that docs/architecture.md states, read off the statements that are sent."""

import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from avito_parser.articles.models import Batch, Part
from avito_parser.batches.controls import cancel, set_priority
from avito_parser.batches.deleting import clear_data, delete_batch
from avito_parser.batches.progress import resume_and_wake
from avito_parser.batches.repeats import repeat_batch
from avito_parser.batches.watches import set_watch
from avito_parser.parsing.models import ObjectTask
from avito_parser.validation.decisions import decide_on_listing, decide_on_seller
from tests.support.rows import Hand, add_numbers, measure, read_all, validate_all, visit_of

NUMBER = "5Q0615301"
ORDER = ["fleet", "proxies_proxy", "parsing_listing", "parsing_objecttask", "articles_article", "parsing_cardrequest"]
LOCKING = re.compile(
    r"pg_advisory_xact_lock\w*\(hashtext\('(\w+)'|^\s*(?:UPDATE|DELETE FROM) \"?(\w+)"
    r"|UPDATE OF \"(\w+)\"|FROM \"(\w+)\"(?!.*UPDATE OF).* FOR (?:NO KEY )?UPDATE",
    re.DOTALL,
)
ALONE = {
    "repeat": lambda batch: repeat_batch(batch.pk),
    "watch": lambda batch: set_watch(batch.part_list, 7),
    "priority": lambda batch: set_priority(batch, 5),
    "cancel": lambda batch: cancel(Batch.objects.all()),
    "delete": delete_batch,
    "clear": lambda batch: clear_data(batches=False, proxies=True),
    "resume": lambda batch: resume_and_wake(),
    "replace": lambda batch: add_numbers(NUMBER, replace=True),
}


def locks_taken(action):
    with CaptureQueriesContext(connection) as sent:
        action()
    found = (LOCKING.search(query["sql"]) for query in sent)
    return list(dict.fromkeys(next(filter(None, each.groups())) for each in found if each)), sent


@pytest.mark.parametrize("name", ALONE)
def test_an_operation_on_many_rows_first_takes_the_fleets_lock_alone(market, name):
    market.stock(NUMBER, good=3)
    batch = measure(market, NUMBER)

    taken, sent = locks_taken(lambda: ALONE[name](batch))

    assert taken[0] == "fleet"
    assert "_shared" not in next(query["sql"] for query in sent if "pg_advisory" in query["sql"])


def test_a_decision_holds_up_no_worker_and_takes_the_answers_before_its_part(market):
    ad, *_others = market.stock(NUMBER, good=3)
    measure(market, NUMBER)

    on_listing, sent = locks_taken(lambda: decide_on_listing(Part.objects.get(), ad.id, False, "me"))
    assert on_listing[:3] == ["fleet", "answers", "articles_part"]
    assert all("_shared" in query["sql"] for query in sent if "pg_advisory" in query["sql"])

    on_seller, sent = locks_taken(lambda: decide_on_seller(ad.seller, "block", "me"))
    assert on_seller[:2] == ["fleet", "answers"]
    assert ["_shared" in query["sql"] for query in sent if "pg_advisory" in query["sql"]] == [True, False]


@pytest.mark.parametrize("status", [200, 403, 404, 500])
def test_a_card_ends_by_the_order_of_locks_however_it_ends(market, settings, status):
    settings.TROUBLE_LIMIT = timedelta(0)
    market.stock(NUMBER, good=1)
    add_numbers(NUMBER)
    read_all(market)
    validate_all()
    ObjectTask.objects.update(proxies_lost=3, good_proxies_lost=3, own_trouble=timedelta(hours=1))
    hand = Hand(market)
    visit = hand.true_page() if status == 200 else visit_of("", status)
    hand.take().task.refresh_from_db()
    hand.proxy.cookies = []

    taken, _sent = locks_taken(lambda: hand.meet(visit))

    assert ObjectTask.objects.get().outcome
    assert [name for name in taken if name in ORDER] == ORDER
