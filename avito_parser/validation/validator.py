"""The validator: take a searched article, judge its listings, and ask for the cards of those that pass.

Between articles it derives stale current answers again.
"""

import logging
from dataclasses import replace
from datetime import timedelta
from functools import partial
from statistics import median
from time import monotonic

from django.conf import settings
from django.db.models import Q

from avito_parser.articles.models import NEEDS_VALIDATOR, Article, Batch, State
from avito_parser.common.llm import LLM, LLMError, Provider, TimedOut, Unavailable
from avito_parser.common.markets import Market
from avito_parser.fleet import ai, database
from avito_parser.fleet.models import SHORTEST_WAIT, UNTROUBLED, Worker, lease, lock_next
from avito_parser.parsing.photos import PhotoUnavailable
from avito_parser.validation import ai_state
from avito_parser.validation.ai import LISTINGS_PER_REQUEST, Inquiry, TooSlow, about_the_part
from avito_parser.validation.ai_answers import MISSING, remember_text_verdicts
from avito_parser.validation.ai_bounds import BoundedModel, Held, is_stage_held, over_budget
from avito_parser.validation.answers import derive, save_record
from avito_parser.validation.cases import Seen, cards_to_inherit, case_of, is_thrifty, priced
from avito_parser.validation.current import notice_edits, refresh_next
from avito_parser.validation.judging import Judged, Trial
from avito_parser.validation.models import StalePart
from avito_parser.validation.photo_check import look_at, next_to_look_at
from avito_parser.validation.rounds import end_article, has_cards_to_come, start_round
from avito_parser.validation.rules.target import Wanted
from avito_parser.validation.verdicts import Stage

logger = logging.getLogger(__name__)

_LONGEST_WAIT_FOR_PHOTOS = timedelta(minutes=30)
# Between two articles, so that neither kind of work waits for the other to end.
_SECONDS_FOR_STALE_PARTS = 1


def validate_next(me: Worker, llm: LLM | None) -> bool:
    """Take one article, and then some stale parts. False if there was nothing to do."""
    has_validated = _validate_one(me, llm)
    has_refreshed = _refresh_some(me)
    return has_validated or has_refreshed


def _refresh_some(me: Worker) -> bool:
    """Derive stale parts' answers again for a moment. False if there were none."""
    notice_edits()
    until = monotonic() + _SECONDS_FOR_STALE_PARTS
    has_refreshed = False
    while monotonic() < until and StalePart.objects.exists():
        with me.writing():
            if not refresh_next():
                break
        has_refreshed = True
    return has_refreshed


def _validate_one(me: Worker, llm: LLM | None) -> bool:
    """Claim an article and validate it, or put it off if it must wait. False if there was none."""
    with me.writing():
        claimable = _not_held_by_ai() if llm else Q()
        article = _claim(me, claimable)
    if not article:
        return False
    model = None
    if llm and not article.batch.skips_ai:
        model = BoundedModel(llm, article)
    provider = llm.provider if llm else ai.terms().provider
    try:
        _validate(me, article, model, provider)
    except PhotoUnavailable as error:
        logger.warning("%s waits for a photo: %s", article, error)
        with me.writing():
            article.postpone(error.problem)
    except Held:
        with me.writing():
            article.release()
    except LLMError as error:
        logger.warning("%s waits for the AI: %s", article, error)
        with me.writing():
            _put_off(article, error)
    return True


def _not_held_by_ai() -> Q:
    """A condition on articles: neither a pause of the AI nor a spent budget holds them back."""
    if is_stage_held():
        without_ai = Batch.objects.filter(skips_ai=True).values_list("id", flat=True)
        return Q(batch__in=list(without_ai))
    spent = over_budget().values_list("id", flat=True)
    return ~Q(batch__in=list(spent))


def _put_off(article: Article, error: LLMError) -> None:
    """Give the article back after the model has failed, with a wait that suits the failure."""
    if isinstance(error, TooSlow) and error.listings > 1:
        _try_again_soon(article, error, listings_per_request=(error.listings + 1) // 2)
    elif isinstance(error, TooSlow | TimedOut):
        # It may be this question alone, so the others do not wait.
        article.postpone(error.problem)
    elif isinstance(error, Unavailable):
        article.postpone(error.problem)
        ai_state.note_fault(error)
    else:
        # The limit on useless replies bounds these, and a growing wait would put its verdict off for hours.
        _try_again_soon(article, error)


def _try_again_soon(article: Article, error: LLMError, **changes: int) -> None:
    now = database.now()
    since = article.troubled_since or now
    article.release(ready_at=now + SHORTEST_WAIT, troubled_since=since, problem=error.problem, **changes)


def _validate(me: Worker, article: Article, model: BoundedModel | None, provider: Provider) -> None:
    """Judge and ask by turns: the model's rejections move the reference, which may bring back listings unseen by it."""
    # Only an article's first judging can turn the AI check on.
    starts_with_ai = model is not None and article.state == State.VALIDATING
    article.ai_checked = bool(article.ai_checked) or starts_with_ai
    while True:
        # Outside any transaction, so that nobody waits for the thinking.
        answer, trial = derive(case_of(article, provider))
        offer = None
        # A card is cheaper than a look at the photos, and may settle the matter.
        if model and not trial.awaits_ai and not has_cards_to_come(trial):
            offer = next_to_look_at(trial)
        with me.writing():
            article.write(ai_checked=article.ai_checked)
            save_record(answer)
            if not (trial.awaits_ai or offer):
                _conclude(trial)
                return
        if not model:
            article.ai_checked = False
        elif offer:
            _ask_about_photos(me, trial, offer, model)
        else:
            _ask_about_texts(me, trial, model)


def _claim(me: Worker, which: Q) -> Article | None:
    """Lease the next article. Those that have met trouble go last, since each may take a whole timeout again."""
    waiting = Article.objects.filter(NEEDS_VALIDATOR, which).order_by("-priority", "wave", "id")
    with database.in_index_order():
        locked = lock_next(waiting.filter(troubled_since=None)) or lock_next(waiting)
        claimed = lease(locked, me)
    if not claimed:
        return None
    article = Article.objects.select_related("batch", "search", "part").get(pk=claimed.pk)
    if article.state == State.CATALOG_PARSED:
        if is_thrifty(article.batch):
            article.write(cards=cards_to_inherit(article))
        article.move_to(State.VALIDATING)
    return article


def _as_learnt(trial: Trial) -> Wanted:
    """The part, with the number's own brand if that is sure, and with its kind if the row gave no name."""
    wanted = trial.case.wanted
    target = trial.target
    brand = wanted.brand
    # The brand in an analog's row is not the number's.
    if wanted.market == Market.ANALOG:
        brand = ""
    if not brand and target.is_maker_sure:
        brand = target.parts_maker
    return replace(wanted, brand=brand, name=wanted.name or target.kind)


def _ask_about_texts(me: Worker, trial: Trial, model: BoundedModel) -> None:
    """Ask the model about the listings that await it, and store each reply as it comes."""
    article = trial.case.article
    awaiting = [listing.seen for listing in trial.listings if listing.verdict.awaits_ai]
    offers = [priced(seen.in_search, seen.price) for seen in awaiting]
    # With nothing confirmed there is no reference, and the listings' own median must do.
    reference = trial.pricing.reference or median(offer.price or 0 for offer in offers)
    inquiry = Inquiry(
        llm=model,
        wanted=_as_learnt(trial),
        reference=reference,
        spend=partial(ai_state.count_tokens, article),
        most_listings=article.listings_per_request or LISTINGS_PER_REQUEST,
        most_tokens=ai.terms().request_tokens,
        is_working=model.is_working,
    )
    for judgements in inquiry.judge(offers):
        verdicts = {}
        refusals = {}
        for listing_id, judgement in judgements.items():
            if judgement.passed is None:
                refusals[str(listing_id)] = judgement.reason
            else:
                verdicts[listing_id] = judgement
        if verdicts:
            model.was_useful()
        with me.writing():
            article.write(unanswered_texts=article.unanswered_texts | refusals)
            remember_text_verdicts(trial.case, verdicts)


def _ask_about_photos(me: Worker, trial: Trial, offer: Seen, model: BoundedModel) -> None:
    """Have the model look at an offer's photos.

    A photo that cannot be had is waited for, but not for ever: the part then ends with low confidence.
    """
    article = trial.case.article
    part = about_the_part(_as_learnt(trial))
    try:
        failure = look_at(trial.case, offer, part, model)
    except PhotoUnavailable:
        if not article.troubled_since or database.now() - article.troubled_since < _LONGEST_WAIT_FOR_PHOTOS:
            raise
        failure = MISSING
    if failure:
        with me.writing():
            article.write(unanswered_photos=article.unanswered_photos | {str(offer.id): failure})


def _conclude(trial: Trial) -> None:
    """Release an article that has no question left for the model, and ask for its cards or end it."""
    article = trial.case.article
    article.release(awaits_validator=False, **UNTROUBLED)
    if article.state == State.VALIDATING:
        passed = sum(_passes_in_search(listing) for listing in trial.listings)
        logger.info("%s: %d of %d listings passed", article, passed, len(trial.listings))
        if passed < settings.MIN_PASSED_LISTINGS:
            end_article(article, State.REJECTED)
            return
        article.move_to(State.VALIDATED)
    start_round(trial)


def _passes_in_search(listing: Judged) -> bool:
    """Whether it counts as passed before any card is read. A card that a refresh starts with is not held against it."""
    if listing.seen.is_inherited and listing.verdict.rejected_by == Stage.CARD:
        return True
    return listing.verdict.passed is True
