import pytest

from avito_parser.articles.models import Batch
from avito_parser.batches.controls import at_their_limit, cancel, raise_page_limit, waiting_at_their_limit
from avito_parser.parsing.page_limits import wanted_tasks
from avito_parser.parsing.queue import QUEUES
from tests.parsing.test_queue import race
from tests.support.rows import Hand, add_items, add_numbers, add_proxies, finish, read_all, validate_all, visit_of


def limited(batch, pages):
    raise_page_limit(batch, pages)
    return batch


def pages_of(*batches):
    return [Batch.objects.get(pk=batch.pk).pages for batch in batches]


def are_pages_wanted():
    return any(wanted_tasks(queue).exists() for queue in QUEUES)


def test_a_batch_stops_at_its_limit_and_goes_on_when_it_is_raised(market):
    market.stock("PART100", good=3)
    market.stock("PART200", good=3)
    batch = limited(add_numbers("PART100", "PART200"), 1)
    read_all(market)
    assert (list(at_their_limit()), list(waiting_at_their_limit())) == ([batch], [])
    validate_all()
    assert not are_pages_wanted()
    finish_what_can_be(market)
    assert (pages_of(batch), list(waiting_at_their_limit())) == ([1], [batch])
    raise_page_limit(batch, 4)
    assert are_pages_wanted()
    finish_what_can_be(market)
    assert pages_of(batch) == [4]
    raise_page_limit(batch, None)
    finish(market)
    assert (pages_of(batch), list(at_their_limit())) == ([8], [])
    assert set(batch.articles.values_list("state", flat=True)) == {"COMPLETED"}


def finish_what_can_be(market):
    for _ in range(2):
        read_all(market)
        validate_all()


def test_a_search_stops_in_mid_way_and_keeps_its_place(market):
    market.stock("PART100", used=120)
    batch = limited(add_numbers("PART100"), 2)
    read_all(market)
    assert batch.search_tasks.values_list("status", "checkpoint").get() == ("pending", 2)
    raise_page_limit(batch, 10)
    read_all(market)
    assert (pages_of(batch), batch.articles.get().search.found) == ([3], 120)


def test_a_card_that_another_batch_needs_goes_on_and_counts_once(market):
    first, second, third = (ad.id for ad in market.stock("PART100", good=3))
    full = limited(add_items(first, second, third), 0)
    read_all(market)
    others = [add_items(second), add_items(second)]
    read_all(market)
    assert pages_of(full, *others) == [0, 1, 0]
    assert list(full.card_requests.order_by("id").values_list("outcome", flat=True)) == ["waiting", "read", "waiting"]
    assert cancel(waiting_at_their_limit()) == 1


@pytest.mark.parametrize(("status", "pages"), [(429, 1), (407, 0), (502, 0), (0, 0)])
def test_only_what_the_site_answered_is_a_page(db, status, pages):
    batch = add_items(1)
    add_proxies()
    Hand().meet(visit_of("", status))
    assert pages_of(batch) == [pages]


def test_racing_workers_pass_the_limit_by_no_more_than_the_pages_in_flight(transactional_db, market):
    batch = limited(add_items(*(ad.id for ad in market.stock("PART100", good=30))), 10)
    add_proxies(4)
    race(*[lambda: Hand(market).read_all()] * 4)
    assert 10 <= batch.card_requests.filter(outcome="read").count() == pages_of(batch)[0] <= 13
