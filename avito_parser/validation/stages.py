"""What leads to a judging: a finished search, a card, a cancellation, the operator's word."""

from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from avito_parser.articles.models import OPEN_STATES, Article, State
from avito_parser.common.brands import brand_key
from avito_parser.common.llm import Provider
from avito_parser.fleet import database
from avito_parser.parsing.cards import complete_if_all_read, has_all_cards, request_cards
from avito_parser.parsing.models import Finding
from avito_parser.validation.judging import judge, read_search
from avito_parser.validation.models import Overruling, Stage, Summary, ValidationResult
from avito_parser.validation.photo_check import next_to_look_at
from avito_parser.validation.verdicts import Results

# Most listings that pass are unconfirmed, so reading all that are cheaper than the lowest price would save few pages.
_DOUBTFUL_CARDS = 2


class SearchCheck:
    """Worked out first and saved apart, so that no transaction waits for the thinking."""

    def __init__(self, article: Article, findings: Sequence[Finding]) -> None:
        self._article, self._reading = article, read_search(article, findings)

    def save(self, with_ai: bool, provider: Provider | None = None) -> Sequence[Finding]:
        self._article.write(ai_checked=with_ai)
        return judge(self._article, self._reading, provider)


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
    """Decide for this listing under this part, now and in later measurements. None hands it back to the rules."""
    if not finding.article:
        return
    database.lock(database.FLEET_LOCK)
    key = {"number": finding.article.normalized, "listing_id": finding.listing_id}
    brand = brand_key(finding.article.brand)
    Overruling.objects.filter(**key, brand__in=["", brand] if passed is None else [brand]).delete()
    said = {}
    if passed is not None:
        said[finding.listing_id] = Overruling.objects.create(**key, brand=brand, passed=passed, author=author).judgement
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


def send_for_cards(article: Article, judged: Sequence[Finding] | None = None) -> None:
    """Start the next round, for an article that waits for no card. Its findings are given if it was just judged."""
    wanted = article.findings.filter(pk__in=[each.pk for each in _worth_reading(article, judged or judge(article))])
    request_cards(wanted, article.priority)
    if article.state == State.VALIDATED:
        article.move_to(State.OBJECT_PARSING)
    # Some cards may have been at hand.
    if False in wanted.values_list("awaits_card", flat=True):
        review(article)
    complete_if_all_read([article.pk])


def review(article: Article) -> None:
    """Judge again, and call a validator if that leaves a question for the model or another round of cards.

    A round starts only when the one before has ended, so the order in which cards come cannot change which are read.
    A validator starts it, because whoever saves a card holds locks that must not be held while asking for others.
    """
    findings = judge(article)
    if article.state == State.CANCELLED or any(finding.awaits_card for finding in findings):
        return
    wants_cards = article.state == State.OBJECT_PARSING and _worth_reading(article, findings)
    if wants_cards or any(finding.awaits_ai for finding in findings) or next_to_look_at(article, findings):
        Article.objects.filter(pk=article.pk).update(awaits_validator=True)


def has_cards_to_come(article: Article, findings: Sequence[Finding]) -> bool:
    is_open = article.state in OPEN_STATES
    return any(each.awaits_card for each in findings) or (is_open and bool(_worth_reading(article, findings)))


def _worth_reading(article: Article, findings: Sequence[Finding]) -> list[Finding]:
    batch = article.batch
    if batch.judge_only:
        return []
    candidates = sorted(
        (each for each in findings if each.passed and not (each.removed or each.is_own)),
        key=lambda each: (each.piece_price is None, each.piece_price, each.pk),
    )
    if batch.cards_until_sure:
        return _next_to_be_sure(findings, candidates)
    unread = [each for each in candidates if not _was_asked_for(each)]
    if batch.card_limit is None:
        return unread
    return unread[: max(0, batch.card_limit - sum(map(_was_asked_for, findings)))]


def _next_to_be_sure(findings: Sequence[Finding], rising: Sequence[Finding]) -> list[Finding]:
    """One at a time, since any card may be the last that is needed."""
    in_search = ValidationResult.objects.filter(finding__in=[each.pk for each in findings], stage=Stage.MECHANICAL)
    doubtful = set(in_search.filter(confirmed=False).values_list("finding", flat=True))
    gives_a_chance = sum(each.pk in doubtful and _was_asked_for(each) for each in findings) < _DOUBTFUL_CARDS
    for finding in rising:
        if _was_asked_for(finding):
            if finding.confirmed:
                break
        elif finding.confirmed or finding.pk not in doubtful or gives_a_chance:
            return [finding]
    return []


def _was_asked_for(finding: Finding) -> bool:
    return bool(finding.card_id or finding.removed or finding.card_failed or finding.awaits_card)
