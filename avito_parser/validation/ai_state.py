"""What the validators share about the AI: what it has cost, and whether it can be asked now."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from avito_parser.articles.models import NEEDS_VALIDATOR, Article, Batch
from avito_parser.common.llm import Tokens, Unavailable
from avito_parser.fleet import ai, database
from avito_parser.fleet.models import Worker, backoff
from avito_parser.validation.models import AIFault

_RETRY_PERMANENT = timedelta(minutes=1)
UNTIL_RESUMED = timedelta(days=3650)


def count_tokens(article: Article, tokens: Tokens) -> None:
    spent = {"tokens_read": F("tokens_read") + tokens.read, "tokens_written": F("tokens_written") + tokens.written}
    Batch.objects.filter(pk=article.batch_id).update(**spent)
    ai.count_spending(tokens)


def note_fault(error: Unavailable) -> None:
    """Every validator then waits, where each would otherwise try article after article."""
    now = database.now()
    if not ai.is_switched_on() or AIFault.objects.filter(retry_at__gt=now + UNTIL_RESUMED / 2).exists():
        return
    since, promised = AIFault.objects.values_list("since", "retry_at").first() or (now, now)
    wait = max(error.wait, _RETRY_PERMANENT if error.permanent else backoff(now - since))
    retry_at = max(now + wait, promised)
    fault = AIFault(pk=1, message=error.problem, permanent=error.permanent, since=since, seen_at=now, retry_at=retry_at)
    AIFault.objects.bulk_create(
        [fault],
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["message", "permanent", "seen_at", "retry_at"],
    )


def clear_fault() -> None:
    """A reply that was already on its way does not cut short a wait that the provider has asked for since."""
    AIFault.objects.exclude(permanent=False, retry_at__gt=Now()).delete()


def must_wait() -> bool:
    return AIFault.objects.filter(retry_at__gt=Now()).exists()


@transaction.atomic
def switch_off() -> None:
    """Stop all spending. What was waiting for the model goes on by the rules alone."""
    ai.store(switched_on=False)
    AIFault.objects.all().delete()
    waiting = Article.objects.filter(NEEDS_VALIDATOR, worker=None, ready_at__gt=Now())
    Article.objects.filter(pk__in=waiting.select_for_update(skip_locked=True, no_key=True)).update(ready_at=Now())


def switch_on() -> None:
    ai.store(switched_on=True)


def switch_on_unless_joining(others: QuerySet[Worker]) -> None:
    """For a command that is started with the AI. If validators are running already, their run keeps its switch."""
    if not others.filter(kind=Worker.Kind.VALIDATOR).exists():
        switch_on()
