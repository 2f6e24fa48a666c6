"""From a judged article to its cards."""

from django.db.models import QuerySet

from avito_parser.articles.models import Article, State
from avito_parser.parsing.cards import complete_if_all_read, request_cards
from avito_parser.parsing.models import Finding
from avito_parser.validation.stages import judge_cards
from avito_parser.validation.summaries import summarize


def send_for_cards(article: Article) -> None:
    """For an article that has just become VALIDATED."""
    request_cards(_worth_reading(article), article.priority)
    judge_cards(article.findings.exclude(card=None).select_related("card"))
    summarize(article)
    article.move_to(State.OBJECT_PARSING)
    complete_if_all_read([article.pk])


def _worth_reading(article: Article) -> QuerySet[Finding]:
    passed, limit = article.findings.filter(passed=True), article.batch.card_limit
    if limit is None:
        return passed
    return passed.filter(pk__in=list(passed.order_by("piece_price", "id").values_list("id", flat=True)[:limit]))
