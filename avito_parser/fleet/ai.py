"""The AI's settings, its switch and the day's spending, which all machines share."""

from datetime import date
from typing import Any, NamedTuple

from django.conf import settings
from django.db.models import F
from django.db.models.functions import Now
from django.utils import timezone

from avito_parser import environment
from avito_parser.common.llm import Provider, Tokens
from avito_parser.common.problems import NO_PROBLEM, Problem
from avito_parser.fleet import database
from avito_parser.fleet.models import AISettings, AISpending, Pause

# Each stored field, and the setting that overrides it.
SETTING_NAMES = {
    "base_url": "AI_BASE_URL",
    "key": "GEMINI_API_KEY",
    "model": "AI_MODEL",
    "proxy": "AI_PROXY",
    "price_in": "AI_PRICE_IN",
    "price_out": "AI_PRICE_OUT",
    "daily_budget": "AI_DAILY_BUDGET",
    "request_tokens": "AI_REQUEST_TOKENS",
}


class Terms(NamedTuple):
    provider: Provider
    price_in: float
    price_out: float
    daily_budget: float | None
    request_tokens: int | None

    def cost(self, read: Any, written: Any) -> Any:
        """In dollars, of numbers or of expressions."""
        return (read * self.price_in + written * self.price_out) / 1e6


def terms() -> Terms:
    """The environment's, else the console's, else the defaults."""
    stored: Any = AISettings.objects.values().first() or {}
    values: dict[str, Any] = {
        field: getattr(settings, name) if environment.text(name) or stored.get(field) in ("", None) else stored[field]
        for field, name in SETTING_NAMES.items()
    }
    return Terms(Provider(*map(values.pop, ("base_url", "model", "key", "proxy"))), **values)


def is_on() -> bool:
    return settings.AI_VALIDATION and is_switched_on() and bool(terms().provider.key)


def is_switched_on() -> bool:
    return not AISettings.objects.filter(switched_on=False).exists()


def store(**values: Any) -> None:
    """Change these fields of the settings, and leave the others to whoever is changing them meanwhile."""
    AISettings.objects.bulk_create([AISettings(pk=1)], ignore_conflicts=True)
    AISettings.objects.update(**values)


def note_problem(problem: Problem) -> None:
    """Keep a failed request's problem for the AI's page, until a request succeeds."""
    store(last_problem=problem, last_problem_at=Now())


def clear_problem() -> None:
    AISettings.objects.exclude(last_problem=NO_PROBLEM).update(last_problem=NO_PROBLEM, last_problem_at=None)


def count_spending(tokens: Tokens) -> None:
    AISpending.objects.bulk_create([AISpending(day=(day := _today()))], ignore_conflicts=True)
    AISpending.objects.filter(day=day).update(dollars=F("dollars") + terms().cost(*tokens))


def spent_today() -> float:
    return AISpending.objects.filter(day=_today()).values_list("dollars", flat=True).first() or 0


def is_over_daily_budget() -> bool:
    return (budget := terms().daily_budget) is not None and spent_today() >= budget


def may_spend() -> bool:
    is_paused = Pause.objects.filter(cause=Pause.BY_OPERATOR, lifted_at=None).exists()
    return is_switched_on() and not is_paused and not is_over_daily_budget()


def _today() -> date:
    return timezone.localdate(database.now())
