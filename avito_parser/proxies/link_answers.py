"""What a change-IP link's answer means. Sellers report a failure under status 200 too, each in its own way."""

import json
import re
from typing import Any

from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import NO_PROBLEM, Problem

_UNDER_WAY = re.compile(r"already chang", re.IGNORECASE)
_WEB_PAGE = re.compile(r"<(?:!doctype html|html|head|body|title|h1|div|script)\b", re.IGNORECASE)
_FAILURE = re.compile(
    r"(?<!\bno )(?<!без )\b(?:err\b|error|fail|false\b|invalid|incorrect|wrong|denied|unauthori|forbidden|expired"
    r"|not[ _](?:found|changed|ok)|too[ _](?:many|often|soon|early)|ошибк|неверн|не удал|не найден|слишком)",
    re.IGNORECASE,
)
_ERROR_KEYS = ("error", "errors", "err", "error_code", "error_message")
_OUTCOME_KEYS = ("status", "success", "ok", "result", "code")
_MESSAGE_KEYS = ("message", "msg", "detail")
_NO_ERROR = ("", "0", "false", "none", "null", "ok", "[]", "{}")
_SUCCESS = ("ok", "success", "true")


def problem_in(status: int, text: str) -> Problem:
    """What went wrong, unless the address is being changed. It never repeats the answer, which may hold the link."""
    if _UNDER_WAY.search(text):
        return NO_PROBLEM
    if not 200 <= status < 300:
        return Problem(Code.LINK_STATUS, status)
    try:
        said = json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        if _WEB_PAGE.search(text):
            return Problem(Code.LINK_GIVES_PAGE)
        said = text
    return Problem(Code.LINK_GIVES_ERROR) if _is_failure(said) else NO_PROBLEM


def _is_failure(said: Any) -> bool:
    if not isinstance(said, dict):
        return bool(_FAILURE.search(str(said)))
    fields = {key.lower(): str(value).lower() for key, value in said.items()}
    if any(fields.get(key, "") not in _NO_ERROR for key in _ERROR_KEYS):
        return True
    if "0" in (fields.get("success"), fields.get("ok")):
        return True
    # A nested result holds the modem's details, whose words say nothing of the call.
    outcomes = [fields[key] for key in _OUTCOME_KEYS if key in fields and not fields[key].startswith(("{", "["))]
    if any(_FAILURE.search(outcome) or re.fullmatch(r"[45]\d\d", outcome) for outcome in outcomes):
        return True
    if any(outcome in _SUCCESS for outcome in outcomes):
        return False
    return any(_FAILURE.search(fields.get(key, "")) for key in _MESSAGE_KEYS)
