import pytest

from avito_parser.articles.entries import Entry
from avito_parser.articles.models import Batch, PartList
from avito_parser.batches.deleting import clear_data
from avito_parser.fleet.models import LeaseLost
from avito_parser.parsing.models import Listing
from avito_parser.proxies.models import Proxy
from avito_parser.shops.models import ShopJob, ShopQuery
from avito_parser.shops.search.jobs import submit
from avito_parser.validation.models import Answer, StopWord
from tests.support.rows import Hand, add_numbers, add_proxies, measure, visit_of


def test_workers_only_lose_their_leases(transactional_db, market):
    measure(market, "A1234567")
    add_numbers("B7654321")
    add_proxies(2)
    words, hand = StopWord.objects.count(), Hand(market)
    hand.meet(visit_of(status=403))
    page = hand.true_page()
    clear_data(batches=True, proxies=True)
    with pytest.raises(LeaseLost):
        hand.meet(page)
    assert not (
        Batch.objects.exists() or Listing.objects.exists() or Answer.objects.exists() or PartList.objects.exists()
    )
    assert Proxy.objects.get().blocked_at
    assert StopWord.objects.count() == words


def test_a_shop_search_goes_only_with_its_batch(transactional_db):
    parts = [Entry("A1234567", "A1234567")]
    submit(ShopJob(name="Of a batch", batch=add_numbers("A1234567")), parts)
    apart = submit(ShopJob(name="Apart"), parts)
    clear_data(batches=True, proxies=False)
    assert ShopJob.objects.get() == ShopQuery.objects.get().job == apart


def test_it_needs_a_choice_and_a_yes(attached):
    add_numbers("A1234567")
    page = attached.data_dir / "kept/page.html"
    page.parent.mkdir(parents=True)
    page.touch()
    assert "--batches" in attached.run("clear", "--yes", status=1).stderr
    assert "--yes" in attached.run("clear", "--all", status=1).stderr
    attached.run("clear", "--all", input="no\n", status=1)
    attached.run("clear", "--kept-pages", input="yes\n")
    assert Batch.objects.exists()
    assert not page.exists()
