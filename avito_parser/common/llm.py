"""Asking an OpenAI-compatible model for JSON, and counting what that costs."""

import asyncio
import json
import re
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import starmap
from typing import Any, NamedTuple, Self

import httpx2
from django.conf import settings

from avito_parser.common.errors import OperatorError
from avito_parser.common.llm_errors import (
    FILTERED,
    LLMError,
    Refusal,
    SafetyBlock,
    TimedOut,
    TooLarge,
    Unavailable,
    explain,
)
from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem

_THINKING = re.compile(r"<(think|thought)>.*?</\1>", re.DOTALL)
_PROXY_PASSWORD = re.compile(r"^407|username/password")
_LONGEST_CONNECT_SECONDS = 20
_TOKENS_PER_IMAGE = 1120
# The length of an answer that never came, against its question's. A usual one is under a tenth, before any thinking.
_LOST_ANSWER_SHARE = 0.25
# A gateway gave up waiting, while the model behind it may have gone on.
_GATEWAY_TIMEOUTS = (408, 504, 524)
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, httpx2.UnsupportedProtocol)


class Tokens(NamedTuple):
    read: int
    written: int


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
        self.provider = provider or Provider.of_environment()
        require_key(self.provider)

    def ask(
        self,
        instructions: str,
        data: Any,
        spend: Callable[[Tokens], None] = lambda tokens: None,
        images: Sequence[tuple[bytes, str]] = (),
    ) -> dict[str, Any]:
        """The model's answer. Images come with their types.

        `spend` is told of every request that the provider may charge for: by its report, or else by an estimate.
        """
        import openai  # noqa: PLC0415 - it would add a third to the start of every command

        text = json.dumps(data, ensure_ascii=False)
        content: Any = [{"type": "text", "text": text}, *starmap(_image_part, images)] if images else text
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": content}]
        read = tokens_in(instructions + text) + _TOKENS_PER_IMAGE * len(images)
        if_lost = Tokens(read, round(read * _LOST_ANSWER_SHARE))
        try:
            body = asyncio.run(self._post(messages))
        except TimeoutError:
            spend(if_lost)
            raise TimedOut(Problem(Code.AI_TIMED_OUT)) from None
        except openai.APIStatusError as error:
            if error.status_code in _GATEWAY_TIMEOUTS:
                spend(if_lost)
            wait = error.response.headers.get("retry-after", "")
            raise self._explain(error.status_code, error.response.text, wait, bool(images)) from None
        except openai.APIError as error:
            if not isinstance(error.__cause__, _NEVER_SENT):
                spend(if_lost)
            raise _connection_fault(error.__cause__) from None
        try:
            completion = _object_in(body)
        except LLMError:
            spend(if_lost)
            raise
        spend(_tokens(completion, if_lost))
        if fault := _fault_in(completion):
            raise self._explain(_status_of(fault), json.dumps(fault), "", bool(images))
        return _answer(completion)

    async def _post(self, messages: list[Any]) -> str:
        """The reply's body, within AI_TIMEOUT in all.

        It is asynchronous because a blocking client can only limit each read, and DeepSeek keeps a slow request alive
        with blank lines.
        """
        import openai  # noqa: PLC0415

        seconds = settings.AI_TIMEOUT.total_seconds()
        client = openai.AsyncOpenAI(
            api_key=self.provider.key,
            base_url=self.provider.base_url,
            # Sooner than the deadline, so that a request which was never sent is not counted as spent.
            timeout=openai.Timeout(None, connect=min(seconds / 2, _LONGEST_CONNECT_SECONDS)),
            # The queue does the retrying.
            max_retries=0,
            http_client=openai.DefaultAsyncHttpxClient(proxy=self.provider.proxy or None),
        )
        create = client.chat.completions.with_raw_response.create
        async with client, asyncio.timeout(seconds):
            response = await create(
                model=self.provider.model, messages=messages, response_format={"type": "json_object"}
            )
        return response.http_response.text

    def _explain(self, status: int, body: str, wait_header: str, has_images: bool) -> LLMError:
        return explain(Refusal(status, body.replace(self.provider.key, "…"), wait_header), has_images)


def _connection_fault(cause: BaseException | None) -> LLMError:
    if isinstance(cause, httpx2.ProxyError) and _PROXY_PASSWORD.search(str(cause)):
        return explain(Refusal(407, ""), has_images=False)
    if isinstance(cause, _NEVER_SENT):
        return Unavailable(Problem(Code.AI_UNREACHABLE))
    return Unavailable(Problem(Code.AI_CONNECTION_BROKE))


def _image_part(data: bytes, content_type: str) -> dict[str, Any]:
    return {"type": "image_url", "image_url": {"url": f"data:{content_type};base64,{b64encode(data).decode()}"}}


def _first_choice(completion: dict[str, Any]) -> dict[str, Any]:
    choices = completion.get("choices")
    return choices[0] if isinstance(choices, list) and choices and isinstance(choices[0], dict) else {}


def _fault_in(completion: dict[str, Any]) -> Any:
    """The error of a fault in mid-reply, which comes with status 200."""
    first = _first_choice(completion)
    return completion.get("error") or first.get("error") or first.get("finish_reason") == "error"


def _status_of(fault: Any) -> int:
    code = fault.get("code") if isinstance(fault, dict) else None
    return code if isinstance(code, int) else 502


def tokens_in(text: str) -> int:
    """On the high side for Russian, which most tokenisers cut finely."""
    return len(text.encode()) // 3


def _answer(completion: dict[str, Any]) -> dict[str, Any]:
    choices = completion.get("choices")
    if choices == [] or (not choices and FILTERED.search(json.dumps(completion))):
        raise SafetyBlock
    if not (choices and isinstance(choices, list) and isinstance(choices[0], dict)):
        raise LLMError(Problem(Code.REPLY_WITHOUT_ANSWER))
    message, ending = choices[0].get("message"), str(choices[0].get("finish_reason"))
    if ending == "length":
        raise TooLarge(Problem(Code.REPLY_CUT))
    if not isinstance(message, dict) or FILTERED.search(ending) or message.get("refusal"):
        raise SafetyBlock
    return _object_in(_THINKING.sub("", str(message.get("content") or "")))


def _object_in(text: str) -> dict[str, Any]:
    """The first JSON object in a text. Models wrap theirs in a code fence or in a polite sentence."""
    if not text.strip():
        raise LLMError(Problem(Code.REPLY_EMPTY))
    try:
        return json.JSONDecoder().raw_decode(text, text.index("{"))[0]
    except (ValueError, RecursionError):
        raise LLMError(Problem(Code.REPLY_NOT_JSON)) from None


def _tokens(completion: dict[str, Any], if_lost: Tokens) -> Tokens:
    """The provider's report, with an estimate for each side that it leaves out or gives as zero."""
    usage = completion.get("usage")
    reported = usage if isinstance(usage, dict) else {}
    counts = {name: count for name, count in reported.items() if isinstance(count, int) and count > 0}
    read = counts.get("prompt_tokens", if_lost.read)
    # Thinking is paid for as output, but Gemini shows it only in the total.
    written = max(counts.get("completion_tokens", 0), counts.get("total_tokens", 0) - read)
    if written or counts.get("total_tokens") == read:
        return Tokens(read, written)
    choice = _first_choice(completion)
    seen = tokens_in(json.dumps(choice.get("message", ""), ensure_ascii=False))
    is_whole = choice.get("finish_reason") == "stop"
    return Tokens(read, seen if is_whole else max(seen, if_lost.written))
