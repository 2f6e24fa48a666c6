"""Running the sources that are due.

A job takes whichever source is most urgent when it starts, and a source stays due until its run ends. So a spare job
does nothing, and a killed run is taken up by the next job. One runs at a time across all machines, which leaves a
worker free for part-number searches.
"""

import logging

from django.db.models import F, QuerySet
from django.db.models.functions import Now
from django_q.tasks import async_task

from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem, without_paths
from avito_parser.fleet import database
from avito_parser.jobs import path_of
from avito_parser.shops.models import ParsingSource, SourceType
from avito_parser.shops.quotes import follow_products
from avito_parser.shops.sources.categories import queue_mapping
from avito_parser.shops.sources.crawl import Crawl
from avito_parser.shops.sources.ingest import ingest

logger = logging.getLogger(__name__)

_MOST_UNFINISHED = 3


def due_sources() -> QuerySet[ParsingSource]:
    due = ParsingSource.objects.filter(active=True, next_sync_at__lte=Now()).exclude(type=SourceType.EXTERNAL)
    return due.order_by("-priority", "next_sync_at", "pk")


def queue_due_sources() -> None:
    queue_mapping()
    if due_sources().exists():
        async_task(path_of(run_next_source), save=False)


def run_next_source() -> None:
    with database.alone("sources") as is_ours:
        if not (is_ours and (source := due_sources().first())):
            return
        row = ParsingSource.objects.filter(pk=source.pk)
        row.update(unfinished_runs=F("unfinished_runs") + 1)
        if problem := _run(source):
            logger.warning("The source %s failed: %s", source, without_paths(problem.english))
        row.update(last_run_at=Now(), last_error=problem, unfinished_runs=0)
        # Not if the operator has set another time meanwhile.
        row.filter(next_sync_at=source.next_sync_at).update(next_sync_at=Now() + source.interval)
    queue_due_sources()


def _run(source: ParsingSource) -> Problem:
    """What went wrong, if anything."""
    if source.unfinished_runs >= _MOST_UNFINISHED:
        return Problem(Code.RUNS_CUT_SHORT)
    crawl, started_at = Crawl(source), database.now()
    try:
        ingest(source, crawl)
    except Exception as error:
        # Left due, it would hold up every source of a lower priority.
        logger.exception("The source %s broke its run", source)
        return Problem(Code.RUN_FAILED, type(error).__name__)
    if crawl.unread_url:
        return Problem(Code.RUN_OUT_OF_PAGES, crawl.unread_url)
    if not crawl.problem:
        gone = source.products.filter(seen_at__lt=started_at)
        gone.update(available=False)
        follow_products(gone)
    return crawl.problem
