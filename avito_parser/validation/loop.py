"""A validator's process: it stays in the fleet, follows the AI's settings, and takes article after article."""

import logging
import time

from django.conf import settings

from avito_parser.articles.models import Article
from avito_parser.common.llm import LLM
from avito_parser.fleet import ai
from avito_parser.fleet.membership import DATABASE_ERRORS, IDLE_SECONDS, Membership
from avito_parser.fleet.models import LeaseLost, Worker
from avito_parser.validation.current import notice_program
from avito_parser.validation.models import AIFault
from avito_parser.validation.validator import validate_next

logger = logging.getLogger(__name__)

_MOST_REQUESTS_FOR_AN_ARTICLE = 25


def run_validator(may_use_ai: bool) -> None:
    me: Worker | None = None
    with Membership(Worker.Kind.VALIDATOR) as membership:
        while True:
            membership.promise_return(_MOST_REQUESTS_FOR_AN_ARTICLE * settings.AI_TIMEOUT + settings.HEARTBEAT_TIMEOUT)
            try:
                me = me or _start_over(membership)
                busy = validate_next(me, model_as_set_now() if may_use_ai else None)
            except (LeaseLost, *DATABASE_ERRORS) as error:
                logger.warning("Starting over: %s", error)
                me, busy = None, False
            if not busy:
                time.sleep(IDLE_SECONDS)


def model_as_set_now() -> LLM | None:
    """The model that the settings name, or None while the AI is off."""
    provider = ai.terms().provider
    return LLM(provider) if provider.key and ai.is_switched_on() else None


def _start_over(membership: Membership) -> Worker:
    me = membership.join()
    Article.objects.filter(worker=me).update(worker=None)
    # The operator may have mended the key or the model since.
    AIFault.objects.filter(permanent=True).delete()
    notice_program()
    return me
