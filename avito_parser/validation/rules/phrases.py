"""Finding the operator's words and phrases in a sentence."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, Generic, TypeVar

import pymorphy3

from avito_parser.validation.rules.text import SECOND_HAND, Sentence, fold

Meaning = TypeVar("Meaning")
_PARTICIPLES = {"PRTF", "PRTS"}
_INFLECTED = {"NOUN", "ADJF", "ADJS", "VERB", *_PARTICIPLES}
_PROPER = {"Name", "Surn", "Patr", "Geox", "Orgn", "Trad", "Abbr", "Fixd"}


@dataclass(frozen=True)
class Match(Generic[Meaning]):
    meaning: Meaning
    start: int
    end: int


class PhraseBook(Generic[Meaning]):
    """Each word is expanded into its inflections once, so that reading a text needs no morphology."""

    def __init__(self, phrases: Iterable[tuple[str, Meaning]], inflect: bool) -> None:
        self._by_first_word: dict[str, list[tuple[list[frozenset[str]], Meaning]]] = defaultdict(list)
        for text, meaning in phrases:
            sentence = Sentence(text)
            spelled = [sentence.quote(index, index + 1).lower() for index in range(len(sentence.keys))]
            forms = [
                inflections(word) if inflect and key != SECOND_HAND and not key.endswith("*") else frozenset([key])
                for word, key in zip(spelled, sentence.keys, strict=True)
            ]
            for first in forms[0] if forms else ():
                self._by_first_word[first].append((forms[1:], meaning))
        self._stems = tuple(key[:-1] for key in self._by_first_word if key.endswith("*"))
        self._any_stem = re.compile("|".join(map(re.escape, self._stems)) or "(?!)")

    def find(self, sentence: Sentence) -> list[Match[Meaning]]:
        if self not in sentence.known:
            sentence.known[self] = list(dict.fromkeys(self._search(sentence))) if self._may_be_in(sentence) else []
        return sentence.known[self]

    def _may_be_in(self, sentence: Sentence) -> bool:
        return not self._by_first_word.keys().isdisjoint(sentence.keys) or bool(self._any_stem.search(sentence.joined))

    def _search(self, sentence: Sentence) -> Iterator[Match[Meaning]]:
        keys = sentence.keys
        for start, key in enumerate(keys):
            candidates = self._by_first_word.get(key, [])
            if key.startswith(self._stems):
                stems = (stem for stem in self._stems if key.startswith(stem))
                candidates = [*candidates, *(each for stem in stems for each in self._by_first_word[f"{stem}*"])]
            for rest, meaning in candidates:
                end = start + 1 + len(rest)
                if (
                    end <= len(keys)
                    and all(map(_fits, keys[start + 1 : end], rest))
                    and _is_unbroken(sentence, start, end)
                ):
                    yield Match(meaning, start, end)


def _fits(key: str, forms: frozenset[str]) -> bool:
    return key in forms or any(form.endswith("*") and key.startswith(form[:-1]) for form in forms)


def _is_unbroken(sentence: Sentence, start: int, end: int) -> bool:
    return not any("," in sentence.gap(index) for index in range(start + 1, end))


@cache
def _analyzer() -> Any:
    return pymorphy3.MorphAnalyzer()


@cache
def inflections(word: str) -> frozenset[str]:
    """Forms of the same part of speech only: "восстановленный" must not match "восстановим"."""
    readings = [each for each in _analyzer().parse(word) if each.score >= 0.1 or each.normal_form == word]
    if len(word) < 3 or any(each.tag.POS in ("PREP", "CONJ", "PRCL") for each in readings[:1]):
        return frozenset([fold(word)])
    forms = (
        form.word
        for each in readings
        if each.tag.POS in _INFLECTED
        for form in each.lexeme
        if _is_akin(each.tag, form.tag)
    )
    return frozenset(map(fold, [word, *forms]))


def _is_akin(given: Any, form: Any) -> bool:
    if given.POS in _PARTICIPLES:
        return form.POS in _PARTICIPLES and (form.voice, form.tense) == (given.voice, given.tense)
    if given.POS == "VERB":
        return form.POS == "VERB" and form.tense == given.tense
    return form.POS[:3] == given.POS[:3]


@cache
def is_plural_noun(key: str) -> bool:
    tag = _analyzer().parse(key)[0].tag
    return tag.POS == "NOUN" and (tag.number == "plur" or key.endswith("и"))


@lru_cache(maxsize=50_000)
def common_noun(key: str) -> str:
    """The dictionary form, if the word could be a thing's name in a title."""
    if len(key) < 4 or not _analyzer().word_is_known(key):
        return ""
    best = _analyzer().parse(key)[0]
    is_a_thing = best.tag.POS == "NOUN" and best.tag.case in ("nomn", "accs") and not _PROPER & best.tag.grammemes
    return fold(best.normal_form) if is_a_thing else ""


@lru_cache(maxsize=50_000)
def is_qualifier(key: str) -> bool:
    """An adjective, or a noun in the genitive: "тормозной", "сцепления"."""
    if len(key) < 4 or not _analyzer().word_is_known(key):
        return False
    tag = _analyzer().parse(key)[0].tag
    if tag.POS == "ADJF":
        return key.endswith(("ый", "ий", "ой", "ая", "яя", "ое", "ее", "ые", "ие"))
    return tag.POS == "NOUN" and tag.case == "gent" and not _PROPER & tag.grammemes


@lru_cache(maxsize=50_000)
def may_be_plural(key: str) -> bool:
    return any(each.tag.number == "plur" and each.tag.case == "nomn" for each in _analyzer().parse(key))
