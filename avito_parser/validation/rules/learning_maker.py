"""Learning whose number it is: a car maker's or a parts maker's. The row says so, or else the listings vote."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from avito_parser.common.brands import CAR_MAKER
from avito_parser.common.markets import Market
from avito_parser.common.part_numbers import latinize
from avito_parser.validation.rules.context import says_original
from avito_parser.validation.rules.numbers import Number
from avito_parser.validation.rules.reading import NO_MAKER, Lists, Reading
from avito_parser.validation.rules.target import Brand, TargetPart
from avito_parser.validation.rules.text import Sentence, sentence_of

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
# Formats that give a parts maker away, such as Bosch's 0986494000 and Brembo's P85075.
_SUPPLIERS_FORMATS = {
    "Bosch": re.compile(r"0(?:986|092|12[0-4]|2[2-8]\d|4[3-6]\d|580|001)[0-9A-Z]{6}|[13]\d{2}7\d{6}|F0[0-9A-Z]{8}"),
    "Brembo": re.compile(r"0[89][0-9A-E]\d{4}[0-9A-Z]|P\d{5}[NX]?"),
}

# How much a listing's vote for a brand weighs, by how it names the brand.
_CATALOGUED = 9  # "Бренд: Febi, артикул: 12345"
_ON_THE_NUMBER = 6  # "Febi 12345"
_NAMED = 3  # "Febi опора двигателя 12345"
_FITTED = 1  # "Опора двигателя Audi": any part's title names the car that it fits.
# A few parts makers' numbers look like a car maker's. It takes a catalogue and a title, or three titles, to show it.
_AGAINST_A_FORMAT = _CATALOGUED + _ON_THE_NUMBER
# A brand this many characters from the number stands beside it.
_BESIDE = len(" - ")

# One listing's votes: the weight that it gives each brand.
Ballot = dict[Brand, int]


def with_maker(target: TargetPart, given_brand: str, readings: Sequence[Reading], lists: Lists) -> TargetPart:
    """Add whose number it is. The row's brand stands if it is a listed brand, or if a listing bears it out."""
    if listed := lists.brands.find(sentence_of(given_brand)):
        brand = listed[0].meaning
        target = replace(target, possible_makers=(given_brand, *brand.with_kin), is_maker_sure=True)
        if brand.kind == CAR_MAKER:
            return replace(target, makes=brand.with_kin)
        return replace(target, parts_maker=brand.name)

    owners = [reading for reading in readings if reading.owns_the_number]
    if _is_named_by_any(given_brand, owners):
        return replace(target, parts_maker=given_brand, possible_makers=(given_brand,), is_maker_sure=True)

    ballots = [_ballot_of(reading) for reading in owners]
    if target.market is Market.ANALOG or _looks_like_a_car_makers(target.number, readings):
        target = _with_maker_of_a_car_makers_format(target, ballots)
    else:
        target = _with_voted_maker(target, ballots)
    if given_brand:
        return replace(target, possible_makers=(given_brand, target.parts_maker), is_maker_sure=True)
    return target


def leader(votes: Counter[str]) -> str:
    """The name with the most votes. Ties go by the alphabet, so that the listings' order never counts."""
    return min(votes, key=lambda name: (-votes[name], name))


def _is_named_by_any(brand: str, owners: Sequence[Reading]) -> bool:
    """Whether some listing has all the words of this brand in one sentence about the item."""
    keys = set(Sentence(brand).keys) - NO_MAKER
    if not keys:
        return False
    for reading in owners:
        for _field, sentence in reading.on_the_item:
            if keys.issubset(sentence.keys):
                return True
    return False


def _looks_like_a_car_makers(number: Number, readings: Sequence[Reading]) -> bool:
    """Whether any spelling of the number has a car maker's format. Sellers keep a dash that an upload may drop."""
    spellings = [number.typed]
    for reading in readings:
        if reading.place_of_number:
            _field, spelling = reading.place_of_number
            spellings.append(spelling)
    for spelling in spellings:
        compact = latinize(spelling).replace(" ", "")
        if _CAR_MAKERS_FORMAT.fullmatch(compact):
            return True
    return False


def _with_maker_of_a_car_makers_format(target: TargetPart, ballots: list[Ballot]) -> TargetPart:
    """Take the number for a car maker's, unless one parts maker, and no other, has far more votes."""
    cars, makers = _count(ballots)
    is_unopposed = len(makers) == 1 and makers.total() >= max(_AGAINST_A_FORMAT, 3 * cars.total())
    if is_unopposed and target.market is not Market.ANALOG:
        maker = leader(makers)
        return replace(target, parts_maker=maker, possible_makers=(maker,), is_maker_sure=True)
    return replace(target, makes=_agreed_makes(cars), is_maker_sure=True)


def _with_voted_maker(target: TargetPart, ballots: list[Ballot]) -> TargetPart:
    """Give the number to a parts maker with half of the parts makers' votes, and as many as all the makes have."""
    cars, makers = _count(ballots)
    for name, number_format in _SUPPLIERS_FORMATS.items():
        if number_format.fullmatch(target.number.key):
            makers[name] += _CATALOGUED

    voters = sum(1 for ballot in ballots if ballot)
    is_sure = len(makers) <= 1 and voters > 1
    target = replace(target, possible_makers=tuple(sorted(makers)), is_maker_sure=is_sure)

    most_votes = max(makers.values(), default=0)
    if most_votes >= max(cars.total(), makers.total() / 2, _NAMED):
        return replace(target, parts_maker=leader(makers))
    return replace(target, makes=_agreed_makes(cars))


def _count(ballots: list[Ballot]) -> tuple[Counter[Brand], Counter[str]]:
    """The votes for car makers, and those for parts makers by name."""
    cars: Counter[Brand] = Counter()
    makers: Counter[str] = Counter()
    for ballot in ballots:
        for brand, weight in ballot.items():
            if brand.kind == CAR_MAKER:
                cars[brand] += weight
            else:
                makers[brand.name] += weight
    return cars, makers


def _agreed_makes(votes: Counter[Brand]) -> tuple[str, ...]:
    """The makes of one group, if they have most of the votes."""
    groups: Counter[tuple[str, ...]] = Counter()
    for brand, weight in votes.items():
        groups[brand.with_kin] += weight
    for makes, weight in groups.items():
        if 2 * weight > votes.total():
            return makes
    return ()


def _ballot_of(reading: Reading) -> Ballot:
    """Whose the listing says that the number is. Of two votes for one brand the later stands."""
    ballot = _vote_for_the_make(reading)
    if reading.labelled_maker:
        return ballot | _vote_by_label(reading, reading.labelled_maker)
    return ballot | _vote_for_the_nearest_parts_maker(reading)


def _vote_for_the_make(reading: Reading) -> Ballot:
    """A vote for the first car maker in the title, which weighs more if the item is called original."""
    for found in reading.brands_in(reading.title):
        if found.meaning.kind == CAR_MAKER:
            if any(says_original(sentence) for _field, sentence in reading.on_the_item):
                return {found.meaning: _NAMED}
            return {found.meaning: _FITTED}
    return {}


def _vote_by_label(reading: Reading, maker: Brand) -> Ballot:
    """A vote for the brand after "Бренд:" or "Производитель", unless the listing states another number first."""
    if reading.stated_numbers:
        _field, first_stated = reading.stated_numbers[0]
        if not reading.number.is_shown(first_stated):
            return {}
    if reading.is_from_a_catalogue or maker.kind == CAR_MAKER:
        return {maker: _CATALOGUED}
    # A warehouse's form puts a copy's maker beside the original's number.
    return {maker: _NAMED}


def _vote_for_the_nearest_parts_maker(reading: Reading) -> Ballot:
    """A vote for the brand nearest to the number, if that is a parts maker.

    The number is Brembo's in "Brembo 09D98211 для BMW", but 34116860907 is not in "Brembo 09D98211 34116860907",
    and who knows whose it is in "Brembo для Volvo 31423305".
    """
    for field, sentence in reading.on_the_item[:3]:
        span = reading.number.span_in(sentence.text)
        named = reading.brands_in(sentence)
        if not span or not named or reading.number.other_codes(sentence.text[: span.start]):
            continue

        brands_by_gap = {}
        for found in named:
            gap_before = span.start - sentence.words[found.end - 1].end
            gap_after = sentence.words[found.start].start - span.end
            brands_by_gap[max(gap_before, gap_after)] = found.meaning
        gap = min(brands_by_gap)
        brand = brands_by_gap[gap]

        if brand.kind != CAR_MAKER and gap <= _BESIDE:
            return {brand: _ON_THE_NUMBER}
        if brand.kind != CAR_MAKER and field == "title":
            return {brand: _NAMED}
        break
    return {}
