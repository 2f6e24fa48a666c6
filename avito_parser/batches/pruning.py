"""After KEEP_DETAILS a finished batch keeps its figures and loses its listings."""

from collections.abc import Iterator, Sequence
from time import monotonic
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.translation import gettext as _

from avito_parser.articles.models import Article, Batch
from avito_parser.batches.submitting import open_batches
from avito_parser.fleet import database
from avito_parser.parsing.cards import FOLD_TASKS, LEAST_GAP_FOR_DEMAND
from avito_parser.parsing.models import Finding, KeptIds

# Each subquery repeats the condition on listings, so that no plan reads a whole table.
_OURS = "listing_id = ANY(%(listings)s::bigint[])"
_NAMED = "= ANY(%(findings)s::bigint[])"
# Workers cannot save a page during a step.
_STEP_SECONDS = 0.2
_FEWEST_FINDINGS, _MOST_FINDINGS = 100, 20_000
_UNREAD = Q(article=None, card=None, removed=False, awaits_card=False)


def prune_due() -> Iterator[None]:
    """Prune all that is due, a step at each turn. It may be dropped after any, and the next call carries on.

    Raises `database.LockBusy` rather than keep the workers queueing behind it for a long transaction.
    """
    for batch_id in list(_due().values_list("id", flat=True)):
        with transaction.atomic():
            database.lock(database.FLEET_LOCK, within=_STEP_SECONDS)
            _due(pk=batch_id).update(pruned_at=Now())
    begun = Batch.objects.filter(Exists(Finding.objects.filter(batch=OuterRef("pk"))), pruned_at__isnull=False)
    for batch in begun.order_by("id"):
        yield from drop_listings(batch, _STEP_SECONDS, patient=False)


def drop_listings(batch: Batch, step_seconds: float, patient: bool) -> Iterator[None]:
    """Of a batch that is marked as pruned. A listing with a long history costs more, so the steps are sized by time."""
    count = _FEWEST_FINDINGS
    while True:
        with transaction.atomic():
            database.lock(database.FLEET_LOCK, within=None if patient else step_seconds)
            started = monotonic()
            if not _drop_first(batch, count):
                return
        fitting = int(count * min(2, step_seconds / (monotonic() - started)))
        count = max(_FEWEST_FINDINGS, min(fitting, _MOST_FINDINGS))
        yield


def is_pruned(batch: Batch) -> bool:
    """If not, it keeps its listings until this transaction ends."""
    database.lock(database.FLEET_LOCK, shared=True)
    return Batch.objects.filter(pk=batch.pk).exclude(pruned_at=None).exists()


def listing_ids(batch: Batch, only_unread: bool = False) -> list[int]:
    """What a batch of listing ids was asked for, pruned or not. Call inside a transaction."""
    if batch.articles.exists():
        return []
    # Alone, because whoever queues these ids needs it so, and two who shared it first would deadlock.
    database.lock(database.FLEET_LOCK)
    return stored_listing_ids(batch, only_unread)


def stored_listing_ids(batch: Batch, only_unread: bool = False) -> list[int]:
    """The same with no lock, for a reader in a snapshot."""
    kept = batch.kept_ids.order_by("id").values_list("unread" if only_unread else "ids", flat=True)
    items = batch.findings.filter(_UNREAD if only_unread else Q(), article=None)
    stored = items.order_by("id").values_list("listing", flat=True)
    return [*(listing_id for ids in kept for listing_id in ids), *stored]


def pruning_notice(batch: Batch) -> str:
    """Empty for a batch that has its listings."""
    if not batch.pruned_at:
        return ""
    day = f"{timezone.localtime(batch.pruned_at):%d.%m.%Y}"
    return _("This batch's listings were pruned on %s to save space. Its figures are as they were.") % day


def _due(**which: int) -> QuerySet[Batch]:
    if settings.KEEP_DETAILS is None:
        return Batch.objects.none()
    since = Now() - settings.KEEP_DETAILS
    articles = Article.objects.filter(Q(state_changed_at__gt=since) | Q(awaits_validator=True), batch=OuterRef("pk"))
    cards = Finding.objects.filter(batch=OuterRef("pk"), article=None, card__seen_at__gt=since)
    old = Batch.objects.filter(pruned_at=None, created_at__lte=since, **which).exclude(cancelled_at__gt=since)
    return old.filter(~Exists(open_batches().filter(pk=OuterRef("pk"))), ~Exists(articles), ~Exists(cards))


def _drop_first(batch: Batch, count: int) -> bool:
    """False if no finding is left."""
    # Asked for only a few rows of a large batch, PostgreSQL would look for them from the table's start.
    database.execute("SET LOCAL enable_seqscan = off")
    items = batch.findings.filter(article=None).order_by("id")
    with database.in_index_order():
        ids = list(items.values_list("id", flat=True)[:count])
    if ids:
        listings = items.filter(pk__lte=ids[-1]).values_list("listing", flat=True)
        KeptIds.objects.create(batch=batch, ids=list(listings), unread=list(listings.filter(_UNREAD)))
    else:
        ids = list(batch.findings.values_list("id", flat=True)[:count])
    free_findings(ids)
    return bool(ids)


def _unused(pointer: str, table: str = "parsing_finding") -> str:
    return f"NOT EXISTS (SELECT FROM {table} WHERE {_OURS} AND listing_id = old.listing_id AND {pointer} = old.id)"


_FINDINGS = f"""
    UPDATE validation_summary SET cheapest_id = NULL, cheapest_unconfirmed_id = NULL, too_cheap_id = NULL
        WHERE article_id IN (SELECT article_id FROM parsing_finding WHERE id {_NAMED});
    DELETE FROM validation_validationresult WHERE finding_id {_NAMED};
    DELETE FROM parsing_finding WHERE id {_NAMED} RETURNING listing_id
"""
# Demand is counted from the latest reading that is old enough, so the counts before that one are of no use.
_CARDS = f"""
    WITH gone AS (
        DELETE FROM parsing_snapshot old WHERE {_OURS} AND {_unused("card_id")}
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
_RESULTS = """(
    SELECT listing_id, result.grounds_id
    FROM parsing_finding finding JOIN validation_validationresult result ON result.finding_id = finding.id
) results"""
_TEXTS = f"""
    DELETE FROM parsing_searchtext old WHERE {_OURS} AND {_unused("text_id")};
    DELETE FROM parsing_cardtext old WHERE {_OURS} AND {_unused("text_id", "parsing_snapshot")};
    DELETE FROM parsing_grounds old WHERE {_OURS} AND {_unused("grounds_id")} AND {_unused("grounds_id", _RESULTS)}
"""
_LEFT_ALONE = f"""
    SELECT unnest(%(listings)s::bigint[])
    EXCEPT SELECT listing_id FROM parsing_finding WHERE {_OURS}
    EXCEPT SELECT listing_id FROM parsing_objecttask WHERE {_OURS} AND outcome = ''
"""
_LISTINGS = f"{FOLD_TASKS.format(_OURS)}; DELETE FROM parsing_listing WHERE id = ANY(%(listings)s::bigint[])"


def free_findings(ids: Sequence[int]) -> None:
    listings = _run(_FINDINGS, findings=list(ids))
    _run(f"{_CARDS}; {_TEXTS}", listings=listings, gap=LEAST_GAP_FOR_DEMAND)
    _run(_LISTINGS, listings=_run(_LEFT_ALONE, listings=listings))


def _run(statements: str, **params: Any) -> list[int]:
    """The ids that the last statement gives."""
    with connection.cursor() as cursor:
        for statement in statements.split(";"):
            cursor.execute(statement, params)
        return sorted({row[0] for row in cursor.fetchall()}) if cursor.description else []
