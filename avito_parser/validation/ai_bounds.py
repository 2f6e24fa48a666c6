"""What keeps the model from costing without end: the switch, budgets, the pause, and a limit on useless replies."""

from collections.abc import Callable, Sequence
from typing import Any

from django.db.models import F, QuerySet
from django.db.models.functions import Now

from avito_parser.articles.models import Article, Batch
from avito_parser.common.llm import LLM, LLMError, SafetyBlock, Tokens, Unavailable
from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem
from avito_parser.fleet import ai
from avito_parser.validation import ai_state
from avito_parser.validation.models import AIStreak

# Each validator may have one more on its way.
_MOST_USELESS = 18


class Held(Exception):
    """Nothing may be spent on this article now. It is not in trouble, and goes on when that changes."""


def is_stage_held() -> bool:
    return ai_state.must_wait() or not ai.may_spend()


def over_budget() -> QuerySet[Batch]:
    spent = ai.terms().cost(F("tokens_read"), F("tokens_written"))
    return Batch.objects.filter(skips_ai=False, ai_budget__lte=spent)


class BoundedModel:
    """The model as one article may use it. Every reply counts as useless until `was_useful` says otherwise."""

    def __init__(self, llm: LLM, article: Article) -> None:
        self._llm, self._article = llm, article

    def ask(
        self,
        instructions: str,
        data: Any,
        spend: Callable[[Tokens], None] = lambda tokens: None,
        images: Sequence[tuple[bytes, str]] = (),
    ) -> dict[str, Any]:
        self._check_bounds()
        try:
            reply = self._llm.ask(instructions, data, spend, images)
        except LLMError as error:
            if not isinstance(error, SafetyBlock):
                ai.note_problem(error.problem)
            if not isinstance(error, Unavailable | SafetyBlock):
                _count_useless()
            raise
        _count_useless()
        return reply

    def _check_bounds(self) -> None:
        # A cancellation has revoked the lease.
        self._article.check_lease()
        if AIStreak.objects.filter(useless__gte=_MOST_USELESS).exists():
            ai_state.note_fault(Unavailable(Problem(Code.AI_USELESS), ai_state.UNTIL_RESUMED, permanent=True))
            forget_useless()
        batch = Batch.objects.filter(pk=self._article.batch_id)
        if is_stage_held() or (batch & over_budget()).exists() or batch.filter(skips_ai=True).exists():
            raise Held

    def was_useful(self) -> None:
        AIStreak.objects.update(useless=0, last_useful_at=Now())
        ai_state.clear_fault()
        ai.clear_problem()

    def is_working(self) -> bool:
        return AIStreak.objects.filter(last_useful_at__gt=self._article.state_changed_at).exists()


def _count_useless() -> None:
    AIStreak.objects.bulk_create([AIStreak(pk=1)], ignore_conflicts=True)
    AIStreak.objects.update(useless=F("useless") + 1)


def forget_useless() -> None:
    AIStreak.objects.update(useless=0)
