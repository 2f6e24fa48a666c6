"""A stand-in for an OpenAI-compatible server, with Gemini's ways of failing."""

import json
from base64 import b64decode
from enum import Enum, auto
from typing import Any

from avito_parser.sandbox.market import VEILED_SIGN
from avito_parser.sandbox.pictures import CATALOGUE, WORN, shown_in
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
    SPENT_CREDIT = auto()
    # Met only by a question with images.
    NO_IMAGES = auto()
    # Other providers' ways.
    FILTER_AS_400 = auto()
    FILTER_AS_403 = auto()
    FAULT_IN_MID_REPLY = auto()
    NO_USAGE = auto()
    BLANK_LINES = auto()
    BROKEN_CONNECTION = auto()


_F = LLMFault
_ERRORS: dict[LLMFault | None, tuple[int, str, list[dict[str, Any]]]] = {
    _F.BAD_KEY: (400, "The key is wrong.", [{"reason": "API_KEY_INVALID"}]),
    _F.REFUSED_REGION: (400, "User location is not supported", []),
    _F.RETIRED_MODEL: (404, "No such model.", []),
    _F.RATE_LIMIT: (429, "Too many requests.", [{"retryDelay": "45.8s"}]),
    _F.RATE_LIMIT_WITHOUT_DELAY: (429, "Too many requests.", []),
    _F.DAILY_QUOTA: (429, "Quota spent.", [{"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]}]),
    _F.ECHOED_KEY: (400, f"Bad request from {KEY}.", []),
    _F.SPENT_CREDIT: (429, "Your prepayment credits are depleted.", []),
    _F.NO_IMAGES: (400, "Image input is not supported by this model.", []),
    _F.FILTER_AS_400: (400, "Content Exists Risk", []),
    _F.FILTER_AS_403: (403, "Your input was flagged.", []),
    _F.SERVER_ERROR: (503, "Overloaded.", []),
}


class SandboxLLM(LocalServer):
    def __init__(self) -> None:
        self.script = Script[LLMFault]()
        self.requests: list[dict[str, Any]] = []
        self.sources: set[str] = set()
        self.filters_with = _F.SAFETY_BLOCK
        # It hangs on a question with more listings.
        self.most_listings = 10**6
        # It confirms the listings whose descriptions hold this.
        self.vouches_for: str | None = None
        # Tokens by the size of the question and the answer, and not a fixed number.
        self.counts_tokens = False
        super().__init__()

    @property
    def questions(self) -> list[dict[str, Any]]:
        return [json.loads(_parts(request)[0]) for request in self.requests]

    def answer(self, request: Handler) -> None:
        asked = json.loads(request.body)
        self.requests.append(asked)
        self.sources.add(request.client_address[0])
        text, images = _parts(asked)
        question = json.loads(text)
        fault = self.script.take() if request.headers.get("Authorization") == f"Bearer {KEY}" else _F.BAD_KEY
        fault = None if fault is _F.NO_IMAGES and not images else fault
        fault = self.filters_with if UNSAFE_WORD in text and fault not in (*_ERRORS, _F.HANG) else fault
        if fault is _F.HANG or len(question.get("listings", ())) > self.most_listings:
            self.hang(request)
        elif fault is _F.BLANK_LINES:
            self._keep_alive(request)
        elif fault is _F.BROKEN_CONNECTION:
            request.close_connection = True
            request.begin(200, {"Content-Length": "1000"})
        elif fault in _ERRORS:
            status, message, details = _ERRORS[fault]
            _reply(request, status, [{"error": {"code": status, "message": message, "details": details}}])
        elif fault is _F.FAULT_IN_MID_REPLY:
            _reply(request, 200, {"choices": [{"finish_reason": "error", "error": {"code": 502, "message": "Gone."}}]})
        else:
            choice = _choice(self._answer(question, images, fault), fault)
            read, written = _sizes(asked, choice) if self.counts_tokens else (TOKENS_IN, TOKENS_OUT)
            usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
            report = {} if fault is _F.NO_USAGE else {"usage": usage}
            _reply(request, 200, {"object": "chat.completion", "choices": [choice], **report})

    def _keep_alive(self, request: Handler) -> None:
        """Send blank lines and no answer, as DeepSeek does under load."""
        request.close_connection = True
        request.begin(200, {"Content-Type": "application/json"})
        while not self.closing.wait(0.05):
            request.wfile.write(b"\n")

    def _answer(self, question: dict[str, Any], images: list[bytes], fault: LLMFault | None) -> dict[str, Any]:
        if "categories" in question:
            return _mappings(question, fault)
        listings = question["listings"]
        minds_wear = question.get("market") != "used"
        if images:
            return _sight(listings[0]["id"], set(map(shown_in, images)), minds_wear)
        vouched = [each["id"] for each in listings if self.vouches_for and self.vouches_for in each["description"]]
        return _verdicts(listings, fault, minds_wear) | {"confirmed_ids": vouched}


def _parts(request: dict[str, Any]) -> tuple[str, list[bytes]]:
    if isinstance(content := request["messages"][-1]["content"], str):
        return content, []
    return content[0]["text"], [b64decode(each["image_url"]["url"].partition(",")[2]) for each in content[1:]]


def _sizes(request: dict[str, Any], choice: dict[str, Any]) -> tuple[int, int]:
    """As Gemini is reported to count: a token for a digit, for three or four other characters, 1,120 for an image."""
    text, images = _parts(request)
    read, written = request["messages"][0]["content"] + text, choice.get("message", {}).get("content", "")
    sizes = [round((len(each) + 2.5 * sum(map(str.isdigit, each))) / 3.5) for each in (read, written)]
    return sizes[0] + 1120 * len(images), sizes[1]


def _sight(id: int, shown: set[str], minds_wear: bool) -> dict[str, Any]:
    if minds_wear and WORN in shown:
        return {"passed_ids": [], "rejected": [{"id": id, "reason": "ржавчина и следы установки"}]}
    return {"catalogue_ids" if shown == {CATALOGUE} else "passed_ids": [id]}


def _reply(request: Handler, status: int, body: Any) -> None:
    request.reply(status, json.dumps(body), {"Content-Type": "application/json"})


def _choice(answer: dict[str, Any], fault: LLMFault | None) -> dict[str, Any]:
    if fault is _F.SAFETY_BLOCK:
        return {"index": 0, "finish_reason": "content_filter"}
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


def _verdicts(listings: list[dict[str, Any]], fault: LLMFault | None, minds_wear: bool) -> dict[str, Any]:
    spell = str if fault is _F.IDS_AS_STRINGS else int
    answered = listings[1:] if fault is _F.MISSING_ID else listings
    worn = [each["id"] for each in answered if minds_wear and VEILED_SIGN in each["description"]]
    passed = [each["id"] for each in answered if each["id"] not in worn] + [42] * (fault is _F.INVENTED_ID)
    if fault is _F.CONTRADICTORY_ID:
        worn += passed[:1]
    return {
        "passed_ids": [*map(spell, passed)],
        "rejected": [{"id": spell(id), "reason": "намёк на износ"} for id in worn],
    }
