"""What went wrong with a task, a search, a proxy, the AI or a shop, as a code with its values."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.utils.translation import gettext

from avito_parser.common.problem_codes import Code
from avito_parser.common.text import storable

# An address, with its host as the group: https://user:password@shop.ru/feed.xml?key=1
_ADDRESS = re.compile(r"\w+://(?:[^/\s]*@)?([^/?\s]*?)(?:[/?]\S*?)?(?=\.?(?:\s|$))")


@dataclass(frozen=True, init=False)
class Problem:
    """A code, and a value for each %s of its wording: `Problem(Code.SEARCH_SHORT, 3, 40)`.

    A value is kept as text, unless it is another problem. `str()` gives the wording in the active language.
    """

    code: Code
    values: tuple["str | Problem", ...]

    def __init__(self, code: Code, *values: object) -> None:
        if len(values) != code.value.count("%s"):
            raise TypeError(f"{code} does not take {len(values)} values")
        kept = tuple(value if isinstance(value, Problem) else storable(str(value)) for value in values)
        # The class is frozen, which forbids a plain assignment.
        object.__setattr__(self, "code", code)
        object.__setattr__(self, "values", kept)

    def __bool__(self) -> bool:
        return self.code is not Code.NONE

    def __str__(self) -> str:
        return gettext(self.code.value) % self.values

    @property
    def english(self) -> str:
        """The wording for logs, JSON and the API, whichever language is active."""
        values = tuple(value.english if isinstance(value, Problem) else value for value in self.values)
        return self.code.value % values


NO_PROBLEM = Problem(Code.NONE)


class ProblemError(Exception):
    """An error whose problem will be stored. Its own text is in English."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.english)
        self.problem = problem


def problem_of_error(error: Exception) -> Problem:
    """The error's own problem, or else its text."""
    if isinstance(error, ProblemError):
        return error.problem
    return Problem(Code.TEXT, str(error) or type(error).__name__)


def encode(problem: Problem) -> str:
    """The stored form: JSON such as ["SEARCH_SHORT", "3", "40"], or the empty string for no problem."""
    if not problem:
        return ""
    return json.dumps(_as_list(problem), ensure_ascii=False)


@lru_cache(maxsize=1000)
def decode(stored: str) -> Problem:
    """The problem of a stored form. Any other text, as SQL written by hand may leave, is shown as it is."""
    if not stored:
        return NO_PROBLEM
    try:
        return _from_list(json.loads(stored))
    except (ValueError, LookupError, TypeError):
        return Problem(Code.TEXT, stored)


def _as_list(problem: Problem) -> list[Any]:
    values = [_as_list(value) if isinstance(value, Problem) else value for value in problem.values]
    return [problem.code.name, *values]


def _from_list(items: list[Any]) -> Problem:
    values = [_from_list(item) if isinstance(item, list) else item for item in items[1:]]
    return Problem(Code[items[0]], *values)


def without_paths(text: str) -> str:
    """The text with each address cut down to its host, since a feed's address holds its key."""
    return _ADDRESS.sub(r"https://\1/…", text)
