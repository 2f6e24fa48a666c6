"""What matters of a batch's changes, in a few lines."""

from typing import Any

from django.conf import settings
from django.db.models import F, Q
from django.db.models.functions import Abs
from django.utils.translation import gettext as _

from avito_parser.articles.models import Batch
from avito_parser.validation.own_prices import UNDERCUT

_NAMED = 8


def digest(batch: Batch) -> list[str]:
    compared = batch.articles.filter(answer__compared_with__isnull=False)
    if batch.kind == Batch.Kind.JUDGE or not compared.exists():
        return []
    sized = compared.annotate(size=Abs("answer__lowest_change"), undercut=UNDERCUT)
    moved = Q(size__gt=0, size__gte=settings.NOTIFY_CHANGE - 1e-9)
    counts = {"undercut": sized.filter(undercut=True).count(), "moved": sized.filter(moved).count()}
    head = _("You were undercut in: %(undercut)d. The lowest price moved by %(share)d%% or more in: %(moved)d.")
    named = sized.filter(moved | Q(undercut=True)).order_by("-undercut", F("size").desc(nulls_last=True))[:_NAMED]
    link = f"{_console_url()}/batches/{batch.pk}/changes/"
    return [head % {**counts, "share": round(settings.NOTIFY_CHANGE * 100)}, *map(_line, named), link]


def _console_url() -> str:
    host = next((each for each in settings.PUBLIC_HOSTS if each[0] not in ".*"), "127.0.0.1")
    return settings.CONSOLE_URL or (f"https://{host}" if settings.HTTPS else f"http://{host}:{settings.WEB_PORT}")


def _line(article: Any) -> str:
    part = f"{article.number} {article.brand[:30]}".strip()
    line = f"{part}: {article.answer.lowest:.0f} ₽"
    if article.answer.lowest_change is not None:
        line += f" ({article.answer.lowest_change:+.0%})"
    return ", ".join([line, _("under your price")]) if article.undercut else line
