"""A stand-in for an OpenAI-compatible server, with Gemini's ways of failing."""

import json
from base64 import b64decode
from enum import Enum, auto
from typing import Any, NamedTuple

from avito_parser.sandbox.market import VEILED_SIGN
from avito_parser.sandbox.pictures import CATALOGUE, WORN, shown_in
from avito_parser.sandbox.server import Handler, LocalServer, Script

KEY = "sandbox-key"
# A request that holds this always meets the safety block.
UNSAFE_WORD = "запретное-слово"
TOKENS_IN = 100
TOKENS_OUT = 10
_TOKENS_OF_AN_IMAGE = 1120
_INVENTED_ID = 42


class LLMFault(Enum):
    """The ways in which a test can make the server fail."""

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


class _Error(NamedTuple):
    status: int
    message: str
    details: list[dict[str, Any]]


class _Message(NamedTuple):
    text: str
    images: list[bytes]


_DAILY_QUOTA = {"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]}
_ERRORS: dict[LLMFault | None, _Error] = {
    LLMFault.BAD_KEY: _Error(400, "The key is wrong.", [{"reason": "API_KEY_INVALID"}]),
    LLMFault.REFUSED_REGION: _Error(400, "User location is not supported", []),
    LLMFault.RETIRED_MODEL: _Error(404, "No such model.", []),
    LLMFault.RATE_LIMIT: _Error(429, "Too many requests.", [{"retryDelay": "45.8s"}]),
    LLMFault.RATE_LIMIT_WITHOUT_DELAY: _Error(429, "Too many requests.", []),
    LLMFault.DAILY_QUOTA: _Error(429, "Quota spent.", [_DAILY_QUOTA]),
    LLMFault.ECHOED_KEY: _Error(400, f"Bad request from {KEY}.", []),
    LLMFault.SPENT_CREDIT: _Error(429, "Your prepayment credits are depleted.", []),
    LLMFault.NO_IMAGES: _Error(400, "Image input is not supported by this model.", []),
    LLMFault.FILTER_AS_400: _Error(400, "Content Exists Risk", []),
    LLMFault.FILTER_AS_403: _Error(403, "Your input was flagged.", []),
    LLMFault.SERVER_ERROR: _Error(503, "Overloaded.", []),
}


class SandboxLLM(LocalServer):
    """A server that answers our questions by simple rules, and keeps the requests for tests to look at."""

    def __init__(self) -> None:
        self.script = Script[LLMFault]()
        self.requests: list[dict[str, Any]] = []
        self.sources: set[str] = set()
        self.filters_with = LLMFault.SAFETY_BLOCK
        # It hangs on a question with more listings.
        self.most_listings = 10**6
        # It confirms the listings whose descriptions hold this.
        self.vouches_for: str | None = None
        # Tokens by the size of the question and the answer, and not a fixed number.
        self.counts_tokens = False
        super().__init__()

    @property
    def questions(self) -> list[dict[str, Any]]:
        messages = [_last_message(request) for request in self.requests]
        return [json.loads(message.text) for message in messages]

    def answer(self, request: Handler) -> None:
        body = json.loads(request.body)
        self.requests.append(body)
        self.sources.add(request.client_address[0])
        message = _last_message(body)
        question = json.loads(message.text)
        fault = self._fault(request, message)
        is_too_long = len(question.get("listings", ())) > self.most_listings
        if fault is LLMFault.HANG or is_too_long:
            self.hang(request)
        elif fault is LLMFault.BLANK_LINES:
            self._keep_alive(request)
        elif fault is LLMFault.BROKEN_CONNECTION:
            request.close_connection = True
            request.begin(200, {"Content-Length": "1000"})
        elif fault in _ERRORS:
            _reply_with_error(request, _ERRORS[fault])
        elif fault is LLMFault.FAULT_IN_MID_REPLY:
            broken = {"finish_reason": "error", "error": {"code": 502, "message": "Gone."}}
            _reply(request, 200, {"choices": [broken]})
        else:
            content = self._content(question, message.images, fault)
            _reply(request, 200, self._completion(body, content, fault))

    def _fault(self, request: Handler, message: _Message) -> LLMFault | None:
        """The fault that a request meets: the next in the script, unless the request itself calls for another."""
        if request.headers.get("Authorization") != f"Bearer {KEY}":
            return LLMFault.BAD_KEY
        fault = self.script.take()
        if fault is LLMFault.NO_IMAGES and not message.images:
            fault = None
        reaches_the_model = fault not in _ERRORS and fault is not LLMFault.HANG
        if reaches_the_model and UNSAFE_WORD in message.text:
            return self.filters_with
        return fault

    def _completion(self, body: dict[str, Any], content: dict[str, Any], fault: LLMFault | None) -> dict[str, Any]:
        """The whole reply: the model's content, and the tokens that it took."""
        choice = _choice(content, fault)
        completion: dict[str, Any] = {"object": "chat.completion", "choices": [choice]}
        if fault is LLMFault.NO_USAGE:
            return completion
        if self.counts_tokens:
            completion["usage"] = _counted_usage(body, choice)
        else:
            completion["usage"] = _usage(TOKENS_IN, TOKENS_OUT)
        return completion

    def _keep_alive(self, request: Handler) -> None:
        """Send blank lines and no answer, as DeepSeek does under load."""
        request.close_connection = True
        request.begin(200, {"Content-Type": "application/json"})
        while not self.closing.wait(0.05):
            request.wfile.write(b"\n")

    def _content(self, question: dict[str, Any], images: list[bytes], fault: LLMFault | None) -> dict[str, Any]:
        """What the model says to a question on categories, photos or descriptions."""
        if "categories" in question:
            return _mappings(question, fault)
        listings = question["listings"]
        minds_wear = question.get("market") != "used"
        if images:
            return _photo_verdict(listings[0]["id"], images, minds_wear)
        verdicts = _text_verdicts(listings, fault, minds_wear)
        verdicts["confirmed_ids"] = []
        if self.vouches_for:
            verdicts["confirmed_ids"] = _ids_with(self.vouches_for, listings)
        return verdicts


def _last_message(body: dict[str, Any]) -> _Message:
    content = body["messages"][-1]["content"]
    if isinstance(content, str):
        return _Message(content, [])
    images = []
    for attachment in content[1:]:
        data_url = attachment["image_url"]["url"]
        encoded = data_url.partition(",")[2]
        images.append(b64decode(encoded))
    return _Message(content[0]["text"], images)


def _usage(read: int, written: int) -> dict[str, int]:
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _counted_usage(body: dict[str, Any], choice: dict[str, Any]) -> dict[str, int]:
    instructions = body["messages"][0]["content"]
    message = _last_message(body)
    read = _tokens_in(instructions + message.text) + _TOKENS_OF_AN_IMAGE * len(message.images)
    reply = choice.get("message", {}).get("content", "")
    return _usage(read, _tokens_in(reply))


def _tokens_in(text: str) -> int:
    """A text's tokens as Gemini is reported to count: one for a digit, and one for three or four other characters."""
    digits = sum(character.isdigit() for character in text)
    return round((len(text) + 2.5 * digits) / 3.5)


def _photo_verdict(listing_id: int, images: list[bytes], minds_wear: bool) -> dict[str, Any]:
    shown = {shown_in(image) for image in images}
    if minds_wear and WORN in shown:
        return {"passed_ids": [], "rejected": [{"id": listing_id, "reason": "ржавчина и следы установки"}]}
    if shown == {CATALOGUE}:
        return {"catalogue_ids": [listing_id]}
    return {"passed_ids": [listing_id]}


def _reply_with_error(request: Handler, error: _Error) -> None:
    described = {"code": error.status, "message": error.message, "details": error.details}
    _reply(request, error.status, [{"error": described}])


def _reply(request: Handler, status: int, body: Any) -> None:
    request.reply(status, json.dumps(body), {"Content-Type": "application/json"})


def _choice(content: dict[str, Any], fault: LLMFault | None) -> dict[str, Any]:
    """The reply's one choice: the content as text, spoiled as the fault asks."""
    if fault is LLMFault.SAFETY_BLOCK:
        return {"index": 0, "finish_reason": "content_filter"}
    text = json.dumps(content, ensure_ascii=False)
    ending = "stop"
    if fault is LLMFault.EMPTY_REPLY:
        text = ""
        ending = "length"
    elif fault is LLMFault.CUT_REPLY:
        text = text[: len(text) // 2]
        ending = "length"
    elif fault is LLMFault.NOT_JSON:
        text = "Все объявления хороши."
    elif fault is LLMFault.CODE_FENCE:
        text = f"```json\n{text}\n```"
    return {"index": 0, "finish_reason": ending, "message": {"role": "assistant", "content": text}}


def _mappings(question: dict[str, Any], fault: LLMFault | None) -> dict[str, Any]:
    """A category for each name of the question."""
    mappings = []
    for asked in question["names"]:
        category = _category_of(asked["name"], question["categories"])
        if fault is LLMFault.INVENTED_CATEGORY:
            category = "Выдуманная"
        mappings.append({"id": asked["id"], "category": category})
    return {"mappings": mappings}


def _category_of(name: str, categories: list[str]) -> str | None:
    """The first category whose first five letters the name holds."""
    for category in categories:
        if category.lower()[:5] in name.lower():
            return category
    return None


def _text_verdicts(listings: list[dict[str, Any]], fault: LLMFault | None, minds_wear: bool) -> dict[str, Any]:
    """Reject the listings whose descriptions hint at wear, and pass the others."""
    if fault is LLMFault.MISSING_ID:
        listings = listings[1:]
    worn = []
    if minds_wear:
        worn = _ids_with(VEILED_SIGN, listings)
    passed = [listing["id"] for listing in listings if listing["id"] not in worn]
    if fault is LLMFault.INVENTED_ID:
        passed.append(_INVENTED_ID)
    if fault is LLMFault.CONTRADICTORY_ID:
        worn += passed[:1]
    id_type = str if fault is LLMFault.IDS_AS_STRINGS else int
    return {
        "passed_ids": [id_type(listing_id) for listing_id in passed],
        "rejected": [{"id": id_type(listing_id), "reason": "намёк на износ"} for listing_id in worn],
    }


def _ids_with(words: str, listings: list[dict[str, Any]]) -> list[int]:
    """The ids of the listings whose descriptions hold these words."""
    return [listing["id"] for listing in listings if words in listing["description"]]
