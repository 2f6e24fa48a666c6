"""What kind of thing a title names, and whether it is the searched one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from avito_parser.validation.rules.brands import Brand
from avito_parser.validation.rules.phrases import PhraseBook, common_noun, inflections, is_qualifier
from avito_parser.validation.rules.reading import Reading
from avito_parser.validation.rules.sought import Sought
from avito_parser.validation.rules.text import Sentence, fold, folded
from avito_parser.validation.rules.values import Judgement, doubt, rejection
from avito_parser.validation.rules.vocabulary import lists_in

_HOUSEHOLD = lists_in("things")["household"].split()
_LINES = [*(line.split() for line in lists_in("things")["names"].strip().splitlines()), _HOUSEHOLD]
_PREPOSITIONS = folded("для на под к от с со без в из")
_PLACE = re.compile("передн|задн|лев|прав|верхн|нижн|нов|оригинал|контракт")
_ENGLISH = re.compile("[a-z]+")
_PLURAL_ADJECTIVE = ("ые", "ие")
_STEM = 4


class Thing(NamedTuple):
    noun: str
    # Its word's place in the title.
    place: int


@cache
def _synonyms() -> dict[str, frozenset[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for line in _LINES:
        for noun in line:
            found[noun].update(line)
    return {noun: frozenset(others) for noun, others in found.items()}


@cache
def _nouns_by_form() -> dict[str, str]:
    forms = {form: noun for noun in _synonyms() for form in (*inflections(noun), fold(f"{noun}s"))}
    return forms | {fold(noun): noun for noun in _synonyms()}


@cache
def _vague() -> frozenset[str]:
    return frozenset().union(*map(inflections, lists_in("things")["vague"].split()))


def are_alike(noun: str, others: Iterable[str]) -> bool:
    return not _synonyms().get(noun, frozenset([noun])).isdisjoint(others)


def parts_in(title: Sentence) -> Iterator[Thing]:
    for index, word in enumerate(title.words):
        is_shortened = len(word.key) >= _STEM and title.text[word.end : word.end + 1] == "."
        if noun := _nouns_by_form().get(word.key) or (is_shortened and _in_full(word.key)):
            yield Thing(noun, index)


@lru_cache(maxsize=5000)
def _in_full(key: str) -> str:
    return "" if key in _vague() else next((noun for noun in _synonyms() if noun.startswith(key)), "")


def thing_in(title: Sentence) -> Thing | None:
    """The noun that the title is about: "решётка" in "Решётка радиатора", and "tensioner" in "Chain tensioner"."""
    parts = [each for each in parts_in(title) if not _follows_preposition(title, each.place)]
    if russian := [each for each in parts if not _ENGLISH.fullmatch(each.noun)]:
        first = russian[0]
        return first if title.keys[first.place] == first.noun else _unlisted_noun(title, first.place) or first
    if parts:
        clause_end = parts[0].place + 1 + len(title.clause_after(parts[0].place + 1))
        return _unlisted_noun(title, len(title.keys)) or [each for each in parts if each.place < clause_end][-1]
    return _unlisted_noun(title, len(title.keys))


def _unlisted_noun(title: Sentence, end: int) -> Thing | None:
    for index, key in enumerate(title.keys[:end]):
        if key in _PREPOSITIONS:
            break
        if key not in _vague() and (noun := common_noun(key)):
            return Thing(noun, index)
    return None


def _follows_preposition(title: Sentence, index: int) -> bool:
    return index > 0 and title.keys[index - 1] in _PREPOSITIONS


def describe(title: Sentence, thing: Thing) -> str:
    """The noun with the word that narrows it: "диск тормозной", "подшипник ступицы"."""
    if _ENGLISH.fullmatch(thing.noun):
        return next(line[0] for line in _LINES if thing.noun in line)
    beside = [*title.keys[thing.place + 1 : thing.place + 3], *title.keys[max(thing.place - 1, 0) : thing.place]]
    words = [key for key in beside if _narrows(thing.noun, key)]
    # Without its vague word, "насос системы охлаждения" would be no phrase.
    if not words or not _vague().isdisjoint(beside[:1]):
        return thing.noun
    return f"{title.keys[thing.place] if words[0].endswith(_PLURAL_ADJECTIVE) else thing.noun} {words[0]}"


def _narrows(noun: str, key: str) -> bool:
    # The adjective in "цепь раздаточной коробки" is the next noun's.
    disagrees = key.endswith("ой") and noun.endswith(("а", "я", "о", "пь"))
    return is_qualifier(key) and not (disagrees or key in _vague() or _PLACE.match(key))


def is_sold(how: str, nouns: Iterable[str]) -> bool:
    return not set(lists_in("things")[f"sold_{how}"].split()).isdisjoint(nouns)


def judge_thing(brands: PhraseBook[Brand], reading: Reading, sought: Sought) -> Judgement | None:
    """A rejection or a doubt, if the title names something else."""
    thing = thing_in(reading.title) if sought.nouns else None
    if not thing or are_alike(thing.noun, sought.nouns):
        return None
    words = reading.title.quote(thing.place, thing.place + 1)
    if any(brands.find(Sentence(words))):
        return None
    may_be_it = reading.states_the_number or _mentions(reading.title, sought)
    if may_be_it or not _is_surely_other(brands, reading, thing, sought):
        return doubt("maybe_other_thing", "title", words)
    return rejection("other_thing", "title", words)


def _mentions(sentence: Sentence, sought: Sought) -> bool:
    """By name, by a synonym or by a word of the same root, but not as what the thing is for."""
    stems = tuple(noun[:_STEM] for noun in sought.nouns)
    if any(key.startswith(stems) and common_noun(key) for key in sentence.keys):
        return True
    parts = (each for each in parts_in(sentence) if sentence.keys[each.place - 1] not in folded("для под к"))
    return any(are_alike(each.noun, sought.nouns) for each in parts)


def _is_surely_other(brands: PhraseBook[Brand], reading: Reading, thing: Thing, sought: Sought) -> bool:
    """A word that is on no line may be one more name for the part, unless nothing about it suggests a car."""
    if thing.noun in _HOUSEHOLD or not sought.is_kind_sure:
        return thing.noun in _HOUSEHOLD
    if thing.noun in _synonyms():
        # Two words with a synonym in common may be each other's too.
        return all(noun in _synonyms() and not are_alike(thing.noun, _synonyms()[noun]) for noun in sought.nouns)
    is_of_a_car = any(brands.find(reading.title)) or any(parts_in(reading.title))
    shares_a_word = not folded(sought.kind).isdisjoint(reading.title.keys)
    return not (is_of_a_car or shares_a_word or any(_mentions(each, sought) for each in reading.description[:1]))
