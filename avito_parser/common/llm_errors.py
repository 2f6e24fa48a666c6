"""The ways in which a model fails, and reading them from a provider's error.

A message is stored in English and translated where it is shown. That of `Unavailable` is looked up whole, so it holds
no value, digit, colon or semicolon.
"""

import json
import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.utils.translation import gettext_noop

from avito_parser import environment
from avito_parser.common.http import retry_after
from avito_parser.common.text import one_line

_RETRY_DELAY = re.compile(r'"retryDelay":\s*"([\d.]+)s"')
_TOO_LONG = re.compile(r"context[ _](length|size|window)|too (long|large)|token count", re.IGNORECASE)
_NO_CREDIT = re.compile(
    r"insufficient[_ ](quota|balance|credits|funds)|credits? (are|is) depleted|credit balance", re.IGNORECASE
)
_CAP_REACHED = re.compile(r"spend(ing)? (cap|limit)|(key|budget) limit exceeded", re.IGNORECASE)
FILTERED = re.compile(
    r"content exists risk|content[_ ](filter|policy|management)|flagged|moderation|prohibited_content|blockReason"
    r"|data_inspection|^(safety|blacklist|blocklist)$",
    re.IGNORECASE,
)
_GUARDRAIL = re.compile(r"^request blocked|blocked by.{0,40}guardrail|guardrail.{0,40}block", re.IGNORECASE)
_REGION = re.compile(r"location is not supported|unsupported_country|not available in your region", re.IGNORECASE)
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key")
_NO_PERMISSION = re.compile(r"permission", re.IGNORECASE)
_NO_IMAGES = re.compile(
    r"(image|vision|multi-?modal)[^.]{0,60}(not|n't|only) (supported|enabled|allowed)|not a (multi-?modal|vision)"
    r"|(not|n't|no endpoints found that) (support|accept)[^.]{0,30}(image|vision|multi-?modal)"
    r"|unknown variant .image_url|image_url is only|missing data required for image|content.{0,20} must be a string",
    re.IGNORECASE,
)
_QUOTA_WAIT = timedelta(minutes=15)
_RATE_WAIT = timedelta(seconds=5)
_LONGEST_QUOTE = 200


class LLMError(Exception):
    """This reply is of no use. Asking again may bring a better one."""


class TooLarge(LLMError):
    """The question or its answer did not fit."""


class SafetyBlock(LLMError):
    """The provider refused something in the question."""

    def __init__(self) -> None:
        super().__init__(gettext_noop("the provider's safety filter blocked it"))


class Unavailable(LLMError):
    """No question would be answered now. If it is `permanent`, waiting does not help: the operator must act."""

    def __init__(self, message: str, wait: timedelta = timedelta(0), permanent: bool = False) -> None:
        super().__init__(message)
        self.wait, self.permanent = wait, permanent


class TimedOut(Unavailable):
    """A smaller question may be answered in time."""


@dataclass(frozen=True)
class Refusal:
    """A provider's error. Bodies differ in shape, so most signs are searched for in the text."""

    status: int
    body: str
    wait_header: str = ""

    @property
    def message(self) -> str:
        return str(self._error().get("message") or "")

    @property
    def metadata(self) -> dict[str, Any]:
        metadata = self._error().get("metadata")
        return metadata if isinstance(metadata, dict) else {}

    def _error(self) -> dict[str, Any]:
        try:
            parsed = json.loads(self.body)
        except (ValueError, RecursionError):
            return {}
        # Gemini wraps its error in a list.
        if isinstance(parsed, list) and parsed:
            parsed = parsed[0]
        if isinstance(parsed, dict):
            parsed = parsed.get("error", parsed)
        if isinstance(parsed, str):
            return {"message": parsed}
        return parsed if isinstance(parsed, dict) else {}


def explain(refusal: Refusal, has_images: bool) -> LLMError:
    """What a provider's error means for us."""
    status, body = refusal.status, refusal.body
    # First, because OpenRouter quotes the flagged listing, whose words could pass for any other sign.
    if status == 403 and refusal.metadata.get("reasons"):
        return SafetyBlock()
    if has_images and status not in (401, 402, 429) and _NO_IMAGES.search(body):
        message = gettext_noop("This model takes no images. Choose one that does, or switch the photo check off.")
        return Unavailable(message, permanent=True)
    if status == 402 and "in_flight_budget" in body:
        return _slow_down(refusal)
    if advice := _about_money(refusal):
        return Unavailable(advice, permanent=True)
    if _is_filtered(refusal):
        return SafetyBlock()
    if status == 429 and "PerDay" in body:
        return Unavailable(gettext_noop("The AI key's daily quota is spent."), _QUOTA_WAIT)
    if status == 429:
        return _slow_down(refusal)
    if advice := _about_settings(refusal):
        return Unavailable(advice, permanent=True)
    if status == 413 or (status == 400 and _TOO_LONG.search(body)):
        return TooLarge(gettext_noop("the question is too large for the model"))
    if status in (400, 422):
        return _bad_question(refusal)
    wait = retry_after(refusal.wait_header)
    if status == 503:
        return Unavailable(gettext_noop("The AI service is overloaded or down."), wait)
    return Unavailable(gettext_noop("The AI service fails with an error of its own."), wait)


def _slow_down(refusal: Refusal) -> Unavailable:
    delay = _RETRY_DELAY.search(refusal.body)
    wait = retry_after(delay[1] if delay else refusal.wait_header)
    return Unavailable(gettext_noop("The AI service asks for a slower pace."), wait or _RATE_WAIT)


def _about_money(refusal: Refusal) -> str | None:
    if refusal.status >= 500:
        return None
    if _CAP_REACHED.search(refusal.body) or (refusal.status == 403 and refusal.metadata.get("limit_source")):
        return gettext_noop("The spending limit set at the AI provider is reached. Raise it there.")
    if refusal.status == 402 or _NO_CREDIT.search(refusal.body):
        return gettext_noop("The AI account has no money left.")
    return None


def _is_filtered(refusal: Refusal) -> bool:
    if refusal.status == 403:
        # A firewall's page may hold the same words, and it refuses every question.
        return bool(FILTERED.search(refusal.message) or _GUARDRAIL.search(refusal.message))
    return refusal.status in (400, 422, 451, 502) and bool(FILTERED.search(refusal.body))


def _about_settings(refusal: Refusal) -> str | None:
    """What to mend. A variable is named only if the environment sets it."""
    status, body = refusal.status, refusal.body
    if status < 500 and _REGION.search(body):
        if environment.text("AI_PROXY"):
            return gettext_noop("The AI service refuses this region. Give AI_PROXY a proxy in another country.")
        return gettext_noop("The AI service refuses this region. Set a proxy abroad, or choose another provider.")
    if status == 401 and "has expired" in body:
        return gettext_noop("The AI key has expired. A token that lasts minutes, as GigaChat's does, cannot be used.")
    if status == 403 and (_NO_PERMISSION.search(refusal.message) or not _BAD_KEY.search(body)):
        return gettext_noop("The AI service denies access. Check with the provider that the key may use this model.")
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(body)):
        if environment.text("GEMINI_API_KEY"):
            return gettext_noop("The AI service refuses the key. Check GEMINI_API_KEY.")
        return gettext_noop("The AI service refuses the key. Enter it again in the AI's settings.")
    if status == 404:
        if environment.text("AI_MODEL"):
            return gettext_noop("The AI service has no model of that name. Check AI_MODEL and the provider's address.")
        return gettext_noop("The AI service has no model of that name. Check the model and the provider's address.")
    if status == 407:
        if environment.text("AI_PROXY"):
            return gettext_noop("The proxy refuses the password in AI_PROXY.")
        return gettext_noop("The AI's proxy refuses the password. Enter the proxy again in the AI's settings.")
    return None


def _bad_question(refusal: Refusal) -> LLMError:
    """An error that we do not know, with the provider's own sentence if it gives one."""
    sentence = one_line(refusal.message).partition("{")[0]
    # A stored problem is cut into clauses at these marks when it is translated.
    quote = re.sub(r"[:;] ", ", ", sentence).replace("”", '"')[:_LONGEST_QUOTE].strip(" ,:;[")
    if not quote:
        return LLMError(gettext_noop("the AI service refused the question"))
    return LLMError(gettext_noop("the AI service refused the question, saying %s") % f"“{quote}”")
