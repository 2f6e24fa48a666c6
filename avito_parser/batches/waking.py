"""Going on at once, after the operator has mended something."""

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from avito_parser.articles.models import NEEDS_VALIDATOR, Article
from avito_parser.fleet import database, pauses
from avito_parser.parsing.queue import QUEUES
from avito_parser.proxies.models import Proxy
from avito_parser.shops.models import ShopRest
from avito_parser.validation.models import AIFault


@transaction.atomic
def resume_and_wake() -> tuple[bool, int]:
    """Whether the fleet was paused, and how many proxies, tasks and part numbers were resting."""
    database.lock(database.FLEET_LOCK)
    AIFault.objects.update(retry_at=Now())
    ShopRest.objects.update(until=Now())
    return pauses.resume(), sum(rows.update(ready_at=Now()) for rows in _resting())


def _resting() -> list[QuerySet]:
    waiting = [Proxy.objects.usable(), Article.objects.filter(NEEDS_VALIDATOR)]
    return [rows.filter(ready_at__gt=Now()) for rows in (*waiting, *(q.objects.filter(outcome="") for q in QUEUES))]


def is_anything_resting() -> bool:
    return any(rows.exists() for rows in _resting())
