"""What a request to the model costs, and what a provider's error means."""

import json
from contextlib import closing, suppress
from datetime import timedelta

import pytest

from avito_parser.articles.models import Article
from avito_parser.common.llm import LLM, LLMError, Provider, SafetyBlock, TimedOut, Unavailable, tokens_in
from avito_parser.fleet import ai
from avito_parser.sandbox.llm import KEY, LLMFault
from avito_parser.sandbox.server import EVERYTHING, LocalServer
from avito_parser.validation.ai import INSTRUCTIONS
from tests.support.rows import make_due, measure, validate_all

QUESTION = {"listings": []}


class FixedReply(LocalServer):
    def __init__(self, status, body):
        self.status, self.body = status, body if isinstance(body, str) else json.dumps(body)
        super().__init__()

    def answer(self, request):
        request.reply(self.status, self.body, {"Retry-After": "7"})


def outcome_of(status, body):
    """The answer or the error, and what was counted as spent."""
    spent = []
    with closing(FixedReply(status, body)) as server:
        try:
            return LLM(Provider(server.url, "model", KEY, "")).ask(INSTRUCTIONS, QUESTION, spent.append), spent
        except LLMError as error:
            return error, spent


def error(message, **metadata):
    return {"error": {"message": message, "metadata": metadata}}


@pytest.mark.parametrize("fault", ["NO_USAGE", "HANG", "BLANK_LINES", "BROKEN_CONNECTION", "FAULT_IN_MID_REPLY"])
def test_a_request_with_no_report_counts_as_an_estimate(sandbox, llm, settings, fault):
    if fault in ("HANG", "BLANK_LINES"):
        settings.AI_TIMEOUT = timedelta(seconds=1)
    sandbox.llm.script.once(EVERYTHING, LLMFault[fault])
    spent = []
    with suppress(LLMError):
        llm.ask(INSTRUCTIONS, QUESTION, spent.append)
    (tokens,) = spent
    assert tokens.read >= tokens_in(INSTRUCTIONS)
    assert tokens.written > 0


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (200, '{"choices": [{"mess'),
        (200, "\n\n"),
        (200, {"choices": [{"finish_reason": "length"}], "usage": {"prompt_tokens": 0, "completion_tokens": 0}}),
        (504, "Gateway Timeout"),
    ],
)
def test_a_cut_or_lost_reply_counts_too(status, body):
    _error, (tokens,) = outcome_of(status, body)
    assert min(tokens) > 0


def test_a_request_that_was_never_sent_costs_nothing():
    with closing(FixedReply(200, "")) as gone:
        llm = LLM(Provider(gone.url, "model", KEY, ""))
    spent = []
    with pytest.raises(Unavailable, match="cannot be reached"):
        llm.ask(INSTRUCTIONS, QUESTION, spent.append)
    assert spent == []


def test_blank_lines_do_not_put_the_deadline_off(sandbox, llm, settings):
    settings.AI_TIMEOUT = timedelta(seconds=0.5)
    sandbox.llm.script.once(EVERYTHING, LLMFault.BLANK_LINES)
    with pytest.raises(TimedOut):
        llm.ask(INSTRUCTIONS, QUESTION)


@pytest.mark.parametrize("fault", [LLMFault.NO_USAGE, LLMFault.HANG])
def test_a_budget_holds_with_no_reports(market, sandbox, llm, settings, fault):
    if fault is LLMFault.HANG:
        settings.AI_TIMEOUT = timedelta(seconds=1)
    ai.store(daily_budget=0.00001)
    numbers = ["1K0615301", "1K0615302"]
    for number in numbers:
        market.stock(number, good=2)
    sandbox.llm.script.always(EVERYTHING, fault)
    measure(market, *numbers, llm=llm)
    make_due(Article)
    validate_all(llm)
    assert (len(sandbox.llm.requests), ai.is_over_daily_budget()) == (1, True)


@pytest.mark.parametrize(
    "body",
    [
        error("Forbidden", reasons=["violence"], flagged_input="insufficient funds, spending cap"),
        error("Request blocked: prompt injection patterns detected"),
        error("Blocked by a guardrail"),
    ],
)
def test_a_403_is_a_filter_where_it_says_so(body):
    assert isinstance(outcome_of(403, body)[0], SafetyBlock)


@pytest.mark.parametrize(
    ("status", "body", "words"),
    [
        (403, error("Guardrail budget is blocking", limit_source="openrouter_guardrail_budget"), "spending limit"),
        (403, error("Key limit exceeded (total limit)"), "spending limit"),
        (403, error("This API key lacks the permission"), "denies access"),
        (403, "<h1>Request blocked.</h1> Your address is flagged.", "denies access"),
        (403, {"error": {"code": "unsupported_country_region_territory"}}, "this region"),
        (402, error("Insufficient credits", limit_source="openrouter_credits"), "no money"),
        (429, [error("Your project has exceeded its monthly spending cap.")], "spending limit"),
        (429, [error("Your prepayment credits are depleted.")], "no money"),
    ],
)
def test_an_error_that_waiting_does_not_cure_is_named_and_costs_nothing(status, body, words):
    fault, spent = outcome_of(status, body)
    assert words in str(fault)
    assert (fault.permanent, spent) == (True, [])


@pytest.mark.parametrize(
    ("status", "body", "seconds"),
    [
        (402, error("Busy", reason="in_flight_budget_exhausted", limit_source="openrouter_in_flight_budget"), 7),
        (429, error("Rate limit exceeded", limit_source="upstream"), 7),
        (200, {"error": {"code": 429, "message": "Rate limit exceeded"}}, 5),
        (200, {"error": {"code": "server_error", "message": "Provider disconnected"}}, 0),
    ],
)
def test_an_error_that_passes_is_waited_out(status, body, seconds):
    fault, _spent = outcome_of(status, body)
    assert (fault.permanent, fault.wait.total_seconds()) == (False, seconds)


def test_an_unknown_error_is_quoted_without_its_json():
    fault, _spent = outcome_of(400, [error('Unknown field: seed; see {"code": 3}')])
    assert str(fault) == "the AI service refused the question, saying “Unknown field, seed, see”"


@pytest.mark.parametrize(
    ("status", "body", "name"),
    [
        (401, "", "GEMINI_API_KEY"),
        (404, "", "AI_MODEL"),
        (407, "", "AI_PROXY"),
        (400, "User location is not supported", "AI_PROXY"),
    ],
)
def test_a_variable_is_named_only_if_the_environment_sets_it(monkeypatch, status, body, name):
    monkeypatch.delenv(name, raising=False)
    assert "_" not in str(outcome_of(status, body)[0])
    monkeypatch.setenv(name, "given")
    assert name in str(outcome_of(status, body)[0])
