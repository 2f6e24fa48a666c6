"""The ways in which a model fails, and reading them from a provider's error."""

import json
import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from avito_parser import environment
from avito_parser.common.http import retry_after
from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem, ProblemError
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


class LLMError(ProblemError):
    """This reply is of no use. Asking again may bring a better one."""


class TooLarge(LLMError):
    """The question or its answer did not fit."""


class SafetyBlock(LLMError):
    """The provider refused something in the question."""

    def __init__(self) -> None:
        super().__init__(Problem(Code.QUESTION_FILTERED))


class Unavailable(LLMError):
    """No question would be answered now. If it is `permanent`, waiting does not help: the operator must act."""

    def __init__(self, problem: Problem, wait: timedelta = timedelta(0), permanent: bool = False) -> None:
        super().__init__(problem)
        self.wait = wait
        self.permanent = permanent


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
        return Unavailable(Problem(Code.AI_NO_IMAGES), permanent=True)
    if status == 402 and "in_flight_budget" in body:
        return _slow_down(refusal)
    if advice := _about_money(refusal):
        return Unavailable(advice, permanent=True)
    if _is_filtered(refusal):
        return SafetyBlock()
    if status == 429 and "PerDay" in body:
        return Unavailable(Problem(Code.AI_QUOTA_SPENT), _QUOTA_WAIT)
    if status == 429:
        return _slow_down(refusal)
    if advice := _about_settings(refusal):
        return Unavailable(advice, permanent=True)
    if status == 413 or (status == 400 and _TOO_LONG.search(body)):
        return TooLarge(Problem(Code.QUESTION_TOO_LARGE))
    if status in (400, 422):
        return _bad_question(refusal)
    wait = retry_after(refusal.wait_header)
    if status == 503:
        return Unavailable(Problem(Code.AI_OVERLOADED), wait)
    return Unavailable(Problem(Code.AI_SERVER_ERROR), wait)


def _slow_down(refusal: Refusal) -> Unavailable:
    delay = _RETRY_DELAY.search(refusal.body)
    wait = retry_after(delay[1] if delay else refusal.wait_header)
    return Unavailable(Problem(Code.AI_SLOW_DOWN), wait or _RATE_WAIT)


def _about_money(refusal: Refusal) -> Problem | None:
    if refusal.status >= 500:
        return None
    if _CAP_REACHED.search(refusal.body) or (refusal.status == 403 and refusal.metadata.get("limit_source")):
        return Problem(Code.AI_LIMIT_REACHED)
    if refusal.status == 402 or _NO_CREDIT.search(refusal.body):
        return Problem(Code.AI_NO_MONEY)
    return None


def _is_filtered(refusal: Refusal) -> bool:
    if refusal.status == 403:
        # A firewall's page may hold the same words, and it refuses every question.
        return bool(FILTERED.search(refusal.message) or _GUARDRAIL.search(refusal.message))
    return refusal.status in (400, 422, 451, 502) and bool(FILTERED.search(refusal.body))


def _about_settings(refusal: Refusal) -> Problem | None:
    """What to mend. A variable is named only if the environment sets it."""
    status, body = refusal.status, refusal.body
    if status < 500 and _REGION.search(body):
        if environment.text("AI_PROXY"):
            return Problem(Code.AI_REGION_ENV)
        return Problem(Code.AI_REGION)
    if status == 401 and "has expired" in body:
        return Problem(Code.AI_KEY_EXPIRED)
    if status == 403 and (_NO_PERMISSION.search(refusal.message) or not _BAD_KEY.search(body)):
        return Problem(Code.AI_ACCESS_DENIED)
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(body)):
        if environment.text("GEMINI_API_KEY"):
            return Problem(Code.AI_BAD_KEY_ENV)
        return Problem(Code.AI_BAD_KEY)
    if status == 404:
        if environment.text("AI_MODEL"):
            return Problem(Code.AI_NO_MODEL_ENV)
        return Problem(Code.AI_NO_MODEL)
    if status == 407:
        if environment.text("AI_PROXY"):
            return Problem(Code.AI_PROXY_PASSWORD_ENV)
        return Problem(Code.AI_PROXY_PASSWORD)
    return None


def _bad_question(refusal: Refusal) -> LLMError:
    """An error that we do not know, with the provider's own sentence if it gives one."""
    sentence = one_line(refusal.message).partition("{")[0]
    # Problems are joined with these marks, so inside a quote they would mislead.
    quote = re.sub(r"[:;] ", ", ", sentence).replace("”", '"')[:_LONGEST_QUOTE].strip(" ,:;[")
    if not quote:
        return LLMError(Problem(Code.QUESTION_REFUSED))
    return LLMError(Problem(Code.QUESTION_REFUSED_SAYING, f"“{quote}”"))
