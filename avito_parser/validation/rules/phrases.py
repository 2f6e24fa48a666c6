"""Finding the operator's words and phrases in a sentence, in any of their inflections."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from avito_parser.validation.rules.grammar import inflections
from avito_parser.validation.rules.text import SECOND_HAND, Sentence

Meaning = TypeVar("Meaning")
# The spellings that count as one word of a phrase. One that ends in "*" is a stem, and takes any ending.
Forms = frozenset[str]


@dataclass(frozen=True)
class Match(Generic[Meaning]):
    """A phrase found in a sentence: what it means, the index of its first word, and the index after its last."""

    meaning: Meaning
    start: int
    end: int


class PhraseBook(Generic[Meaning]):
    """Phrases to look for, each with its meaning, such as a stop word's kind or a brand.

    Each word is expanded into its inflections once, so that reading a text needs no morphology.
    """

    def __init__(self, phrases: Iterable[tuple[str, Meaning]], inflect: bool) -> None:
        # By each form of a phrase's first word: the forms of its further words, and its meaning.
        self._by_first_word: dict[str, list[tuple[list[Forms], Meaning]]] = defaultdict(list)
        for text, meaning in phrases:
            words = _forms_of_words(Sentence(text), inflect)
            if not words:
                continue
            for first_word in words[0]:
                self._by_first_word[first_word].append((words[1:], meaning))
        self._stems = tuple(key[:-1] for key in self._by_first_word if key.endswith("*"))
        any_stem = "|".join(map(re.escape, self._stems))
        # With no stems, a pattern that matches nothing.
        self._any_stem = re.compile(any_stem or "(?!)")

    def find(self, sentence: Sentence) -> list[Match[Meaning]]:
        """The book's phrases in the sentence, in order and each once. The answer is kept with the sentence."""
        if self not in sentence.known:
            matches = []
            if self._may_be_in(sentence):
                matches = list(dict.fromkeys(self._search(sentence)))
            sentence.known[self] = matches
        return sentence.known[self]

    def _may_be_in(self, sentence: Sentence) -> bool:
        """A quick test that spares most sentences the search."""
        if not self._by_first_word.keys().isdisjoint(sentence.keys):
            return True
        return bool(self._any_stem.search(sentence.joined))

    def _search(self, sentence: Sentence) -> Iterator[Match[Meaning]]:
        for start, key in enumerate(sentence.keys):
            candidates = self._by_first_word.get(key, [])
            if key.startswith(self._stems):
                candidates = candidates + self._starting_with_a_stem_of(key)
            for further_words, meaning in candidates:
                if _goes_on_with(sentence, start + 1, further_words):
                    yield Match(meaning, start, start + 1 + len(further_words))

    def _starting_with_a_stem_of(self, key: str) -> list[tuple[list[Forms], Meaning]]:
        phrases = []
        for stem in self._stems:
            if key.startswith(stem):
                phrases += self._by_first_word[f"{stem}*"]
        return phrases


def _forms_of_words(phrase: Sentence, inflect: bool) -> list[Forms]:
    words = []
    for index, key in enumerate(phrase.keys):
        if inflect and key != SECOND_HAND and not key.endswith("*"):
            words.append(inflections(phrase.quote_word(index).lower()))
        else:
            words.append(frozenset([key]))
    return words


def _goes_on_with(sentence: Sentence, start: int, words: list[Forms]) -> bool:
    """Whether these words stand in the sentence from this index on, with no comma before any of them."""
    if start + len(words) > len(sentence.keys):
        return False
    for index, forms in enumerate(words, start):
        if not _fits(sentence.keys[index], forms) or "," in sentence.gap(index):
            return False
    return True


def _fits(key: str, forms: Forms) -> bool:
    if key in forms:
        return True
    return any(form.endswith("*") and key.startswith(form[:-1]) for form in forms)
