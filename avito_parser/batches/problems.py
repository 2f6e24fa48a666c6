"""Problems of tasks, proxies and pauses in the reader's language. They are stored in English."""

import re

from django.utils.translation import gettext, gettext_noop

_JOINT = re.compile(r"(; last: |; the last: |; |: )")
_VALUE = re.compile(r"\bERR_\w+|\b[A-Z]\w+Error\b|\d+(?:\.\d+)?")
# Those whose source puts them together in another way than with gettext_noop and %s.
_COMPOSED = (
    gettext_noop("%s searches in a row were refused or unreadable"),
    gettext_noop("%s cards in a row were refused or unreadable"),
    gettext_noop("%s of %s working proxies were blocked within a day"),
    gettext_noop("a worker crashed on it (%s)"),
    gettext_noop("the operator paused it"),
    gettext_noop("; last: "),
    gettext_noop("; the last: "),
)


def in_words(problem: str) -> str:
    """Each clause is looked up with %s for its values, so problems stored by any release are translated too."""
    return "".join(map(_clause, _JOINT.split(problem)))


def _clause(text: str) -> str:
    template = _VALUE.sub("%s", text)
    return gettext(template) % tuple(_VALUE.findall(text)) if text and "%" not in text else text
