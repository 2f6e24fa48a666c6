"""What a number means and whose it is, from the dealer's row and from the listings that give it as their own."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import sha1

from avito_parser.common.brands import CAR_MAKER
from avito_parser.common.markets import Market
from avito_parser.common.part_numbers import latinize
from avito_parser.validation.rules.context import says_original
from avito_parser.validation.rules.numbers import Number, number_of, shows_number
from avito_parser.validation.rules.reading import Lists, Ownership, Reading
from avito_parser.validation.rules.target import Brand, TargetPart, Wanted
from avito_parser.validation.rules.text import Sentence, cues, sentence_of
from avito_parser.validation.rules.things import (
    OPPOSITES,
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
# Formats that only car makers use, matched against the number as typed, without spaces.
_CAR_MAKERS_FORMAT = re.compile(
    r"""\d{5}-[0-9A-Z]{5}(-[0-9A-Z]{2,3})?     # Toyota, Nissan, Hyundai, Suzuki
      | \d{5}-[0-9A-Z]{3}-[0-9A-Z]{3,5}        # Honda
      | [AN]\d{10}([0-9A-Z]{2,4})?             # Mercedes
      | \d([A-Z][0-9A-Z]|\d[A-Z])\d{6}[A-Z]{0,2}([0-9A-Z]{3})?  # VAG, Porsche
      | \d{11} | \d{9}[A-Z]{1,2}               # BMW, VAG
      | LR\d{6} | M[BDNR]\d{6} | \d{4}[A-D]\d{3} | \d{9}R  # Land Rover, Mitsubishi, Renault
      | \d{7,8}A[A-Z]                          # Chrysler
    """,
    re.VERBOSE,
)
_SUPPLIERS_FORMATS = {
    "Bosch": re.compile(r"0(?:986|092|12[0-4]|2[2-8]\d|4[3-6]\d|580|001)[0-9A-Z]{6}|[13]\d{2}7\d{6}|F0[0-9A-Z]{8}"),
    "Brembo": re.compile(r"0[89][0-9A-E]\d{4}[0-9A-Z]|P\d{5}[NX]?"),
}
_NO_MAKER = cues("no_maker") | cues("original")
# How much a listing's word on the number's owner weighs. Any part's title names the car that it fits.
_CATALOGUED, _ON_THE_NUMBER, _NAMED, _FITTED = 9, 6, 3, 1
# A few parts makers' numbers look like a car maker's. It takes a catalogue and a title, or three titles, to show it.
_AGAINST_A_FORMAT = _CATALOGUED + _ON_THE_NUMBER


def worth_reading(wanted: Wanted, offers: Sequence[Offer], lists: Lists) -> list[Reading]:
    """Those that show the number. Of very many, a fair sample that does not depend on their order."""
    number = number_of(wanted.number, wanted.same_numbers)
    showing = [offer for offer in offers if shows_number(offer, number)]
    showing.sort(key=lambda offer: sha1(repr(replace(offer, id=0)).encode()).digest())
    return [Reading(offer, number, lists) for offer in showing[:_MOST_LISTINGS_READ]]


def learn_part(wanted: Wanted, readings: Sequence[Reading], offers: Sequence[Offer], lists: Lists) -> TargetPart:
    crosses = wanted.cross_numbers
    target = TargetPart(
        number_of(wanted.number, wanted.same_numbers),
        wanted.market,
        number_of(crosses[0], crosses[1:]) if crosses else None,
    )
    owners = [each for each in readings if each.ownership > Ownership.QUOTED]
    # An analog's row names its own maker, and not the number's.
    brand = "" if wanted.market is Market.ANALOG else wanted.brand
    target = _with_maker(target, brand, readings, lists)
    stated = [each for each in owners if each.states_the_number]
    # Another maker's kit may carry the number of a piece inside it.
    witnesses = [each for each in stated or owners if not _is_a_rivals_kit(each, target)]
    titles = [each.title for each in witnesses]
    catalogued = [each.title for each in witnesses if each.labelled_maker]
    name = Sentence(wanted.name)
    target = _with_sides(_with_kind(target, name, titles), name, witnesses)
    is_sure = len(titles) >= _WITNESSES or bool(catalogued or _given_noun(name, target))
    target = _with_packing(replace(target, is_kind_sure=is_sure), name, titles, catalogued)
    if not _given_noun(name, target) and _is_a_repair_kit(titles, offers):
        return replace(target, is_set=True, is_single=False)
    return target


def _is_a_repair_kit(titles: Sequence[Sentence], offers: Sequence[Offer]) -> bool:
    """Half of those that own the number call it one. If that is one listing, half of the whole search must too."""
    kits = sum(map(names_a_repair_kit, titles))
    if not kits or 2 * kits < len(titles):
        return False
    return kits >= _WITNESSES or 2 * sum(names_a_repair_kit(sentence_of(each.title)) for each in offers) >= len(offers)


def _with_maker(target: TargetPart, given: str, readings: Sequence[Reading], lists: Lists) -> TargetPart:
    for found in lists.brands.find(sentence_of(given)):
        brand = found.meaning
        target = replace(target, possible_makers=(given, *brand.with_kin), is_maker_sure=True)
        if brand.kind == CAR_MAKER:
            return replace(target, makes=brand.with_kin)
        return replace(target, parts_maker=brand.name)
    owners = [each for each in readings if each.ownership > Ownership.QUOTED]
    if _is_named_by_any(given, owners):
        return replace(target, parts_maker=given, possible_makers=(given,), is_maker_sure=True)
    is_a_car_makers = target.market is Market.ANALOG or _looks_like_a_car_makers(target.number, readings)
    target = _with_voted_maker(target, owners, is_a_car_makers)
    if given:
        return replace(target, possible_makers=(given, target.parts_maker), is_maker_sure=True)
    return target


def _with_voted_maker(target: TargetPart, owners: Sequence[Reading], is_a_car_makers: bool) -> TargetPart:
    ballots = [votes for reading in owners if (votes := dict(_votes(reading)))]
    cars: Counter[Brand] = Counter()
    makers: Counter[str] = Counter()
    for brand, weight in (vote for ballot in ballots for vote in ballot.items()):
        if brand.kind == CAR_MAKER:
            cars[brand] += weight
        else:
            makers[brand.name] += weight
    if not is_a_car_makers:
        makers.update(
            {name: _CATALOGUED for name, form in _SUPPLIERS_FORMATS.items() if form.fullmatch(target.number.key)}
        )
    most = max(makers.values(), default=0)
    if is_a_car_makers:
        is_unopposed = len(makers) == 1 and most >= max(_AGAINST_A_FORMAT, 3 * cars.total())
        has_won = is_unopposed and target.market is not Market.ANALOG
    else:
        has_won = most >= max(cars.total(), makers.total() / 2, _NAMED)
    target = replace(
        target,
        possible_makers=tuple(sorted(makers)) if has_won or not is_a_car_makers else (),
        is_maker_sure=is_a_car_makers or len(makers) <= 1 < len(ballots),
    )
    return replace(target, parts_maker=leader(makers)) if has_won else replace(target, makes=_agreed_makes(cars))


def _votes(reading: Reading) -> Iterator[tuple[Brand, int]]:
    """Whose the listing says that the number is. Of two votes for one brand the later stands."""
    in_title = [found.meaning for found in reading.brands_in(reading.title)]
    for make in [brand for brand in in_title if brand.kind == CAR_MAKER][:1]:
        is_original = any(says_original(sentence) for _field, sentence in reading.on_the_item)
        yield make, _NAMED if is_original else _FITTED
    if labelled := reading.labelled_maker:
        # A warehouse's form puts a copy's maker beside the original's number.
        is_firm = reading.is_from_a_catalogue or labelled.kind == CAR_MAKER
        is_stated = not reading.stated_numbers or reading.number.is_shown(reading.stated_numbers[0][1])
        if is_stated:
            yield labelled, _CATALOGUED if is_firm else _NAMED
    else:
        yield from _nearest_parts_maker(reading)


def _nearest_parts_maker(reading: Reading) -> Iterator[tuple[Brand, int]]:
    """The number is Brembo's in "Brembo 09D98211 для BMW", but not in "Brembo 09D98211 34116860907",
    and who knows whose in "Brembo для Volvo 31423305"."""
    for field, sentence in reading.on_the_item[:3]:
        span, named = reading.number.span_in(sentence.text), reading.brands_in(sentence)
        if not span or not named or reading.number.other_codes(sentence.text[: span[0]]):
            continue
        words = sentence.words
        gaps = {max(span[0] - words[each.end - 1].end, words[each.start].start - span[1]): each for each in named}
        brand, is_beside = gaps[min(gaps)].meaning, min(gaps) <= len(" - ")
        if brand.kind != CAR_MAKER and (is_beside or field == "title"):
            yield brand, _ON_THE_NUMBER if is_beside else _NAMED
        return


def _looks_like_a_car_makers(number: Number, readings: Sequence[Reading]) -> bool:
    """An upload may drop the dash or the letter that shows whose number it is, where sellers keep it."""
    written = [number.typed, *(each.place_of_number[1] for each in readings if each.place_of_number)]
    return any(_CAR_MAKERS_FORMAT.fullmatch(latinize(each).replace(" ", "")) for each in written)


def _agreed_makes(votes: Counter[Brand]) -> tuple[str, ...]:
    """The makes of one group, if they have most of the votes."""
    groups: Counter[tuple[str, ...]] = Counter()
    for brand, weight in votes.items():
        groups[brand.with_kin] += weight
    return next((makes for makes, weight in groups.items() if 2 * weight > votes.total()), ())


def _is_named_by_any(given: str, owners: Sequence[Reading]) -> bool:
    keys = set(Sentence(given).keys) - _NO_MAKER
    return bool(keys) and any(keys.issubset(each.keys) for reading in owners for _field, each in reading.on_the_item)


def leader(votes: Counter[str]) -> str:
    """Ties go by the alphabet, so that the listings' order never counts."""
    return min(votes, key=lambda name: (-votes[name], name))


def _with_sides(target: TargetPart, name: Sentence, witnesses: Sequence[Reading]) -> TargetPart:
    """A title with two numbers is no witness: it may be the other side's, citing this one."""
    given = set(sides_in(name))
    votes = Counter(side for each in witnesses if not each.other_codes for side in sides_in(each.title))
    likely = {side for side in votes if votes[side] > votes[OPPOSITES[side]] and OPPOSITES[side] not in given}
    sure = given | {side for side in likely if votes[side] >= _WITNESSES * max(votes[OPPOSITES[side]], 1)}
    return replace(target, sides=frozenset(sure), likely_sides=frozenset(likely - sure))


def _is_a_rivals_kit(reading: Reading, target: TargetPart) -> bool:
    named = [reading.labelled_maker, *(found.meaning for found in reading.brands_in(reading.title))]
    rivals = [brand for brand in named if brand and brand.kind != CAR_MAKER and not target.is_made_by(brand)]
    return bool(rivals) and names_a_set(reading.title)


def _given_noun(name: Sentence, target: TargetPart) -> str | None:
    thing = thing_in(name)
    return thing.noun if thing and thing.noun in target.nouns else None


def _with_kind(target: TargetPart, name: Sentence, titles: Sequence[Sentence]) -> TargetPart:
    things = [(title, thing) for title in titles if (thing := thing_in(title))]
    votes = Counter(thing.noun for _title, thing in things)
    support = Counter({noun: sum(votes[other] for other in votes if are_alike(noun, [other])) for noun in votes})
    nouns = {noun for noun in votes if 2 * support[noun] > max(support.values())}
    given = thing_in(name)
    # A name that is on no list, and that no listing bears out, may be no name at all.
    if given and (given in parts_in(name) or given.noun in votes):
        nouns = {given.noun, *(noun for noun in nouns if 2 * support[noun] > len(things) >= _WITNESSES <= votes[noun])}
        if " " in (kind := describe(name, given)):
            return replace(target, kind=kind, nouns=tuple(sorted(nouns)))
        things = [*((title, thing) for title, thing in things if are_alike(thing.noun, [given.noun])), (name, given)]
    kinds = Counter(describe(title, thing) for title, thing in things if thing.noun in nouns)
    kinds.update({kind: 2 * count for kind, count in kinds.items() if " " in kind})
    return replace(target, kind=leader(kinds) if kinds else "", nouns=tuple(sorted(nouns)))


def _with_packing(
    target: TargetPart, name: Sentence, titles: Sequence[Sentence], catalogued: Sequence[Sentence]
) -> TargetPart:
    is_assembly = names_an_assembly(name) or 2 * sum(map(names_an_assembly, titles)) >= max(len(titles), _WITNESSES)
    target = replace(target, is_assembly=is_assembly or any(map(names_an_assembly, catalogued)))
    given = _given_noun(name, target)
    nouns = [given] if given else target.nouns
    if names_a_set(name) or _are_mostly_sets(catalogued) or (nouns and all(map(_comes_as_a_set, nouns))):
        return replace(target, is_set=True)
    if given:
        return replace(target, is_set=names_several(name), is_single=not names_several(name))
    if len(titles) >= _WITNESSES and _are_mostly_sets(titles):
        return replace(target, is_set=True)
    singles = sum(map(_names_one_piece, titles))
    # Where even the catalogues disagree, a kit is only doubted.
    is_disputed = any(map(names_a_set, catalogued))
    return replace(target, is_single=bool(target.nouns) and 2 * singles >= len(titles) and not is_disputed)


def _comes_as_a_set(noun: str) -> bool:
    return is_sold("in_sets", (noun,)) or is_sold("as_kits", (noun,))


def _are_mostly_sets(titles: Sequence[Sentence]) -> bool:
    """Kits often carry the number of a piece inside them, so a mere majority is not enough."""
    singles = sum(map(_names_one_piece, titles))
    return 3 * singles < len(titles) and any(map(names_a_set, titles))


def _names_one_piece(title: Sentence) -> bool:
    return not (names_a_set(title) or names_several(title))
