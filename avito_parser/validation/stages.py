"""What leads to a judging: a finished search, a card, a cancellation, the operator's word."""

from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from avito_parser.articles.models import Article
from avito_parser.fleet import database
from avito_parser.parsing.cards import has_all_cards
from avito_parser.parsing.models import Finding
from avito_parser.validation.conclusion import review
from avito_parser.validation.judging import judge, read_search
from avito_parser.validation.models import Overruling, Stage, Summary, ValidationResult
from avito_parser.validation.verdicts import Results


class SearchCheck:
    """Worked out first and saved apart, so that no transaction waits for the thinking."""

    def __init__(self, article: Article, findings: Sequence[Finding]) -> None:
        self._article, self._reading = article, read_search(article, findings)

    def save(self, with_ai: bool) -> Sequence[Finding]:
        self._article.write(ai_checked=with_ai)
        return judge(self._article, self._reading)


def check_cards(findings: Sequence[Finding]) -> None:
    """What the browser worker calls when a card has come, or will not.

    Judging after every card would make an article cost the square of its listings. So it waits for the last card,
    unless this is the one that the lowest price rests on.
    """
    leading = Exists(Summary.objects.filter(article=OuterRef("pk"), cheapest__in=[finding.pk for finding in findings]))
    articles = Article.objects.filter(pk__in=[finding.article_id for finding in findings])
    for article in articles.filter(Q(leading) | Q(has_all_cards())).select_related("batch"):
        review(article)


def judge_cards(findings: Iterable[Finding]) -> None:
    """Judge these findings' articles now, whether or not more cards are to come."""
    for article in Article.objects.filter(pk__in=[finding.article_id for finding in findings]).select_related("batch"):
        review(article)


def check_last_cards(article_ids: Sequence[int]) -> None:
    """The cards that came before a cancellation still count."""
    judged = ValidationResult.objects.filter(finding=OuterRef("pk"), stage=Stage.CARD)
    has_news = Q(~Exists(judged), card__isnull=False) | Q(removed=True) | Q(card_failed=True)
    judge_cards(Finding.objects.filter(has_news, article__in=article_ids).only("article"))


@transaction.atomic
def overrule(finding: Finding, passed: bool | None, author: str) -> None:
    """Decide for this listing under this number, now and in later measurements. None hands it back to the rules."""
    if not finding.article:
        return
    database.lock(database.FLEET_LOCK)
    key = {"number": finding.article.normalized, "listing_id": finding.listing_id}
    Overruling.objects.filter(**key).delete()
    said = {}
    if passed is not None:
        said[finding.listing_id] = Overruling.objects.create(**key, passed=passed, author=author).judgement
    if not Finding.objects.filter(pk=finding.pk, batch__pruned_at=None).exists():
        # Judged from the listings that are left, a pruned batch would lose its figures.
        return
    if Summary.objects.filter(article=finding.article).exists():
        judge_cards([finding])
    else:
        # The others have not been judged yet.
        results = Results([Finding.objects.get(pk=finding.pk)])
        results.replace(Stage.OPERATOR, said)
        results.save()
    finding.refresh_from_db()
