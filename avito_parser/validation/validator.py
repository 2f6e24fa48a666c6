"""The validator: take a searched article, judge its listings, and ask for the cards of those that pass."""

import logging
import time
from collections.abc import Sequence
from functools import partial
from itertools import chain
from statistics import median

from django.conf import settings

from avito_parser.articles.models import NEEDS_VALIDATOR, Article, State
from avito_parser.common.llm import LLM, LLMError, Unavailable
from avito_parser.fleet import database
from avito_parser.fleet.membership import DATABASE_ERRORS, IDLE_SECONDS, Membership
from avito_parser.fleet.models import UNTROUBLED, LeaseLost, Worker, lease, lock_next
from avito_parser.parsing.models import Finding
from avito_parser.validation import ai_state
from avito_parser.validation.ai import Inquiry
from avito_parser.validation.judging import judge
from avito_parser.validation.models import AIFault, Stage
from avito_parser.validation.rules.brands import Origin
from avito_parser.validation.stages import SearchCheck, send_for_cards
from avito_parser.validation.stored_rules import offer_in_search
from avito_parser.validation.verdicts import record

logger = logging.getLogger(__name__)

_MOST_REQUESTS_FOR_AN_ARTICLE = 25


def run_validator(llm: LLM | None) -> None:
    me: Worker | None = None
    with Membership(Worker.Kind.VALIDATOR) as membership:
        while True:
            membership.promise_return(_MOST_REQUESTS_FOR_AN_ARTICLE * settings.AI_TIMEOUT + settings.HEARTBEAT_TIMEOUT)
            try:
                me = me or _start_over(membership)
                busy = validate_next(me, llm)
            except (LeaseLost, *DATABASE_ERRORS) as error:
                logger.warning("Starting over: %s", error)
                me, busy = None, False
            if not busy:
                time.sleep(IDLE_SECONDS)


def _start_over(membership: Membership) -> Worker:
    me = membership.join()
    Article.objects.filter(worker=me).update(worker=None)
    # The operator may have mended the key or the model since.
    AIFault.objects.filter(permanent=True).delete()
    return me


def validate_next(me: Worker, llm: LLM | None) -> bool:
    """False if no article is waiting."""
    if llm and ai_state.must_wait():
        return False
    with me.writing():
        article = _claim(me)
    if not article:
        return False
    try:
        _validate(me, article, llm)
    except LLMError as error:
        logger.warning("%s waits for the AI: %s", article, error)
        with me.writing():
            article.postpone(str(error))
            if isinstance(error, Unavailable):
                ai_state.note_fault(error)
    return True


def _validate(me: Worker, article: Article, llm: LLM | None) -> None:
    """The model's rejections move the reference, which may bring listings back that it has not seen."""
    check = None if article.sought else SearchCheck(article, list(article.findings.order_by("id")))
    with_ai = bool(article.ai_checked or (llm and article.state == State.VALIDATING))
    while True:
        with me.writing():
            article.write(ai_checked=with_ai)
            findings = check.save(with_ai) if check else judge(article)
            if not any(finding.awaits_ai for finding in findings):
                _conclude(article, findings)
                return
        check, with_ai = None, llm is not None
        if llm:
            _apply_ai(me, article, findings, llm)


def _claim(me: Worker) -> Article | None:
    waiting = Article.objects.filter(NEEDS_VALIDATOR).order_by("-priority", "id")
    with database.in_index_order():
        article = lease(lock_next(waiting), me)
    if article and article.state == State.CATALOG_PARSED:
        article.move_to(State.VALIDATING)
    return article


def _apply_ai(me: Worker, article: Article, findings: Sequence[Finding], llm: LLM) -> None:
    offers = [offer_in_search(each) for each in findings if each.awaits_ai]
    recalled = ai_state.recall(article, offers)
    origin = Origin(**article.origin)
    brand = origin.brands[0] if origin.is_sure and origin.brands else ""
    # With nothing confirmed there is no reference, and the listings' own median must do.
    reference = article.reference_price or median(offer.price or 0 for offer in offers)
    inquiry = Inquiry(llm, article.number, brand, reference, partial(ai_state.count_tokens, article))
    for judgements in chain([recalled], inquiry.judge([offer for offer in offers if offer.id not in recalled])):
        with me.writing():
            article.check_lease()
            record(findings, Stage.AI, judgements)
            if judgements is not recalled:
                ai_state.remember(article, offers, judgements)
                ai_state.clear_fault()


def _conclude(article: Article, findings: Sequence[Finding]) -> None:
    article.release(awaits_validator=False, **UNTROUBLED)
    if article.state == State.VALIDATING:
        passed = sum(finding.passed is True for finding in findings)
        logger.info("%s: %d of %d listings passed", article, passed, len(findings))
        article.move_to(State.REJECTED if passed < settings.MIN_PASSED_LISTINGS else State.VALIDATED)
    if article.state in (State.VALIDATED, State.OBJECT_PARSING):
        send_for_cards(article, findings)
