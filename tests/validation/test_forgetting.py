"""What a deleted search leaves in the history of a part that has decisions."""

import pytest
from django.db import connection

from avito_parser.batches.deleting import clear_data, delete_batch
from tests.support.searching import offer, search
from tests.validation.test_relisting import cheap, decide, listing, lowest

pytestmark = pytest.mark.django_db


def test_other_sellers_prices_go_with_the_batch_though_their_title_is_the_same():
    batch = search(cheap(1), cheap(2, 1600), offer(5, 9000))
    decide(1, False)
    delete_batch(batch)

    search(cheap(3), cheap(2, 1600), offer(5, 2100))
    assert listing(5)["price_history"] == []
    assert (listing(3)["earlier_ids"], lowest()) == ([1], 1600)


def test_a_rejection_outlasts_clearing_though_a_repost_has_changed_its_title():
    new_title = "Масляный фильтр 1K0615301"
    search(cheap(1))
    decide(1, False)
    search(cheap(2))
    search(cheap(2, title=new_title))
    # A table with checks to come cannot be truncated, and the test is one transaction.
    connection.check_constraints()
    clear_data(batches=True, proxies=False)

    search(cheap(3, title=new_title), offer(5, 2100))
    assert lowest() == 2100
