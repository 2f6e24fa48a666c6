"""Asking an OpenAI-compatible model for JSON, and telling apart the ways in which that fails."""

import json
import re
from collections.abc import Callable
from datetime import timedelta
from typing import Any, NamedTuple

import openai
from django.conf import settings
from django.utils.translation import gettext_noop

from avito_parser.common.errors import OperatorError
from avito_parser.common.http import retry_after
from avito_parser.common.text import one_line

_RETRY_DELAY = re.compile(r'"retryDelay":\s*"([\d.]+)s"')
_TOO_LONG = re.compile(r"context[ _](length|size|window)|too (long|large)|token count", re.IGNORECASE)
_THINKING = re.compile(r"<(think|thought)>.*?</\1>", re.DOTALL)
_QUOTA_WAIT = timedelta(minutes=15)
_RATE_WAIT = timedelta(seconds=5)


class Tokens(NamedTuple):
    read: int
    written: int


class LLMError(Exception):
    """This reply is of no use. Asking again may bring a better one."""


class TooLarge(LLMError):
    """The question or its answer did not fit."""


class SafetyBlock(LLMError):
    """The provider refused something in the question."""


class Unavailable(LLMError):
    """No question would be answered now. If it is `permanent`, waiting does not help: the operator must act.

    The message is stored in English and translated where it is shown, so it can hold no placeholder.
    """

    def __init__(self, message: str, wait: timedelta = timedelta(0), permanent: bool = False) -> None:
        super().__init__(message)
        self.wait, self.permanent = wait, permanent


def require_key() -> None:
    if not settings.GEMINI_API_KEY:
        raise OperatorError("The AI check needs a key: put GEMINI_API_KEY in .env, or run with --no-ai.")
    if not (settings.GEMINI_API_KEY.isascii() and settings.GEMINI_API_KEY.isprintable()):
        raise OperatorError("GEMINI_API_KEY holds a character that no key has. Copy it again.")


class LLM:
    def __init__(self) -> None:
        require_key()
        # The queue does the retrying; the SDK would wait ten minutes, three times over.
        self._client = openai.OpenAI(
            api_key=settings.GEMINI_API_KEY,
            base_url=settings.AI_BASE_URL,
            timeout=settings.AI_TIMEOUT.total_seconds(),
            max_retries=0,
            http_client=openai.DefaultHttpxClient(proxy=settings.AI_PROXY) if settings.AI_PROXY else None,
        )

    def ask(
        self, instructions: str, data: Any, spend: Callable[[Tokens], None] = lambda tokens: None
    ) -> dict[str, Any]:
        """`spend` is told of every reply, since a useless one is paid for too."""
        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=settings.AI_MODEL,
                messages=[
                    {"role": "system", "content": instructions},
                    {"role": "user", "content": json.dumps(data, ensure_ascii=False)},
                ],
                response_format={"type": "json_object"},
            )
        except openai.APIStatusError as error:
            raise _explain(
                error.status_code, error.response.text, error.response.headers.get("retry-after", "")
            ) from None
        except openai.APIError as error:
            if "407" in str(error.__cause__):
                raise _explain(407, "", "") from None
            if isinstance(error, openai.APITimeoutError):
                raise Unavailable(gettext_noop("The AI service did not answer in time.")) from None
            raise Unavailable(gettext_noop("The AI service cannot be reached.")) from None
        completion = _object_in(response.http_response.text)
        spend(_tokens(completion.get("usage")))
        return _answer(completion)


def _explain(status: int, body: str, wait_header: str) -> LLMError:
    """Gemini's error bodies are lists and other providers' are objects, so they are searched as text."""
    if status == 429 and "insufficient_quota" not in body:
        if "PerDay" in body:
            return Unavailable(gettext_noop("The AI key's daily quota is spent."), _QUOTA_WAIT)
        delay = _RETRY_DELAY.search(body)
        return Unavailable(
            gettext_noop("The AI service asks for a slower pace."),
            retry_after(delay[1] if delay else wait_header) or _RATE_WAIT,
        )
    if advice := _advice(status, body):
        return Unavailable(advice, permanent=True)
    if status == 413 or (status == 400 and _TOO_LONG.search(body)):
        return TooLarge("the question is too large for the model")
    if status in (400, 422):
        said = one_line(body.replace(settings.GEMINI_API_KEY, "…"))[:300]
        return LLMError(f"the AI service refused the question ({status}): {said}")
    if status == 503:
        return Unavailable(gettext_noop("The AI service is overloaded or down (503)."), retry_after(wait_header))
    return Unavailable(gettext_noop("The AI service fails with an error of its own."), retry_after(wait_header))


def _advice(status: int, body: str) -> str | None:
    if status < 500 and re.search(r"location is not supported|unsupported_country", body):
        return gettext_noop(
            "The AI service refuses this region. Set AI_PROXY, or choose another provider with AI_BASE_URL."
        )
    if status in (401, 403) or (status == 400 and re.search(r"API_KEY_INVALID|API key", body)):
        return gettext_noop("The AI service refuses the key. Check GEMINI_API_KEY.")
    return {
        402: gettext_noop("The AI account has no money left."),
        404: gettext_noop("The AI service has no model of that name. Check AI_MODEL and AI_BASE_URL."),
        407: gettext_noop("The proxy refuses the password in AI_PROXY."),
        429: gettext_noop("The AI account has no money left."),
    }.get(status)


def _answer(completion: dict[str, Any]) -> dict[str, Any]:
    choices = completion.get("choices")
    if not (choices and isinstance(choices, list) and isinstance(choices[0], dict)):
        raise LLMError("the reply holds no answer")
    message, ending = choices[0].get("message"), str(choices[0].get("finish_reason"))
    if ending == "length":
        raise TooLarge("the reply was cut short")
    if not isinstance(message, dict) or ending.startswith("content_filter") or message.get("refusal"):
        raise SafetyBlock("the provider's safety filter blocked it")
    return _object_in(_THINKING.sub("", str(message.get("content") or "")))


def _object_in(text: str) -> dict[str, Any]:
    """Models wrap their JSON in a code fence or in a polite sentence."""
    try:
        return json.JSONDecoder().raw_decode(text, text.index("{"))[0]
    except (ValueError, RecursionError):
        raise LLMError("the reply is not JSON" if text.strip() else "the reply is empty") from None


def _tokens(usage: Any) -> Tokens:
    counts = {name: count for name, count in usage.items() if isinstance(count, int)} if isinstance(usage, dict) else {}
    read = counts.get("prompt_tokens", 0)
    # Thinking is paid for as output, but Gemini shows it only in the total.
    return Tokens(read, max(counts.get("completion_tokens", 0), counts.get("total_tokens", 0) - read))
