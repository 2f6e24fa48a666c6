"""A large upload into tables that PostgreSQL takes for empty."""

import json

from django.db import transaction

from avito_parser.articles.models import Article
from avito_parser.fleet.database import execute
from tests.support.plans import rows_handled
from tests.support.rows import add_numbers

SIZE = 1000
NUMBERS = [f"A{1000000 + each}" for each in range(SIZE)]


def cost_of(rows):
    [explained] = json.loads(rows.explain(format="json", analyze=True))
    return rows_handled(explained["Plan"])


def test_an_upload_after_a_failed_one_costs_its_size_and_not_the_square(transactional_db):
    with transaction.atomic():
        add_numbers(*NUMBERS)
        transaction.set_rollback(True)
    execute("ANALYZE")

    part_list = add_numbers(*NUMBERS).part_list

    assert SIZE <= cost_of(part_list.rows.values("part__number")) < 20 * SIZE
    assert SIZE <= cost_of(Article.objects.values("search__query", "part__number")) < 20 * SIZE
