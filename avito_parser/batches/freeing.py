"""Freeing the room that listings take, once searches or batches no longer need them. Call with the fleet's lock."""

from collections.abc import Callable, Iterator, Sequence
from time import monotonic
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet

from avito_parser.articles.models import Article, Batch
from avito_parser.fleet import database
from avito_parser.parsing.cards import FOLD_TASKS, LEAST_GAP_FOR_DEMAND
from avito_parser.parsing.models import CardRequest, Search, Sighting
from avito_parser.validation.current import current_answers, mark_stale
from avito_parser.validation.models import Answer
from avito_parser.validation.traces import keep_traces

_FEWEST_IN_A_STEP, _MOST_IN_A_STEP = 4, 2000

# Each subquery repeats the condition on listings, so that no plan reads a whole table.
_OURS = "listing_id = ANY(%(listings)s::bigint[])"
_CARDS_IN_USE = f"""
    SELECT unnest(cards) FROM articles_article
        WHERE search_id IN (SELECT search_id FROM parsing_sighting WHERE {_OURS}) AND batch_id <> %(deleted)s
    UNION ALL SELECT card_id FROM parsing_cardrequest WHERE {_OURS} AND card_id IS NOT NULL
    UNION ALL SELECT max(id) FROM parsing_snapshot
        WHERE {_OURS} AND %(keeps_latest)s AND listing_id IN (SELECT listing_id FROM parsing_sighting WHERE {_OURS})
        GROUP BY listing_id
"""
# Demand is counted from the latest reading that is old enough, so the counts before that one are of no use.
_CARDS = f"""
    WITH gone AS (
        DELETE FROM parsing_snapshot
        WHERE id IN (SELECT id FROM parsing_snapshot WHERE {_OURS} EXCEPT ({_CARDS_IN_USE}))
        RETURNING listing_id, views_total, seen_at
    )
    INSERT INTO parsing_viewcount (listing_id, views_total, seen_at) SELECT * FROM gone WHERE views_total IS NOT NULL;
    DELETE FROM parsing_viewcount old WHERE {_OURS} AND seen_at < (
        SELECT max(seen_at) FROM (
            SELECT seen_at FROM parsing_viewcount WHERE listing_id = old.listing_id
            UNION ALL SELECT seen_at FROM parsing_snapshot WHERE listing_id = old.listing_id AND views_total IS NOT NULL
        ) readings WHERE seen_at <= statement_timestamp() - %(gap)s
    )
"""
_TEXTS = ";".join(
    f"""DELETE FROM {texts} old WHERE {_OURS}
        AND NOT EXISTS (SELECT FROM {users} WHERE {_OURS} AND listing_id = old.listing_id AND text_id = old.id)"""
    for texts, users in (("parsing_searchtext", "parsing_sighting"), ("parsing_cardtext", "parsing_snapshot"))
)
_LEFT_ALONE = f"""
    SELECT unnest(%(listings)s::bigint[])
    EXCEPT SELECT listing_id FROM parsing_sighting WHERE {_OURS}
    EXCEPT SELECT listing_id FROM parsing_snapshot WHERE {_OURS}
    EXCEPT SELECT listing_id FROM parsing_cardrequest WHERE {_OURS}
    EXCEPT SELECT listing_id FROM parsing_objecttask WHERE {_OURS} AND outcome = ''
"""
_LISTINGS = f"{FOLD_TASKS.format(_OURS)}; DELETE FROM parsing_listing WHERE id = ANY(%(listings)s::bigint[])"


def in_steps(
    ids: Sequence[int], work: Callable[[Sequence[int]], None], step_seconds: float, patient: bool
) -> Iterator[None]:
    """Do the work on a few ids at each turn, with the fleet's lock. Their costs differ, so steps are sized by time.

    Unless `patient`, raises `database.LockBusy` rather than keep the workers queueing behind it.
    """
    done, count = 0, _FEWEST_IN_A_STEP
    while done < len(ids):
        with transaction.atomic():
            database.lock(database.FLEET_LOCK, within=None if patient else step_seconds)
            started = monotonic()
            work(ids[done : done + count])
        done += count
        fitting = int(count * min(2, step_seconds / (monotonic() - started)))
        count = max(_FEWEST_IN_A_STEP, min(fitting, _MOST_IN_A_STEP))
        yield


def listings_in(search_ids: Sequence[int]) -> list[int]:
    return list(Sighting.objects.filter(search__in=search_ids).values_list("listing", flat=True).distinct())


def prune_searches(search_ids: Sequence[int]) -> None:
    """They keep their rows and lose their sightings. The listings are then to be freed."""
    users = Article.objects.filter(search__in=search_ids)
    keep_traces(users)
    database.delete_rows(Sighting.objects.filter(search__in=search_ids))
    Search.objects.filter(pk__in=search_ids).update(is_pruned=True)
    # At once, so that nothing is started from a current answer whose listings are gone.
    drop_verdicts(current_answers().filter(part__in=users.values("part"), search__in=search_ids))
    mark_stale(users)


def drop_verdicts(answers: QuerySet[Answer]) -> None:
    """They keep their figures, and lose all that they say of single listings."""
    answers.update(verdicts=None, **{name: [] for name in Answer.OF_SINGLE_LISTINGS})


def drop_cards_of_ids(request_ids: Sequence[int]) -> None:
    """A batch of listing ids keeps what it was asked for, so that it can be measured again."""
    requests = CardRequest.objects.filter(pk__in=request_ids)
    requests.update(card=None)
    free_listings(list(requests.values_list("listing", flat=True)))


def free_listings(listing_ids: Sequence[int], deleted: Batch | None = None) -> None:
    """Delete those of their cards and texts that nothing uses, and the listings that then have nothing.

    A listing that a search still shows keeps its latest card for the current answers, unless a deleted batch read it.
    """
    listings = list(listing_ids)
    terms = {"deleted": deleted.pk if deleted else 0, "keeps_latest": not deleted, "gap": LEAST_GAP_FOR_DEMAND}
    _run(f"{_CARDS}; {_TEXTS}", listings=listings, **terms)
    _run(_LISTINGS, listings=_run(_LEFT_ALONE, listings=listings))
    if deleted:
        mark_stale(Article.objects.filter(search__sightings__listing__in=listings))


def _run(statements: str, **params: Any) -> list[int]:
    """The ids that the last statement gives."""
    with connection.cursor() as cursor:
        for statement in statements.split(";"):
            cursor.execute(statement, params)
        return sorted({row[0] for row in cursor.fetchall()}) if cursor.description else []
