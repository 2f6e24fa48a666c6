"""Russian grammar of single words, from pymorphy3's dictionary. The tags are OpenCorpora's."""

from functools import cache, lru_cache
from typing import Any

import pymorphy3

from avito_parser.validation.rules.text import fold

_PARTICIPLES = {"PRTF", "PRTS"}
# Nouns, full and short adjectives, verbs and participles.
_INFLECTED = {"NOUN", "ADJF", "ADJS", "VERB", *_PARTICIPLES}
# Prepositions, conjunctions and particles.
_FUNCTION_WORDS = ("PREP", "CONJ", "PRCL")
# Names of people, places, firms and goods, abbreviations, and words that never change.
_PROPER = {"Name", "Surn", "Patr", "Geox", "Orgn", "Trad", "Abbr", "Fixd"}
_NOMINATIVE_ENDINGS = ("ый", "ий", "ой", "ая", "яя", "ое", "ее", "ые", "ие")
# A word can often be parsed in several ways. Those that are less likely than this are passed over.
_LEAST_LIKELIHOOD = 0.1
_SHORTEST_INFLECTED = 3
_SHORTEST_LOOKED_UP = 4


@cache
def _analyzer() -> Any:
    return pymorphy3.MorphAnalyzer()


@cache
def inflections(word: str) -> frozenset[str]:
    """The word's forms, folded. Only those of the same part of speech: "восстановленный" is not "восстановим"."""
    parses = _analyzer().parse(word)
    likely = [parse for parse in parses if parse.score >= _LEAST_LIKELIHOOD or parse.normal_form == word]
    if len(word) < _SHORTEST_INFLECTED or (likely and likely[0].tag.POS in _FUNCTION_WORDS):
        return frozenset([fold(word)])

    forms = {fold(word)}
    for parse in likely:
        if parse.tag.POS not in _INFLECTED:
            continue
        for form in parse.lexeme:
            if _is_akin(parse.tag, form.tag):
                forms.add(fold(form.word))
    return frozenset(forms)


def _is_akin(given: Any, form: Any) -> bool:
    """Whether two tags are of one part of speech and, for verbs and participles, of one tense."""
    if given.POS in _PARTICIPLES:
        return form.POS in _PARTICIPLES and form.voice == given.voice and form.tense == given.tense
    if given.POS == "VERB":
        return form.POS == "VERB" and form.tense == given.tense
    # Full and short adjectives, ADJF and ADJS, count as one.
    return form.POS[:3] == given.POS[:3]


@cache
def is_plural_noun(key: str) -> bool:
    tag = _analyzer().parse(key)[0].tag
    return tag.POS == "NOUN" and (tag.number == "plur" or key.endswith("и"))


@lru_cache(maxsize=50_000)
def common_noun(key: str) -> str:
    """The word's dictionary form if it could be a thing's name in a title, and otherwise nothing."""
    if not _is_in_the_dictionary(key):
        return ""
    best = _analyzer().parse(key)[0]
    if best.tag.POS != "NOUN" or best.tag.case not in ("nomn", "accs") or _PROPER & best.tag.grammemes:
        return ""
    return fold(best.normal_form)


@lru_cache(maxsize=50_000)
def is_qualifier(key: str) -> bool:
    """Whether the word is an adjective, or a noun in the genitive: "тормозной", "сцепления"."""
    if not _is_in_the_dictionary(key):
        return False
    tag = _analyzer().parse(key)[0].tag
    if tag.POS == "ADJF":
        return key.endswith(_NOMINATIVE_ENDINGS)
    return tag.POS == "NOUN" and tag.case == "gent" and not _PROPER & tag.grammemes


@lru_cache(maxsize=50_000)
def may_be_plural(key: str) -> bool:
    """Whether the word can be read as a nominative plural, as "фары" can."""
    tags = [parse.tag for parse in _analyzer().parse(key)]
    return any(tag.number == "plur" and tag.case == "nomn" for tag in tags)


def _is_in_the_dictionary(key: str) -> bool:
    return len(key) >= _SHORTEST_LOOKED_UP and _analyzer().word_is_known(key)
