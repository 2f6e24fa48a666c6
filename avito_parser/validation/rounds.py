"""An article's rounds of cards, and its end.

A round starts only when the one before has ended, so the order in which cards come cannot change which are read.
"""

from collections.abc import Sequence

from django.db.models import Q

from avito_parser.articles.models import Article, Batch, State
from avito_parser.common.llm import Provider
from avito_parser.parsing.cards import fold_requests, has_all_cards, request_cards
from avito_parser.parsing.models import CardRequest
from avito_parser.validation.answers import judge_article
from avito_parser.validation.current import mark_stale
from avito_parser.validation.judging import Judged, Trial
from avito_parser.validation.models import StalePart
from avito_parser.validation.photo_check import next_to_look_at
from avito_parser.validation.verdicts import Stage

# Most listings that pass are unconfirmed, so reading all that are cheaper than the lowest price would save few pages.
_DOUBTFUL_CARDS = 2


def check_card(listing_id: int, article_ids: Sequence[int]) -> None:
    """What the browser worker calls when a card has come, or will not, with the articles that waited for it.

    Judging after every card would make an article cost the square of its listings. So it waits for the last card,
    unless this is the one that the lowest price rests on.
    """
    waited = Article.objects.filter(pk__in=article_ids)
    due = waited.filter(Q(answer__cheapest_listing=listing_id) | Q(has_all_cards()))
    for article in due.select_related("batch", "search", "part"):
        _judge_again(article)
    # Those that waited are marked when they end.
    showing = Article.objects.filter(search__sightings__listing=listing_id)
    mark_stale(showing.exclude(part__in=waited.values("part")))


def start_round(trial: Trial) -> None:
    """Ask for the next cards, or complete the article if it wants none. It must be waiting for none."""
    article = trial.case.article
    wanted = [listing.seen.id for listing in _worth_reading(trial)]
    if article.state == State.VALIDATED:
        article.move_to(State.OBJECT_PARSING)
    if not wanted:
        end_article(article, State.COMPLETED)
        return
    requests = request_cards(article.batch, wanted, article)
    # Some cards may have been at hand.
    if any(request.outcome != CardRequest.Outcome.WAITING for request in requests):
        _judge_again(article, trial.case.provider)


def _judge_again(article: Article, provider: Provider | None = None) -> None:
    """Judge again, and call a validator if that leaves a question for the model or another round of cards.

    A validator starts the round, because whoever saves a card holds locks that must not be held while asking for more.
    """
    trial = judge_article(article, provider)
    if trial.awaits_cards:
        return
    if _worth_reading(trial) or trial.awaits_ai or next_to_look_at(trial):
        Article.objects.filter(pk=article.pk).update(awaits_validator=True)
    else:
        end_article(article, State.COMPLETED)


def end_article(article: Article, state: State) -> None:
    """End the article in this state.

    From here on its answer is a record, and its search may be the one that the part's current answer rests on.
    """
    fold_requests([article.pk])
    article.move_to(state)
    StalePart.objects.create(part_id=article.part_id)


def has_cards_to_come(trial: Trial) -> bool:
    return trial.awaits_cards or bool(_worth_reading(trial))


def _worth_reading(trial: Trial) -> list[Judged]:
    """The listings whose cards make the next round, cheapest first."""
    batch = trial.case.article.batch
    if batch.kind == Batch.Kind.JUDGE:
        return []
    passed = [listing for listing in trial.cheapest_first() if listing.verdict.passed and listing.verdict.is_on_market]
    if batch.cards_until_sure:
        return _next_to_be_sure(trial, passed)
    unread = [listing for listing in passed if not listing.seen.was_asked_for]
    if batch.card_limit is None:
        return unread
    asked_for = sum(listing.seen.was_asked_for for listing in trial.listings)
    cards_left = max(0, batch.card_limit - asked_for)
    return unread[:cards_left]


def _next_to_be_sure(trial: Trial, cheapest_first: Sequence[Judged]) -> list[Judged]:
    """The next card on the way to a sure lowest price. There is none once that of an offer in stock is reached.

    They go one at a time, since any card may be the last that is needed.
    """
    doubtful_cards = 0
    for listing in trial.listings:
        if listing.seen.was_asked_for and not listing.seen.is_inherited and _is_doubtful(listing):
            doubtful_cards += 1
    for listing in cheapest_first:
        verdict = listing.verdict
        if listing.seen.was_asked_for:
            if verdict.confirmed and not verdict.is_to_order:
                return []
        elif verdict.confirmed or not _is_doubtful(listing) or doubtful_cards < _DOUBTFUL_CARDS:
            return [listing]
    return []


def _is_doubtful(listing: Judged) -> bool:
    """Whether the search alone does not confirm it."""
    return not listing.results[Stage.MECHANICAL].confirmed
