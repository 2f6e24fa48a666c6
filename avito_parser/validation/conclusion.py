"""From a judged article to its cards. They are read in rounds, and the article is judged again after each."""

from collections.abc import Sequence

from avito_parser.articles.models import Article, State
from avito_parser.parsing.cards import complete_if_all_read, request_cards
from avito_parser.parsing.models import Finding
from avito_parser.validation.judging import judge
from avito_parser.validation.models import Stage, ValidationResult

# Most listings that pass are unconfirmed, so reading all that are cheaper than the lowest price would save few pages.
_DOUBTFUL_CARDS = 2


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
    if wants_cards or any(finding.awaits_ai for finding in findings):
        Article.objects.filter(pk=article.pk).update(awaits_validator=True)


def _worth_reading(article: Article, findings: Sequence[Finding]) -> list[Finding]:
    batch = article.batch
    if batch.judge_only:
        return []
    candidates = sorted(
        (each for each in findings if each.passed and not each.removed),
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
