"""The validator: take a searched article, judge its listings, and ask for the cards of those that pass."""

import logging
from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from statistics import median

from django.conf import settings
from django.db.models import Q

from avito_parser.articles.models import NEEDS_VALIDATOR, Article, Batch, State
from avito_parser.common.llm import LLM, LLMError, Provider, TimedOut, Unavailable
from avito_parser.fleet import ai, database
from avito_parser.fleet.models import SHORTEST_WAIT, UNTROUBLED, Worker, lease, lock_next
from avito_parser.parsing.models import Finding
from avito_parser.parsing.photos import PhotoUnavailable
from avito_parser.validation import ai_state
from avito_parser.validation.ai import LISTINGS_PER_REQUEST, Inquiry, TooSlow
from avito_parser.validation.ai_answers import remember_text_verdicts
from avito_parser.validation.ai_bounds import BoundedModel, Held, is_stage_held, over_budget
from avito_parser.validation.judging import judge
from avito_parser.validation.models import Stage
from avito_parser.validation.photo_check import MISSING, look_at, next_to_look_at, seen
from avito_parser.validation.rules.brands import Origin
from avito_parser.validation.stages import SearchCheck, has_cards_to_come, send_for_cards
from avito_parser.validation.stored_rules import offer_in_search
from avito_parser.validation.verdicts import record

logger = logging.getLogger(__name__)

_LONGEST_WAIT_FOR_PHOTOS = timedelta(minutes=30)


def validate_next(me: Worker, llm: LLM | None) -> bool:
    """False if no article is waiting."""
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
            article.postpone(str(error))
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
        article.postpone(str(error))
    elif isinstance(error, Unavailable):
        article.postpone(str(error))
        ai_state.note_fault(error)
    else:
        # The limit on useless replies bounds these, and a growing wait would put its verdict off for hours.
        _try_again_soon(article, error)


def _try_again_soon(article: Article, error: LLMError, **changes: int) -> None:
    now = database.now()
    since = article.troubled_since or now
    article.release(ready_at=now + SHORTEST_WAIT, troubled_since=since, problem=str(error), **changes)


def _validate(me: Worker, article: Article, model: BoundedModel | None, provider: Provider) -> None:
    """The model's rejections move the reference, which may bring listings back that it has not seen."""
    check = None if article.sought else SearchCheck(article, list(article.findings.order_by("id")))
    with_ai = bool(article.ai_checked or (model and article.state == State.VALIDATING))
    while True:
        with me.writing():
            article.write(ai_checked=with_ai)
            findings = check.save(with_ai, provider) if check else judge(article, provider=provider)
            has_questions = any(finding.awaits_ai for finding in findings)
            # A card is cheaper than a look, and may settle the matter.
            may_look = model and not has_questions and not has_cards_to_come(article, findings)
            offer = next_to_look_at(article, findings) if may_look else None
            if not (has_questions or offer):
                _conclude(article, findings)
                return
        check, with_ai = None, model is not None
        if model and offer:
            _apply_photo_check(me, article, offer, model, provider)
        elif model:
            _apply_ai(me, article, findings, model, provider)


def _claim(me: Worker, which: Q) -> Article | None:
    """Those that have met trouble go last, since each may take a whole timeout again."""
    waiting = Article.objects.filter(NEEDS_VALIDATOR, which).order_by("-priority", "id")
    with database.in_index_order():
        article = lease(lock_next(waiting.filter(troubled_since=None)) or lock_next(waiting), me)
    if article and article.state == State.CATALOG_PARSED:
        article.move_to(State.VALIDATING)
    return article


def _brand_and_kind(article: Article) -> tuple[str, str]:
    origin = Origin(**article.origin)
    return origin.brands[0] if origin.is_sure and origin.brands else "", article.name or article.sought.get(
        "kind"
    ) or ""


def _apply_ai(
    me: Worker, article: Article, findings: Sequence[Finding], model: BoundedModel, provider: Provider
) -> None:
    offers = [offer_in_search(each) for each in findings if each.awaits_ai]
    brand, kind = _brand_and_kind(article)
    inquiry = Inquiry(
        model,
        article.number,
        brand,
        # With nothing confirmed there is no reference, and the listings' own median must do.
        article.reference_price or median(offer.price or 0 for offer in offers),
        partial(ai_state.count_tokens, article),
        kind,
        article.listings_per_request or LISTINGS_PER_REQUEST,
        ai.terms().request_tokens,
        model.is_working,
    )
    for judgements in inquiry.judge(offers):
        verdicts = {id: said for id, said in judgements.items() if said.passed is not None}
        if verdicts:
            model.was_useful()
        with me.writing():
            article.check_lease()
            remember_text_verdicts(article, findings, provider, verdicts)
            record(findings, Stage.AI, judgements)


def _apply_photo_check(me: Worker, article: Article, offer: Finding, model: BoundedModel, provider: Provider) -> None:
    """A photo that cannot be had is waited for, but not for ever: the part then ends with low confidence."""
    brand, kind = _brand_and_kind(article)
    part = {"part_number": article.number, "brand": brand or None, "kind": kind or None}
    try:
        failure = look_at(offer, article, part, model, provider)
    except PhotoUnavailable:
        if not article.troubled_since or database.now() - article.troubled_since < _LONGEST_WAIT_FOR_PHOTOS:
            raise
        failure = seen(MISSING)
    if failure:
        with me.writing():
            article.check_lease()
            record([offer], Stage.PHOTO, {offer.listing_id: failure})


def _conclude(article: Article, findings: Sequence[Finding]) -> None:
    article.release(awaits_validator=False, **UNTROUBLED)
    if article.state == State.VALIDATING:
        passed = sum(finding.passed is True for finding in findings)
        logger.info("%s: %d of %d listings passed", article, passed, len(findings))
        article.move_to(State.REJECTED if passed < settings.MIN_PASSED_LISTINGS else State.VALIDATED)
    if article.state in (State.VALIDATED, State.OBJECT_PARSING):
        send_for_cards(article, findings)
