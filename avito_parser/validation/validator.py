"""The validator: take a searched article, judge its listings, and ask for the cards of those that pass."""

import logging
import time
from collections.abc import Sequence

from django.conf import settings

from avito_parser.articles.models import AWAITING_VALIDATION, Article, State
from avito_parser.common.llm import LLM, LLMError
from avito_parser.fleet.membership import DATABASE_ERRORS, IDLE_SECONDS, Membership
from avito_parser.fleet.models import UNTROUBLED, LeaseLost, Worker, lease, lock_next
from avito_parser.parsing.cards import complete_if_all_read, request_cards
from avito_parser.parsing.models import Finding
from avito_parser.validation.ai import judge_with_ai
from avito_parser.validation.models import Stage, StopWord
from avito_parser.validation.rules.prices import judge_prices
from avito_parser.validation.rules.stop_words import judge_text
from avito_parser.validation.rules.values import Offer
from avito_parser.validation.verdicts import record

logger = logging.getLogger(__name__)

_MOST_REQUESTS_FOR_AN_ARTICLE = 25


def run_validator(llm: LLM | None) -> None:
    membership = Membership(Worker.Kind.VALIDATOR)
    me: Worker | None = None
    try:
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
    finally:
        membership.leave()


def _start_over(membership: Membership) -> Worker:
    me = membership.join()
    Article.objects.filter(worker=me).update(worker=None)
    return me


def validate_next(me: Worker, llm: LLM | None) -> bool:
    """False if no article is waiting."""
    with me.writing():
        article = _claim(me)
    if not article:
        return False
    findings = list(article.findings.order_by("id"))
    _apply_rules(me, article, findings, with_ai=llm is not None)
    try:
        if llm:
            _apply_ai(me, article, findings, llm)
    except LLMError as error:
        logger.warning("%s waits for the AI: %s", article, error)
        with me.writing():
            article.postpone(str(error))
    else:
        with me.writing():
            _conclude(article, findings)
    return True


def _claim(me: Worker) -> Article | None:
    article = lease(lock_next(Article.objects.filter(state__in=AWAITING_VALIDATION).order_by("-priority", "id")), me)
    if article and article.state == State.CATALOG_PARSED:
        article.move_to(State.VALIDATING)
    return article


def _offer(finding: Finding) -> Offer:
    return Offer(finding.listing_id, finding.title, finding.snippet, finding.seller, finding.price)


def _apply_rules(me: Worker, article: Article, findings: Sequence[Finding], with_ai: bool) -> None:
    stop_words = list(StopWord.objects.filter(active=True).order_by("id").values_list("text", flat=True))
    offers = [_offer(finding) for finding in findings]
    by_text = {offer.id: judge_text(offer, stop_words) for offer in offers}
    by_price, reference = judge_prices([o for o in offers if by_text[o.id].passed], settings.PRICE_FLOOR_RATIO)
    with me.writing():
        article.write(ai_checked=with_ai, reference_price=reference)
        record(findings, Stage.MECHANICAL, by_text | by_price)


def _apply_ai(me: Worker, article: Article, findings: Sequence[Finding], llm: LLM) -> None:
    for judgements in judge_with_ai(llm, article, [_offer(each) for each in findings if each.passed is None]):
        with me.writing():
            article.check_lease()
            record(findings, Stage.AI, judgements)


def _conclude(article: Article, findings: Sequence[Finding]) -> None:
    article.release(**UNTROUBLED)
    passed = sum(finding.passed is True for finding in findings)
    logger.info("%s: %d of %d listings passed", article, passed, len(findings))
    if passed < settings.MIN_PASSED_LISTINGS:
        article.move_to(State.REJECTED)
        return
    article.move_to(State.VALIDATED)
    request_cards(article.findings.filter(passed=True), article.priority)
    article.move_to(State.OBJECT_PARSING)
    complete_if_all_read([article.pk])
