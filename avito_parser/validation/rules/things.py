"""What a title names: the kind of thing, its side, and whether it is a set or an assembly."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from avito_parser.validation.rules.grammar import common_noun, inflections, is_qualifier, may_be_plural
from avito_parser.validation.rules.text import Sentence, fold, folded, lists_in, once_a_sentence

# Things that are no car parts.
HOUSEHOLD = lists_in("things")["household"].split()
# Each line holds names for one kind of thing.
_LINES = [line.split() for line in lists_in("things")["names"].strip().splitlines()] + [HOUSEHOLD]
_PREPOSITIONS = folded("для на под к от с со без в из")
# The starts of adjectives that say where a part sits or what state it is in, and not what it is.
_PLACE_OR_STATE = re.compile("передн|задн|лев|прав|верхн|нижн|нов|оригинал|контракт")
_ENGLISH = re.compile("[a-z]+")
_PLURAL_ADJECTIVE = ("ые", "ие")
# So many first letters stand for a word's root.
STEM = 4

# These three are matched against a sentence's folded words, with a space between them.
# "Комплект", "к-т", "набор", "5 предметов", but not "в комплект" or "из набора".
KIT = re.compile(
    r"(?<!\bв )(?<!\bиз )\b(?:(?:рем|ремонтный )?(?:комплект[ыа]?|компл|к к?т|кмп)|р к|набор|пара|кит"
    rf"|{fold('kit')}|{fold('set')}|\d+ (?:предмет|позици|детал)\w+)\b"
)
# "В сборе", "assy".
ASSEMBLY = re.compile(rf"\bв сборе?\b|\bв сб\b|\b{fold('assy')}\b|\b{fold('assembly')}\b")
# "Ремкомплект", "рем. набор", "р/к".
_REPAIR_KIT = re.compile(r"\b(?:рем\w* ?(?:ком[пк]л|набор|к к?т)\w*|р к)\b")

_ADJECTIVE = "(?:ый|ая|ое|ые|ой|ого|ую|ых|ий|яя|ее|ие|ей|его|юю|их|о)?"
# One word for a side, such as "левая", "LH" or "спереди". The group that matches is the side.
_SIDES = re.compile(
    f"(?P<left>лев{_ADJECTIVE}|слева|{fold('lh')}|{fold('left')})"
    f"|(?P<right>прав{_ADJECTIVE}|справа|{fold('rh')}|{fold('right')})"
    f"|(?P<front>пер|перед|передн{_ADJECTIVE}|спереди|{fold('front')})"
    f"|(?P<rear>зад|задн{_ADJECTIVE}|сзади|{fold('rear')})"
)
# After these a side is not the part's: "левый руль", "передний привод", "заднего вида".
_OF_THE_CAR = re.compile(r"р|ру|рул[ьяе]?м?|привод|ход|хода|вида")
OPPOSITES = {"left": "right", "right": "left", "front": "rear", "rear": "front"}


class Thing(NamedTuple):
    """A noun in a title that names a thing, in its dictionary form."""

    noun: str
    # Its word's index in the title.
    place: int


@cache
def _synonyms() -> dict[str, frozenset[str]]:
    """For each listed noun, all that share a line with it, itself included."""
    synonyms: dict[str, set[str]] = defaultdict(set)
    for line in _LINES:
        for noun in line:
            synonyms[noun].update(line)
    return {noun: frozenset(others) for noun, others in synonyms.items()}


@cache
def _nouns_by_form() -> dict[str, str]:
    """Each listed noun by each of its forms. A noun's own spelling wins over another noun's inflection."""
    nouns = {}
    for noun in _synonyms():
        for form in inflections(noun):
            nouns[form] = noun
        english_plural = fold(f"{noun}s")
        nouns[english_plural] = noun
    for noun in _synonyms():
        nouns[fold(noun)] = noun
    return nouns


@cache
def _vague() -> frozenset[str]:
    """All forms of the nouns that name nothing in particular, such as "система"."""
    forms: set[str] = set()
    for word in lists_in("things")["vague"].split():
        forms |= inflections(word)
    return frozenset(forms)


def are_alike(noun: str, others: Iterable[str]) -> bool:
    """Whether the noun or a synonym of it is among the others."""
    synonyms = _synonyms().get(noun, frozenset([noun]))
    return not synonyms.isdisjoint(others)


@once_a_sentence
def parts_in(title: Sentence) -> list[Thing]:
    """The listed nouns in the title, also where a full stop cuts them short, as in "амортиз. передний"."""
    parts = []
    nouns = _nouns_by_form()
    for index, word in enumerate(title.words):
        noun = nouns.get(word.key)
        if not noun and len(word.key) >= STEM and title.text.startswith(".", word.end):
            noun = _in_full(word.key)
        if noun:
            parts.append(Thing(noun, index))
    return parts


@lru_cache(maxsize=5000)
def _in_full(key: str) -> str:
    """The first listed noun that starts so, if there is one."""
    if key in _vague():
        return ""
    for noun in _synonyms():
        if noun.startswith(key):
            return noun
    return ""


@once_a_sentence
def thing_in(title: Sentence) -> Thing | None:
    """The noun that the title is about: "решётка" in "Решётка радиатора", and "tensioner" in "Chain tensioner"."""
    parts = [part for part in parts_in(title) if not _follows_preposition(title, part.place)]
    russian = [part for part in parts if not _ENGLISH.fullmatch(part.noun)]
    if russian:
        first = russian[0]
        if title.keys[first.place] == first.noun:
            return first
        # An inflected noun may only qualify an unlisted one before it.
        return _unlisted_noun(title, first.place) or first

    unlisted = _unlisted_noun(title, len(title.keys))
    if unlisted or not parts:
        return unlisted
    # In English the last noun of the clause is the thing.
    after_first = parts[0].place + 1
    clause_end = after_first + len(title.clause_after(after_first))
    in_the_clause = [part for part in parts if part.place < clause_end]
    return in_the_clause[-1]


def _unlisted_noun(title: Sentence, end: int) -> Thing | None:
    """The first word that could name a thing, before this index and before any preposition."""
    for index, key in enumerate(title.keys[:end]):
        if key in _PREPOSITIONS:
            break
        if key in _vague():
            continue
        if noun := common_noun(key):
            return Thing(noun, index)
    return None


def _follows_preposition(title: Sentence, index: int) -> bool:
    return index > 0 and title.keys[index - 1] in _PREPOSITIONS


def describe(title: Sentence, thing: Thing) -> str:
    """The noun with the word that narrows it: "диск тормозной", "подшипник ступицы"."""
    if _ENGLISH.fullmatch(thing.noun):
        lines = [line for line in _LINES if thing.noun in line]
        # A line starts with the thing's Russian name.
        return lines[0][0]
    words_after = title.keys[thing.place + 1 : thing.place + 3]
    word_before = title.keys[max(thing.place - 1, 0) : thing.place]
    beside = words_after + word_before
    qualifiers = [key for key in beside if _narrows(thing.noun, key)]
    # Without its vague word, "насос системы охлаждения" would be no phrase.
    if not qualifiers or beside[0] in _vague():
        return thing.noun
    qualifier = qualifiers[0]
    if qualifier.endswith(_PLURAL_ADJECTIVE):
        return f"{title.keys[thing.place]} {qualifier}"
    return f"{thing.noun} {qualifier}"


def _narrows(noun: str, key: str) -> bool:
    """Whether a word beside the noun says what kind of thing it is."""
    # The adjective in "цепь раздаточной коробки" is the next noun's.
    if key.endswith("ой") and noun.endswith(("а", "я", "о", "пь")):
        return False
    return is_qualifier(key) and key not in _vague() and not _PLACE_OR_STATE.match(key)


@lru_cache(maxsize=1000)
def is_sold(how: str, nouns: tuple[str, ...]) -> bool:
    """Whether any of the nouns is listed as sold so: "bare", "either_way", "in_sets" or "as_kits"."""
    listed = lists_in("things")[f"sold_{how}"].split()
    return any(noun in listed for noun in nouns)


def is_listed(noun: str) -> bool:
    return noun in _synonyms()


def are_surely_unlike(noun: str, other: str) -> bool:
    """Whether the other noun is listed and the two have no synonym in common."""
    return is_listed(other) and not are_alike(noun, _synonyms()[other])


def names_a_set(title: Sentence) -> bool:
    return bool(words_matching(KIT, title))


def names_an_assembly(title: Sentence) -> bool:
    return bool(words_matching(ASSEMBLY, title))


def names_several(title: Sentence) -> bool:
    """Whether the title names its thing in the plural: "Фары"."""
    thing = thing_in(title)
    if not thing:
        return False
    written = title.keys[thing.place]
    return written != fold(thing.noun) and may_be_plural(written)


def names_a_repair_kit(title: Sentence) -> bool:
    return bool(words_matching(_REPAIR_KIT, title))


@once_a_sentence
def sides_in(title: Sentence) -> dict[str, str]:
    """Each side that the title names without its opposite, with the word for it."""
    named: dict[str, str] = {}
    for index, key in enumerate(title.keys):
        found = _SIDES.fullmatch(key)
        if not found:
            continue
        next_word = title.keys[index + 1 : index + 2]
        if not any(map(_OF_THE_CAR.fullmatch, next_word)):
            named.setdefault(str(found.lastgroup), title.quote_word(index))
    return {side: word for side, word in named.items() if OPPOSITES[side] not in named}


def words_matching(pattern: re.Pattern[str], sentence: Sentence) -> str:
    """The first words whose folded forms match the pattern, as they are written. Nothing if none do."""
    found = pattern.search(sentence.joined)
    if not found:
        return ""
    first_word = sentence.joined.count(" ", 0, found.start())
    last_word = sentence.joined.count(" ", 0, found.end())
    return sentence.quote(first_word, last_word + 1)
