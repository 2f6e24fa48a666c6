"""A listing's text, cut at the words that made its signals fire. The pieces are plain text, to be escaped."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from avito_parser.reports.reasons import signal_in_words
from avito_parser.validation.rules.signals import RULE_NAMED, Says
from avito_parser.validation.rules.values import Signal

AGAINST, IN_FAVOUR, NEITHER = "warning", "good", "plain"
_WEIGHTIEST_FIRST = (AGAINST, IN_FAVOUR, NEITHER)
_LETTER = r"[^\W\d_]"


class Mark(NamedTuple):
    """A signal, with how it bears on the listing's being an offer in the part's market."""

    signal: Signal
    tone: str
    meaning: str


class Piece(NamedTuple):
    text: str
    mark: Mark | None = None


def marks_of(signals: Iterable[Signal], market: str) -> list[Mark]:
    """Those against the listing come first."""
    marks = [Mark(signal, _tone(signal, market), signal_in_words(signal)) for signal in signals]
    return sorted(marks, key=lambda mark: _WEIGHTIEST_FIRST.index(mark.tone))


def _tone(signal: Signal, market: str) -> str:
    rule = RULE_NAMED.get(signal.name)
    if not rule:
        return AGAINST
    if market not in rule.markets:
        return AGAINST if rule.says is Says.MARKET else NEITHER
    return AGAINST if rule.says in (Says.DOUBT, Says.NO_MARKET) else IN_FAVOUR


def marked(text: str, field: str, marks: Sequence[Mark]) -> list[Piece]:
    """The whole text of a field, in pieces. Where two signals quote the same words, the earlier mark is shown."""
    mark_at: list[Mark | None] = [None] * len(text)
    for mark in reversed(marks):
        if mark.signal.field == field and (found := _find(mark.signal.words, text)):
            mark_at[found.start() : found.end()] = [mark] * len(found[0])
    starts = [at for at in range(len(text)) if at == 0 or mark_at[at] is not mark_at[at - 1]]
    return [Piece(text[start:end], mark_at[start]) for start, end in zip(starts, [*starts[1:], None], strict=False)]


def _find(quote: str, text: str) -> re.Match[str] | None:
    """A quote may be spaced otherwise than the text, and may have been cut out of words that are run together."""
    words = re.findall(r"[^\W_]+", quote)
    if not words:
        return None
    pattern = r"[\W_]*".join(map(re.escape, words))
    return re.search(f"(?<!{_LETTER}){pattern}(?!{_LETTER})", text) or re.search(pattern, text)
