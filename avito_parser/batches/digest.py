"""What matters of the market's moves, in a few lines: those of one batch, or of a day of a list's watch."""

from datetime import datetime
from typing import Any

from django.conf import settings
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Abs
from django.utils.translation import gettext as _

from avito_parser.articles.models import MEASURED_STATES, Article, Batch, PartList, State
from avito_parser.articles.money import STOCK_MONEY
from avito_parser.batches.outcomes import FLAWED_ON_AVITO
from avito_parser.common.figures import percent, whole
from avito_parser.common.text import one_line
from avito_parser.validation.own_prices import UNDERCUT

_NAMED = 8
_LONGEST_BRAND = 30


def digest(batch: Batch) -> list[str]:
    compared = batch.articles.filter(answer__compared_with__isnull=False)
    if batch.kind == Batch.Kind.JUDGE or not compared.exists():
        return []
    return [*_tell_moves(_notable(compared)), f"{_console_url()}/batches/{batch.pk}/changes/"]


def watch_digest(part_list: PartList, since: datetime, until: datetime) -> list[str]:
    """Of the parts that the watch finished in that time. Empty if there is nothing to tell."""
    finished = Article.objects.filter(
        batch__part_list=part_list,
        batch__kind=Batch.Kind.WATCH,
        state__in=[*MEASURED_STATES, State.FAILED],
        state_changed_at__gt=since,
        state_changed_at__lte=until,
    )
    measured = finished.filter(state__in=MEASURED_STATES)
    latest_of_each_part = _notable(measured).order_by("part", "-id").distinct("part")
    moves = _notable(Article.objects.filter(pk__in=latest_of_each_part.values("pk")))
    lines = _tell_moves(moves) if moves.exists() else []
    if failed := _count_parts(finished.filter(state=State.FAILED)):
        lines.append(_("Parts that could not be measured: %d") % failed)
    if flawed := _count_parts(measured.filter(FLAWED_ON_AVITO)):
        lines.append(_("Parts with an unread card or a search in doubt: %d") % flawed)
    if not lines:
        return []
    head = _("The watch of “%(name)s”. Parts measured since the last digest: %(measured)d.")
    facts = {"name": one_line(part_list.name), "measured": _count_parts(measured)}
    return [head % facts, *lines, f"{_console_url()}/lists/{part_list.pk}/changes/"]


def _count_parts(articles: QuerySet[Article]) -> int:
    return articles.values("part").distinct().count()


def _moved() -> Q:
    return Q(size__gt=0, size__gte=settings.NOTIFY_CHANGE - 1e-9)


def _notable(articles: QuerySet[Article]) -> QuerySet[Any]:
    """Those in which the dealer was undercut, or whose lowest price moved enough."""
    sized = articles.annotate(size=Abs("answer__lowest_change"), undercut=UNDERCUT)
    return sized.filter(_moved() | Q(undercut=True))


def _tell_moves(notable: QuerySet[Any]) -> list[str]:
    """The counts, and a line for each of the parts with the most money."""
    head = _("You were undercut in: %(undercut)d. The lowest price moved by %(share)d%% or more in: %(moved)d.")
    counts = {
        "undercut": notable.filter(undercut=True).count(),
        "moved": notable.filter(_moved()).count(),
        "share": round(settings.NOTIFY_CHANGE * 100),
    }
    dearest_first = notable.alias(at_stake=STOCK_MONEY).order_by(
        F("at_stake").desc(nulls_last=True), "-undercut", F("size").desc(nulls_last=True), "id"
    )
    return [head % counts, *map(_line, dearest_first.select_related("answer")[:_NAMED])]


def _line(article: Any) -> str:
    part = f"{article.number} {article.brand[:_LONGEST_BRAND]}".strip()
    line = f"{part}: {whole(article.answer.lowest)} ₽"
    if article.answer.lowest_change is not None:
        line += f" ({percent(article.answer.lowest_change, '+')})"
    return ", ".join([line, _("under your price")]) if article.undercut else line


def _console_url() -> str:
    host = next((each for each in settings.PUBLIC_HOSTS if each[0] not in ".*"), "127.0.0.1")
    return settings.CONSOLE_URL or (f"https://{host}" if settings.HTTPS else f"http://{host}:{settings.WEB_PORT}")
