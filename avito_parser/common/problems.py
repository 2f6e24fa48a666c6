"""Problems of tasks, proxies, pauses, shops and sources in the reader's language. They are stored in English."""

import re

from django.utils.translation import gettext, gettext_noop

_JOINT = re.compile(r"(; last: |; the last: |; |: )")
_ADDRESS = re.compile(r"\w+://(?:[^/\s]*@)?([^/?\s]*?)(?:[/?]\S*?)?(?=\.?(?:\s|$))")
_VALUE = re.compile(rf"{_ADDRESS.pattern}|“[^”]*”|\bERR_\w+|\b[A-Z]\w+(?:Error|Timeout)\b|\d+(?:\.\d+)?")
# Those whose source puts them together in another way than with gettext_noop and %s.
_COMPOSED = (
    gettext_noop("%s searches in a row were refused or unreadable"),
    gettext_noop("%s cards in a row were refused or unreadable"),
    gettext_noop("%s of %s working proxies were blocked within a day"),
    gettext_noop("a worker crashed on it (%s)"),
    gettext_noop("the operator paused it"),
    gettext_noop("The %s selector is not valid CSS"),
    gettext_noop("The feed is cut or broken at line %s"),
    gettext_noop("The feed cannot be read at line %s"),
    gettext_noop("The feed declares an encoding that cannot be read."),
    gettext_noop("it declares an entity, and those are never expanded."),
    gettext_noop("; last: "),
    gettext_noop("; the last: "),
)


def in_words(problem: str) -> str:
    """Each clause is looked up with %s for its values, so problems stored by any release are translated too."""
    return "".join(map(_clause, _JOINT.split(problem)))


def _clause(text: str) -> str:
    if not text or "%" in _VALUE.sub("", text):
        return text
    return gettext(_VALUE.sub("%s", text)) % tuple(value[0] for value in _VALUE.finditer(text))


def without_paths(problem: str) -> str:
    """A feed's address holds its key."""
    return _ADDRESS.sub(r"https://\1/…", problem)
