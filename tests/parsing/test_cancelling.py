import pytest
from django.db import connection, transaction

from avito_parser.articles.models import Batch
from avito_parser.batches.controls import cancel, open_batches, set_priority
from avito_parser.batches.repeats import repeat_batch, repeat_days, set_repeat
from avito_parser.fleet.database import execute
from avito_parser.parsing.models import ObjectTask
from tests.support.plans import rows_handled
from tests.support.rows import add_items, add_numbers

SIZE = 600


@pytest.mark.parametrize("open_run", ["first", "scheduled"])
def test_replacing_open_work_keeps_its_repeat(db, open_run):
    weekly = add_items(8_000_000_001)
    if open_run == "scheduled":
        cancel(Batch.objects.all())
        repeat_batch(weekly.pk)
    set_repeat(weekly, 7)
    new = add_numbers("B7654321", replace=True)
    assert (list(open_batches()), repeat_days(weekly)) == ([new], 7)


def test_a_shared_card_keeps_the_highest_priority_that_waits_for_it(db):
    moved = add_items(3000000001, 3000000002, 3000000003, priority=9)
    add_items(3000000001, priority=7)
    add_items(3000000001, 3000000002, priority=3)
    set_priority(moved, 1)
    assert list(ObjectTask.objects.order_by("listing").values_list("priority", flat=True)) == [7, 3, 1]


@pytest.mark.parametrize(
    "change", [lambda batch: cancel(Batch.objects.all()), lambda batch: set_priority(batch, 5)], ids=["cancel", "move"]
)
@pytest.mark.parametrize(
    "add",
    [
        lambda ids: add_numbers(*(f"A{1000000 + each}" for each in ids), shop_days=3),
        lambda ids: add_items(*(3000000000 + each for each in ids)),
    ],
    ids=["numbers", "listings"],
)
def test_a_batch_too_new_for_the_statistics_costs_its_size_and_not_the_square(transactional_db, add, change):
    add([SIZE, SIZE + 1])
    cancel(Batch.objects.all())
    execute("ANALYZE")
    batch, costs = add(range(SIZE)), []

    def measure(run, sql, params, many, context):
        if sql.startswith("UPDATE"):
            with transaction.atomic():
                run(f"EXPLAIN (ANALYZE, FORMAT JSON) {sql}", params, many, context)
                costs.append(rows_handled(context["cursor"].fetchone()[0][0]["Plan"]))
                transaction.set_rollback(True)
        return run(sql, params, many, context)

    with connection.execute_wrapper(measure):
        change(batch)
    assert SIZE <= max(costs) < 20 * SIZE
