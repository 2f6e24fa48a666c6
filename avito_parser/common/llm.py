"""Asking an OpenAI-compatible model for JSON, and telling apart the ways in which that fails."""

import json
import re
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import starmap
from typing import Any, NamedTuple, Self

import openai
from django.conf import settings
from django.utils.translation import gettext_noop

from avito_parser.common.errors import OperatorError
from avito_parser.common.http import retry_after
from avito_parser.common.text import one_line

_RETRY_DELAY = re.compile(r'"retryDelay":\s*"([\d.]+)s"')
_TOO_LONG = re.compile(r"context[ _](length|size|window)|too (long|large)|token count", re.IGNORECASE)
_NO_CREDIT = re.compile(
    r"insufficient[_ ](quota|balance|credits|funds)|credits? (are|is) depleted|credit balance|key limit exceeded", re.I
)
_FILTERED = re.compile(
    r"content exists risk|content[_ ](filter|policy|management)|flagged|moderation|prohibited_content|blockReason"
    r"|data_inspection|^(safety|blacklist|blocklist)$",
    re.IGNORECASE,
)
_NO_IMAGES = re.compile(
    r"(image|vision|multi-?modal)[^.]{0,60}(not|n't|only) (supported|enabled|allowed)|not a (multi-?modal|vision)"
    r"|(not|n't|no endpoints found that) (support|accept)[^.]{0,30}(image|vision|multi-?modal)"
    r"|unknown variant .image_url|image_url is only|missing data required for image|content.{0,20} must be a string",
    re.IGNORECASE,
)
_BLOCKED = "the provider's safety filter blocked it"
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


class TimedOut(Unavailable):
    """A smaller question may be answered in time."""


@dataclass(frozen=True)
class Provider:
    base_url: str
    model: str
    key: str = field(repr=False)
    proxy: str = field(repr=False)

    @classmethod
    def of_environment(cls) -> Self:
        return cls(settings.AI_BASE_URL, settings.AI_MODEL, settings.GEMINI_API_KEY, settings.AI_PROXY)


def require_key(provider: Provider | None = None) -> None:
    if not (key := (provider or Provider.of_environment()).key):
        raise OperatorError(
            "The AI check needs a key: put GEMINI_API_KEY in .env, or run with --no-ai and set one in the console."
        )
    if not (key.isascii() and key.isprintable()):
        raise OperatorError("GEMINI_API_KEY holds a character that no key has. Copy it again.")


class LLM:
    def __init__(self, provider: Provider | None = None) -> None:
        self.provider = provider = provider or Provider.of_environment()
        require_key(provider)
        # The queue does the retrying; the SDK would wait ten minutes, three times over.
        self._client = openai.OpenAI(
            api_key=provider.key,
            base_url=provider.base_url,
            timeout=settings.AI_TIMEOUT.total_seconds(),
            max_retries=0,
            http_client=openai.DefaultHttpxClient(proxy=provider.proxy) if provider.proxy else None,
        )

    def ask(
        self,
        instructions: str,
        data: Any,
        spend: Callable[[Tokens], None] = lambda tokens: None,
        images: Sequence[tuple[bytes, str]] = (),
    ) -> dict[str, Any]:
        """`spend` is told of every reply, since a useless one is paid for too. Images come with their types."""
        text = json.dumps(data, ensure_ascii=False)
        content: Any = [{"type": "text", "text": text}, *starmap(_image_part, images)] if images else text
        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=self.provider.model,
                messages=[{"role": "system", "content": instructions}, {"role": "user", "content": content}],
                response_format={"type": "json_object"},
            )
        except openai.APIStatusError as error:
            wait = error.response.headers.get("retry-after", "")
            raise self._refusal(error.status_code, error.response.text, wait, bool(images)) from None
        except openai.APIError as error:
            if "407" in str(error.__cause__):
                raise _explain(407, "", "") from None
            if isinstance(error, openai.APITimeoutError):
                raise TimedOut(gettext_noop("The AI service did not answer in time.")) from None
            raise Unavailable(gettext_noop("The AI service cannot be reached.")) from None
        completion = _object_in(response.http_response.text)
        spend(_tokens(completion.get("usage")))
        if fault := _fault_in(completion):
            status = fault.get("code") if isinstance(fault, dict) else None
            raise self._refusal(status if isinstance(status, int) else 502, json.dumps(fault), "", bool(images))
        return _answer(completion)

    def _refusal(self, status: int, body: str, wait_header: str, has_images: bool) -> LLMError:
        if has_images and status not in (401, 402, 429) and _NO_IMAGES.search(body):
            advice = gettext_noop("This model takes no images. Choose one that does, or switch the photo check off.")
            return Unavailable(advice, permanent=True)
        # OpenRouter refuses a key with 401, and with 403 only what its moderation has flagged.
        if status == 403 and "openrouter" in self.provider.base_url and not _NO_CREDIT.search(body):
            return SafetyBlock(_BLOCKED)
        return _explain(status, body.replace(self.provider.key, "…"), wait_header)


def _image_part(data: bytes, content_type: str) -> dict[str, Any]:
    return {"type": "image_url", "image_url": {"url": f"data:{content_type};base64,{b64encode(data).decode()}"}}


def _fault_in(completion: dict[str, Any]) -> Any:
    """A fault in mid-reply comes with status 200."""
    choices = completion.get("choices")
    first = choices[0] if isinstance(choices, list) and choices and isinstance(choices[0], dict) else {}
    return completion.get("error") or first.get("error") or first.get("finish_reason") == "error"


def tokens_in(text: str) -> int:
    """On the high side for Russian, which most tokenisers cut finely."""
    return len(text.encode()) // 3


def _explain(status: int, body: str, wait_header: str) -> LLMError:
    """Gemini's error bodies are lists and other providers' are objects, so they are searched as text."""
    if status == 402 or (status < 500 and _NO_CREDIT.search(body)):
        return Unavailable(gettext_noop("The AI account has no money left."), permanent=True)
    if status in (400, 403, 422, 451, 502) and _FILTERED.search(body):
        return SafetyBlock(_BLOCKED)
    if status == 429:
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
        said = one_line(body)[:300]
        return LLMError(f"the AI service refused the question ({status}): {said}")
    if status == 503:
        return Unavailable(gettext_noop("The AI service is overloaded or down (503)."), retry_after(wait_header))
    return Unavailable(gettext_noop("The AI service fails with an error of its own."), retry_after(wait_header))


def _advice(status: int, body: str) -> str | None:
    if status < 500 and re.search(r"location is not supported|unsupported_country", body):
        return gettext_noop(
            "The AI service refuses this region. Set AI_PROXY, or choose another provider with AI_BASE_URL."
        )
    if status == 401 and "has expired" in body:
        return gettext_noop("The AI key has expired. A token that lasts minutes, as GigaChat's does, cannot be used.")
    if status in (401, 403) or (status == 400 and re.search(r"API_KEY_INVALID|API key", body)):
        return gettext_noop("The AI service refuses the key. Check GEMINI_API_KEY.")
    return {
        404: gettext_noop("The AI service has no model of that name. Check AI_MODEL and AI_BASE_URL."),
        407: gettext_noop("The proxy refuses the password in AI_PROXY."),
    }.get(status)


def _answer(completion: dict[str, Any]) -> dict[str, Any]:
    choices = completion.get("choices")
    if choices == [] or (not choices and _FILTERED.search(json.dumps(completion))):
        raise SafetyBlock(_BLOCKED)
    if not (choices and isinstance(choices, list) and isinstance(choices[0], dict)):
        raise LLMError("the reply holds no answer")
    message, ending = choices[0].get("message"), str(choices[0].get("finish_reason"))
    if ending == "length":
        raise TooLarge("the reply was cut short")
    if not isinstance(message, dict) or _FILTERED.search(ending) or message.get("refusal"):
        raise SafetyBlock(_BLOCKED)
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
