"""A stand-in for an OpenAI-compatible server, with Gemini's ways of failing."""

import json
from enum import Enum, auto
from typing import Any

from avito_parser.sandbox.market import VEILED_SIGN
from avito_parser.sandbox.server import Handler, LocalServer, Script

KEY = "sandbox-key"
# A request that holds this always meets the safety block.
UNSAFE_WORD = "запретное-слово"
TOKENS_IN, TOKENS_OUT = 100, 10


class LLMFault(Enum):
    BAD_KEY = auto()
    REFUSED_REGION = auto()
    RETIRED_MODEL = auto()
    RATE_LIMIT = auto()
    RATE_LIMIT_WITHOUT_DELAY = auto()
    DAILY_QUOTA = auto()
    SERVER_ERROR = auto()
    HANG = auto()
    SAFETY_BLOCK = auto()
    EMPTY_REPLY = auto()
    CUT_REPLY = auto()
    NOT_JSON = auto()
    CODE_FENCE = auto()
    IDS_AS_STRINGS = auto()
    INVENTED_ID = auto()
    MISSING_ID = auto()
    CONTRADICTORY_ID = auto()
    ECHOED_KEY = auto()
    INVENTED_CATEGORY = auto()


_F = LLMFault
_ERRORS: dict[LLMFault | None, tuple[int, str, list[dict[str, Any]]]] = {
    _F.BAD_KEY: (400, "The key is wrong.", [{"reason": "API_KEY_INVALID"}]),
    _F.REFUSED_REGION: (400, "User location is not supported", []),
    _F.RETIRED_MODEL: (404, "No such model.", []),
    _F.RATE_LIMIT: (429, "Too many requests.", [{"retryDelay": "45.8s"}]),
    _F.RATE_LIMIT_WITHOUT_DELAY: (429, "Too many requests.", []),
    _F.DAILY_QUOTA: (429, "Quota spent.", [{"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]}]),
    _F.ECHOED_KEY: (400, f"Bad request from {KEY}.", []),
    _F.SERVER_ERROR: (503, "Overloaded.", []),
}


class SandboxLLM(LocalServer):
    def __init__(self) -> None:
        self.script = Script[LLMFault]()
        self.requests: list[dict[str, Any]] = []
        self.sources: set[str] = set()
        super().__init__()

    @property
    def questions(self) -> list[dict[str, Any]]:
        return [json.loads(request["messages"][-1]["content"]) for request in self.requests]

    def answer(self, request: Handler) -> None:
        asked = json.loads(request.body)
        self.requests.append(asked)
        self.sources.add(request.client_address[0])
        question = asked["messages"][-1]["content"]
        fault = self.script.take() if request.headers.get("Authorization") == f"Bearer {KEY}" else _F.BAD_KEY
        if fault is _F.HANG:
            self.hang(request)
        elif fault in _ERRORS:
            status, message, details = _ERRORS[fault]
            _reply(request, status, [{"error": {"code": status, "message": message, "details": details}}])
        else:
            choice = _choice(json.loads(question), _F.SAFETY_BLOCK if UNSAFE_WORD in question else fault)
            usage = {
                "prompt_tokens": TOKENS_IN,
                "completion_tokens": TOKENS_OUT,
                "total_tokens": TOKENS_IN + TOKENS_OUT,
            }
            _reply(request, 200, {"object": "chat.completion", "choices": [choice], "usage": usage})


def _reply(request: Handler, status: int, body: Any) -> None:
    request.reply(status, json.dumps(body), {"Content-Type": "application/json"})


def _choice(question: dict[str, Any], fault: LLMFault | None) -> dict[str, Any]:
    if fault is _F.SAFETY_BLOCK:
        return {"index": 0, "finish_reason": "content_filter"}
    answer = _mappings(question, fault) if "categories" in question else _verdicts(question["listings"], fault)
    text = json.dumps(answer, ensure_ascii=False)
    spoiled: dict[LLMFault | None, str] = {
        _F.EMPTY_REPLY: "",
        _F.CUT_REPLY: text[: len(text) // 2],
        _F.NOT_JSON: "Все объявления хороши.",
        _F.CODE_FENCE: f"```json\n{text}\n```",
    }
    ending = "length" if fault in (_F.EMPTY_REPLY, _F.CUT_REPLY) else "stop"
    return {"index": 0, "finish_reason": ending, "message": {"role": "assistant", "content": spoiled.get(fault, text)}}


def _mappings(question: dict[str, Any], fault: LLMFault | None) -> dict[str, Any]:
    """A name belongs to the first category whose first five letters it holds."""

    def category(name: str) -> str | None:
        if fault is _F.INVENTED_CATEGORY:
            return "Выдуманная"
        return next((each for each in question["categories"] if each.lower()[:5] in name.lower()), None)

    return {"mappings": [{"id": each["id"], "category": category(each["name"])} for each in question["names"]]}


def _verdicts(listings: list[dict[str, Any]], fault: LLMFault | None) -> dict[str, Any]:
    spell = str if fault is _F.IDS_AS_STRINGS else int
    answered = listings[1:] if fault is _F.MISSING_ID else listings
    worn = [each["id"] for each in answered if VEILED_SIGN in each["description"]]
    passed = [each["id"] for each in answered if each["id"] not in worn] + [42] * (fault is _F.INVENTED_ID)
    if fault is _F.CONTRADICTORY_ID:
        worn += passed[:1]
    return {
        "passed_ids": [*map(spell, passed)],
        "rejected": [{"id": spell(id), "reason": "намёк на износ"} for id in worn],
    }
