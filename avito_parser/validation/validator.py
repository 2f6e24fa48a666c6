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
    return _refresh_some(me) or has_validated


def _refresh_some(me: Worker) -> bool:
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
    with me.writing():
        article = _claim(me, _free_to_go() if llm else Q())
    if not article:
        return False
    model = BoundedModel(llm, article) if llm and not article.batch.skips_ai else None
    try:
        _validate(me, article, model, llm.provider if llm else ai.terms().provider)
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


def _free_to_go() -> Q:
    if is_stage_held():
        return Q(batch__in=list(Batch.objects.filter(skips_ai=True).values_list("id", flat=True)))
    return ~Q(batch__in=list(over_budget().values_list("id", flat=True)))


def _put_off(article: Article, error: LLMError) -> None:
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
    article.ai_checked = bool(article.ai_checked or (model and article.state == State.VALIDATING))
    while True:
        # Outside any transaction, so that nobody waits for the thinking.
        answer, trial = derive(case_of(article, provider))
        # A card is cheaper than a look, and may settle the matter.
        may_look = model and not trial.awaits_ai and not has_cards_to_come(trial)
        offer = next_to_look_at(trial) if may_look else None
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
    """Those that have met trouble go last, since each may take a whole timeout again."""
    waiting = Article.objects.filter(NEEDS_VALIDATOR, which).order_by("-priority", "wave", "id")
    with database.in_index_order():
        claimed = lease(lock_next(waiting.filter(troubled_since=None)) or lock_next(waiting), me)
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
    wanted, target = trial.case.wanted, trial.target
    # The brand in an analog's row is not the number's.
    given = "" if wanted.market == Market.ANALOG else wanted.brand
    learnt = target.parts_maker if target.is_maker_sure else ""
    return replace(wanted, brand=given or learnt, name=wanted.name or target.kind)


def _ask_about_texts(me: Worker, trial: Trial, model: BoundedModel) -> None:
    article = trial.case.article
    offers = [priced(each.seen.in_search, each.seen.price) for each in trial.listings if each.verdict.awaits_ai]
    inquiry = Inquiry(
        model,
        _as_learnt(trial),
        # With nothing confirmed there is no reference, and the listings' own median must do.
        trial.pricing.reference or median(offer.price or 0 for offer in offers),
        partial(ai_state.count_tokens, article),
        article.listings_per_request or LISTINGS_PER_REQUEST,
        ai.terms().request_tokens,
        model.is_working,
    )
    for judgements in inquiry.judge(offers):
        verdicts = {id: said for id, said in judgements.items() if said.passed is not None}
        refusals = {str(id): said.reason for id, said in judgements.items() if said.passed is None}
        if verdicts:
            model.was_useful()
        with me.writing():
            article.write(unanswered_texts=article.unanswered_texts | refusals)
            remember_text_verdicts(trial.case, verdicts)


def _ask_about_photos(me: Worker, trial: Trial, offer: Seen, model: BoundedModel) -> None:
    """A photo that cannot be had is waited for, but not for ever: the part then ends with low confidence."""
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
    article = trial.case.article
    article.release(awaits_validator=False, **UNTROUBLED)
    if article.state == State.VALIDATING:
        passed = sum(map(_passes_in_search, trial.listings))
        logger.info("%s: %d of %d listings passed", article, passed, len(trial.listings))
        if passed < settings.MIN_PASSED_LISTINGS:
            end_article(article, State.REJECTED)
            return
        article.move_to(State.VALIDATED)
    start_round(trial)


def _passes_in_search(listing: Judged) -> bool:
    """Too few passing is decided before any card, so one that a refresh starts with does not count against it."""
    if listing.seen.is_inherited and listing.verdict.rejected_by == Stage.CARD:
        return True
    return listing.verdict.passed is True
