"""What matters of a batch's changes, in a few lines."""

from django.conf import settings
from django.db.models import Q
from django.db.models.functions import Abs
from django.utils.translation import gettext as _

from avito_parser.articles.models import Batch
from avito_parser.validation.models import Summary

_NAMED = 8


def digest(batch: Batch) -> list[str]:
    compared = Summary.objects.filter(article__batch=batch, compared_with__isnull=False)
    if batch.judge_only or not compared.exists():
        return []
    sized = compared.annotate(size=Abs("lowest_change"))
    moved = Q(size__gt=0, size__gte=settings.NOTIFY_CHANGE - 1e-9)
    counts = {"undercut": sized.filter(undercut=True).count(), "moved": sized.filter(moved).count()}
    head = _("You were undercut in: %(undercut)d. The lowest price moved by %(share)d%% or more in: %(moved)d.")
    named = sized.filter(moved | Q(undercut=True)).select_related("article").order_by("-undercut", "-size")[:_NAMED]
    link = f"{_console_url()}/batches/{batch.pk}/changes/"
    return [head % {**counts, "share": round(settings.NOTIFY_CHANGE * 100)}, *map(_line, named), link]


def _console_url() -> str:
    host = next((each for each in settings.PUBLIC_HOSTS if each[0] not in ".*"), "127.0.0.1")
    return settings.CONSOLE_URL or (f"https://{host}" if settings.HTTPS else f"http://{host}:{settings.WEB_PORT}")


def _line(summary: Summary) -> str:
    part = f"{summary.article.number} {summary.article.brand[:30]}".strip()
    line = f"{part}: {summary.lowest:.0f} ₽ ({summary.lowest_change:+.0%})"
    return f"{line}, {_('under your price')}" if summary.undercut else line
