"""Learning what a number means, from the dealer's row and from the listings that give the number as their own.

Those listings are its "owners" here, and the ones whose titles are believed are its "witnesses".
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha1

from avito_parser.common.markets import Market
from avito_parser.validation.rules.learning_maker import leader, with_maker
from avito_parser.validation.rules.numbers import number_of, shows_number
from avito_parser.validation.rules.reading import Lists, Reading
from avito_parser.validation.rules.target import TargetPart, Wanted
from avito_parser.validation.rules.text import Sentence, sentence_of
from avito_parser.validation.rules.things import (
    OPPOSITES,
    Thing,
    are_alike,
    describe,
    is_sold,
    names_a_repair_kit,
    names_a_set,
    names_an_assembly,
    names_several,
    parts_in,
    sides_in,
    thing_in,
)
from avito_parser.validation.rules.values import Offer

# One listing may be anything. It takes this many to overrule the upload, to make a set or to reject another.
_WITNESSES = 2
_MOST_LISTINGS_READ = 300


def worth_reading(wanted: Wanted, offers: Sequence[Offer], lists: Lists) -> list[Reading]:
    """The listings that show the number. Of very many, a fair sample that does not depend on their order."""
    number = number_of(wanted.number, wanted.same_numbers)
    showing = [offer for offer in offers if shows_number(offer, number)]
    showing.sort(key=_digest_of_contents)
    return [Reading(offer, number, lists) for offer in showing[:_MOST_LISTINGS_READ]]


def _digest_of_contents(offer: Offer) -> bytes:
    contents = repr(replace(offer, id=0))
    return sha1(contents.encode()).digest()


def learn_part(wanted: Wanted, readings: Sequence[Reading], offers: Sequence[Offer], lists: Lists) -> TargetPart:
    """Work out the part's maker, its kind, its sides, and whether it is a set."""
    target = TargetPart(number_of(wanted.number, wanted.same_numbers), wanted.market)
    if crosses := wanted.cross_numbers:
        target = replace(target, cross_numbers=number_of(crosses[0], crosses[1:]))

    # An analog's row names its own maker, and not the number's.
    brand = "" if wanted.market is Market.ANALOG else wanted.brand
    target = with_maker(target, brand, readings, lists)

    name = Sentence(wanted.name)
    witnesses = _witnesses(readings, target)
    titles = [reading.title for reading in witnesses]
    catalogue_titles = [reading.title for reading in witnesses if reading.labelled_maker]
    target = _with_kind(target, name, titles)
    target = _with_sides(target, name, witnesses)

    given_noun = _given_noun(name, target)
    target = replace(
        target,
        is_kind_sure=len(titles) >= _WITNESSES or bool(catalogue_titles or given_noun),
        is_assembly=_is_an_assembly(name, titles, catalogue_titles),
    )
    if not given_noun and _is_a_repair_kit(titles, offers):
        return replace(target, is_set=True)
    return _with_packing(target, name, titles, catalogue_titles)


def _witnesses(readings: Sequence[Reading], target: TargetPart) -> list[Reading]:
    """The listings that state the number as their own or, failing those, that mention it as their own."""
    owners = [reading for reading in readings if reading.owns_the_number]
    stating = [reading for reading in owners if reading.states_the_number]
    # Another maker's kit may carry the number of a piece inside it.
    return [reading for reading in stating or owners if not _is_a_rivals_kit(reading, target)]


def _is_a_rivals_kit(reading: Reading, target: TargetPart) -> bool:
    return reading.names_a_rival_of(target) and names_a_set(reading.title)


def _with_kind(target: TargetPart, name: Sentence, titles: Sequence[Sentence]) -> TargetPart:
    """Add what kind of thing the part is. The row's name comes first, and the titles vote on the rest."""
    things = []
    for title in titles:
        if thing := thing_in(title):
            things.append((title, thing))
    votes = Counter(thing.noun for _title, thing in things)
    support = _with_synonyms_votes(votes)
    most_support = max(support.values(), default=0)
    nouns = {noun for noun in votes if 2 * support[noun] > most_support}

    given = thing_in(name)
    # A name that is on no list, and that no listing bears out, may be no name at all.
    if given and (given in parts_in(name) or given.noun in votes):
        # Beside the row's noun, another stands only if most titles support it and several use that very word.
        nouns = {noun for noun in nouns if 2 * support[noun] > len(things) and votes[noun] >= _WITNESSES}
        nouns.add(given.noun)
        given_kind = describe(name, given)
        if " " in given_kind:
            return replace(target, kind=given_kind, nouns=tuple(sorted(nouns)))
        things = [(title, thing) for title, thing in things if are_alike(thing.noun, [given.noun])]
        things.append((name, given))
    return replace(target, kind=_commonest_kind(things, nouns), nouns=tuple(sorted(nouns)))


def _with_synonyms_votes(votes: Counter[str]) -> Counter[str]:
    """Each noun's votes together with those of its synonyms."""
    support: Counter[str] = Counter()
    for noun in votes:
        for other in votes:
            if are_alike(noun, [other]):
                support[noun] += votes[other]
    return support


def _commonest_kind(things: list[tuple[Sentence, Thing]], nouns: set[str]) -> str:
    """How the titles most often describe the part. "Диск тормозной" weighs three times as much as a bare "диск"."""
    kinds: Counter[str] = Counter()
    for title, thing in things:
        if thing.noun in nouns:
            kind = describe(title, thing)
            kinds[kind] += 3 if " " in kind else 1
    if not kinds:
        return ""
    return leader(kinds)


def _given_noun(name: Sentence, target: TargetPart) -> str | None:
    """The noun in the row's name, if it was taken as one of the part's."""
    thing = thing_in(name)
    if thing and thing.noun in target.nouns:
        return thing.noun
    return None


def _with_sides(target: TargetPart, name: Sentence, witnesses: Sequence[Reading]) -> TargetPart:
    """Add the sides that the row names or that several titles agree on, and the likely ones that fewer do."""
    votes: Counter[str] = Counter()
    for reading in witnesses:
        # A title with two numbers may be the other side's, citing this one.
        if not reading.other_codes:
            votes.update(sides_in(reading.title).keys())

    given = sides_in(name)
    sure = set(given)
    likely = set()
    for side, count in votes.items():
        against = votes[OPPOSITES[side]]
        if count <= against or OPPOSITES[side] in given:
            continue
        likely.add(side)
        if count >= _WITNESSES * max(against, 1):
            sure.add(side)
    return replace(target, sides=frozenset(sure), likely_sides=frozenset(likely - sure))


def _is_an_assembly(name: Sentence, titles: Sequence[Sentence], catalogue_titles: Sequence[Sentence]) -> bool:
    """Whether the row, a catalogue or half of the titles say "в сборе"."""
    if names_an_assembly(name) or any(map(names_an_assembly, catalogue_titles)):
        return True
    assemblies = sum(map(names_an_assembly, titles))
    return 2 * assemblies >= max(len(titles), _WITNESSES)


def _is_a_repair_kit(titles: Sequence[Sentence], offers: Sequence[Offer]) -> bool:
    """Whether half of the witnesses call it a repair kit. If that is one listing, half of the whole search must too."""
    kits = sum(map(names_a_repair_kit, titles))
    if not kits or 2 * kits < len(titles):
        return False
    if kits >= _WITNESSES:
        return True
    kits_in_search = sum(names_a_repair_kit(sentence_of(offer.title)) for offer in offers)
    return 2 * kits_in_search >= len(offers)


def _with_packing(
    target: TargetPart, name: Sentence, titles: Sequence[Sentence], catalogue_titles: Sequence[Sentence]
) -> TargetPart:
    """Add whether the number means a set or one piece. It may stay unknown."""
    given_noun = _given_noun(name, target)
    nouns = (given_noun,) if given_noun else target.nouns
    always_a_set = bool(nouns) and all(map(_comes_as_a_set, nouns))
    if always_a_set or names_a_set(name) or _are_mostly_sets(catalogue_titles):
        return replace(target, is_set=True)
    if given_noun:
        is_plural = names_several(name)
        return replace(target, is_set=is_plural, is_single=not is_plural)
    if len(titles) >= _WITNESSES and _are_mostly_sets(titles):
        return replace(target, is_set=True)
    # Where even the catalogues disagree, a kit is only doubted.
    if not target.nouns or any(map(names_a_set, catalogue_titles)):
        return target
    singles = sum(map(_names_one_piece, titles))
    return replace(target, is_single=2 * singles >= len(titles))


def _comes_as_a_set(noun: str) -> bool:
    return is_sold("in_sets", (noun,)) or is_sold("as_kits", (noun,))


def _are_mostly_sets(titles: Sequence[Sentence]) -> bool:
    """Whether under a third name one piece. Kits often carry the number of a piece, so a majority is not enough."""
    singles = sum(map(_names_one_piece, titles))
    return 3 * singles < len(titles) and any(map(names_a_set, titles))


def _names_one_piece(title: Sentence) -> bool:
    return not (names_a_set(title) or names_several(title))
