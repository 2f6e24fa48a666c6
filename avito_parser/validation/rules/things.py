"""What a title names: the kind of thing, its side, and whether it is a set or an assembly."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from avito_parser.validation.rules.phrases import common_noun, inflections, is_qualifier, may_be_plural
from avito_parser.validation.rules.text import Sentence, fold, folded, lists_in, once_a_sentence

HOUSEHOLD = lists_in("things")["household"].split()
_LINES = [*(line.split() for line in lists_in("things")["names"].strip().splitlines()), HOUSEHOLD]
_PREPOSITIONS = folded("для на под к от с со без в из")
_PLACE = re.compile("передн|задн|лев|прав|верхн|нижн|нов|оригинал|контракт")
_ENGLISH = re.compile("[a-z]+")
_PLURAL_ADJECTIVE = ("ые", "ие")
STEM = 4
# These are matched against a sentence's folded words, with a space between them.
KIT = re.compile(
    r"(?<!\bв )(?<!\bиз )\b(?:(?:рем|ремонтный )?(?:комплект[ыа]?|компл|к к?т|кмп)|р к|набор|пара|кит"
    rf"|{fold('kit')}|{fold('set')}|\d+ (?:предмет|позици|детал)\w+)\b"
)
ASSEMBLY = re.compile(rf"\bв сборе?\b|\bв сб\b|\b{fold('assy')}\b|\b{fold('assembly')}\b")
_REPAIR_KIT = re.compile(r"\b(?:рем\w* ?(?:ком[пк]л|набор|к к?т)\w*|р к)\b")
_ADJECTIVE = "(?:ый|ая|ое|ые|ой|ого|ую|ых|ий|яя|ее|ие|ей|его|юю|их|о)?"
_SIDES = re.compile(
    f"(?P<left>лев{_ADJECTIVE}|слева|{fold('lh')}|{fold('left')})"
    f"|(?P<right>прав{_ADJECTIVE}|справа|{fold('rh')}|{fold('right')})"
    f"|(?P<front>пер|перед|передн{_ADJECTIVE}|спереди|{fold('front')})"
    f"|(?P<rear>зад|задн{_ADJECTIVE}|сзади|{fold('rear')})"
)
_OF_THE_CAR = re.compile(r"р|ру|рул[ьяе]?м?|привод|ход|хода|вида")
OPPOSITES = {"left": "right", "right": "left", "front": "rear", "rear": "front"}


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


@once_a_sentence
def parts_in(title: Sentence) -> list[Thing]:
    parts = []
    nouns = _nouns_by_form()
    for index, word in enumerate(title.words):
        is_shortened = len(word.key) >= STEM and title.text[word.end : word.end + 1] == "."
        if noun := nouns.get(word.key) or (is_shortened and _in_full(word.key)):
            parts.append(Thing(noun, index))
    return parts


@lru_cache(maxsize=5000)
def _in_full(key: str) -> str:
    return "" if key in _vague() else next((noun for noun in _synonyms() if noun.startswith(key)), "")


@once_a_sentence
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


@lru_cache(maxsize=1000)
def is_sold(how: str, nouns: tuple[str, ...]) -> bool:
    return not set(lists_in("things")[f"sold_{how}"].split()).isdisjoint(nouns)


def is_listed(noun: str) -> bool:
    return noun in _synonyms()


def are_surely_unlike(noun: str, other: str) -> bool:
    """Two words with a synonym in common may be each other's too."""
    return is_listed(other) and not are_alike(noun, _synonyms()[other])


def names_a_set(title: Sentence) -> bool:
    return bool(words_matching(KIT, title))


def names_an_assembly(title: Sentence) -> bool:
    return bool(words_matching(ASSEMBLY, title))


def names_several(title: Sentence) -> bool:
    thing = thing_in(title)
    return bool(thing and title.keys[thing.place] != fold(thing.noun) and may_be_plural(title.keys[thing.place]))


def names_a_repair_kit(title: Sentence) -> bool:
    return bool(words_matching(_REPAIR_KIT, title))


@once_a_sentence
def sides_in(title: Sentence) -> dict[str, str]:
    """Each side that it names without its opposite, with the word. "Левый руль" is the car's, not the part's."""
    named: dict[str, str] = {}
    for index, key in enumerate(title.keys):
        side = _SIDES.fullmatch(key)
        if side and not any(map(_OF_THE_CAR.fullmatch, title.keys[index + 1 : index + 2])):
            named.setdefault(str(side.lastgroup), title.quote(index, index + 1))
    return {side: word for side, word in named.items() if OPPOSITES[side] not in named}


def words_matching(pattern: re.Pattern[str], sentence: Sentence) -> str:
    """The words that match, as they are written."""
    keys = sentence.joined
    found = pattern.search(keys)
    return sentence.quote(keys.count(" ", 0, found.start()), keys.count(" ", 0, found.end()) + 1) if found else ""
