"""Setting, pausing and ending a list's watch, and what it has spent today."""

from datetime import datetime

from django.db import transaction
from django.db.models import Case, F, IntegerField, Q, QuerySet, Sum, When
from django.utils import timezone
from django.utils.translation import gettext as _

from avito_parser.articles.models import MOST_PAGES_A_DAY, MOST_WATCH_DAYS, Batch, PartList, Watch
from avito_parser.batches.controls import cancel, open_batches, raise_page_limit
from avito_parser.common.errors import OperatorError
from avito_parser.fleet import database


def watch_of(part_list: PartList) -> Watch | None:
    return Watch.objects.filter(part_list=part_list).first()


def turns_of(part_list: PartList) -> QuerySet[Batch]:
    """The batches that its watch has queued."""
    return Batch.objects.filter(part_list=part_list, kind=Batch.Kind.WATCH)


@transaction.atomic
def set_watch(part_list: PartList, every_days: int, pages_a_day: int | None = None, query: str = "") -> Watch:
    """Start the watch or change it, and end its pause. A watch with fixed parts keeps them while its query stays."""
    if not 1 <= every_days <= MOST_WATCH_DAYS:
        raise OperatorError(_("The interval must be from 1 to %d days.") % MOST_WATCH_DAYS)
    if pages_a_day is not None and not 1 <= pages_a_day <= MOST_PAGES_A_DAY:
        raise OperatorError(_("The most pages a day must be from 1 to %d.") % MOST_PAGES_A_DAY)
    database.lock(database.FLEET_LOCK)
    watch = watch_of(part_list) or Watch(part_list=part_list)
    if query != watch.query:
        watch.parts = None
    if every_days != watch.every_days:
        watch.starts_at = None
    if pages_a_day != watch.pages_a_day:
        watch.spent_until = None
        # The planner shares the new most out among them.
        for turn in open_batches().filter(pk__in=turns_of(part_list)):
            raise_page_limit(turn, turn.pages)
    watch.every_days = every_days
    watch.pages_a_day = pages_a_day
    watch.query = query
    watch.is_paused = False
    watch.idle_until = None
    watch.save()
    return watch


def end_watch(part_list: PartList) -> bool:
    """Its open turns are cancelled. False if there was no watch."""
    with transaction.atomic():
        database.lock(database.FLEET_LOCK)
        deleted, _kinds = Watch.objects.filter(part_list=part_list).delete()
        cancel(turns_of(part_list))
    return deleted > 0


def pause_watch(part_list: PartList, paused: bool = True) -> bool:
    """A pause cancels its open turns, whose parts stay due. False if there is no watch."""
    with transaction.atomic():
        database.lock(database.FLEET_LOCK)
        found = Watch.objects.filter(part_list=part_list).update(is_paused=paused, idle_until=None)
        if paused:
            cancel(turns_of(part_list))
    return found > 0


def start_of_day(now: datetime) -> datetime:
    return timezone.localtime(now).replace(hour=0, minute=0, second=0, microsecond=0)


def pages_today(part_list: PartList) -> int:
    """What its watch has loaded since midnight."""
    midnight = start_of_day(database.now())
    carried = Q(carried_at__gte=midnight)
    todays = turns_of(part_list).filter(carried | Q(created_at__gte=midnight))
    pages = Case(When(carried, F("pages") - F("carried_pages")), default=F("pages"), output_field=IntegerField())
    return todays.aggregate(spent=Sum(pages, default=0))["spent"]
