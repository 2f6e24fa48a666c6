"""What a number means, from the upload's name and from the listings that give it as their own."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha1

from avito_parser.validation.rules.brands import CAR_MAKER, Brand, Origin, infer_origin
from avito_parser.validation.rules.kits import names_a_set, names_an_assembly, names_several
from avito_parser.validation.rules.makers import brands_in, is_owner, labelled_maker, leader, learn_maker
from avito_parser.validation.rules.numbers import Number, shows_number
from avito_parser.validation.rules.phrases import PhraseBook
from avito_parser.validation.rules.reading import Ownership, Reading
from avito_parser.validation.rules.sought import Sought
from avito_parser.validation.rules.text import Sentence
from avito_parser.validation.rules.things import are_alike, describe, is_sold, parts_in, thing_in
from avito_parser.validation.rules.values import Offer

# One listing may be anything. It takes this many to overrule the upload, to make a set or to reject another.
_WITNESSES = 2
_MOST_LISTINGS_READ = 300


def worth_reading(number: Number, offers: Sequence[Offer]) -> list[Reading]:
    """Those that show the number. Of very many, a fair sample that does not depend on their order."""
    showing = [offer for offer in offers if shows_number(offer, number)]
    showing.sort(key=lambda offer: sha1(repr(replace(offer, id=0)).encode()).digest())
    return [Reading(offer, number) for offer in showing[:_MOST_LISTINGS_READ]]


def learn_part(book: PhraseBook[Brand], number: Number, brand: str, name: str, readings: Sequence[Reading]) -> Sought:
    owners = [each for each in readings if each.ownership in (Ownership.STATED, Ownership.MENTIONED)]
    stated = [each for each in owners if each.states_the_number]
    parts_maker, makes = learn_maker(book, number, brand, readings)
    origin = infer_origin(book, number, brand, [each.offer for each in readings])
    sought = Sought(number, _with_maker(origin, parts_maker), parts_maker=parts_maker, makes=makes)
    # Another maker's kit may carry the number of a piece inside it.
    witnesses = [each for each in stated or owners if not _is_a_rivals(book, each, sought)]
    titles, given = [each.title for each in witnesses], Sentence(name)
    catalogued = [each.title for each in witnesses if labelled_maker(book, each)]
    sought = _with_kind(sought, given, titles)
    is_sure = len(titles) >= _WITNESSES or bool(catalogued or _given_noun(given, sought))
    return _with_packing(replace(sought, is_kind_sure=is_sure), given, titles, catalogued)


def _given_noun(name: Sentence, sought: Sought) -> str | None:
    thing = thing_in(name)
    return thing.noun if thing and thing.noun in sought.nouns else None


def _with_maker(origin: Origin, parts_maker: str) -> Origin:
    if not parts_maker or parts_maker in origin.brands:
        return origin
    return replace(origin, brands=(*origin.brands, parts_maker))


def _is_a_rivals(book: PhraseBook[Brand], reading: Reading, sought: Sought) -> bool:
    named = [labelled_maker(book, reading), *(found.meaning for found in brands_in(book, reading.title))]
    rivals = [brand for brand in named if brand and brand.kind != CAR_MAKER and not is_owner(brand, sought)]
    return bool(rivals) and names_a_set(reading.title)


def _with_kind(sought: Sought, name: Sentence, titles: Sequence[Sentence]) -> Sought:
    things = [(title, thing) for title in titles if (thing := thing_in(title))]
    votes = Counter(thing.noun for _title, thing in things)
    support = Counter({noun: sum(votes[other] for other in votes if are_alike(noun, [other])) for noun in votes})
    nouns = {noun for noun in votes if 2 * support[noun] > max(support.values())}
    given = thing_in(name)
    # A name that is on no list, and that no listing bears out, may be no name at all.
    if given and (given in parts_in(name) or given.noun in votes):
        nouns = {given.noun, *(noun for noun in nouns if 2 * support[noun] > len(things) >= _WITNESSES <= votes[noun])}
        if " " in (kind := describe(name, given)):
            return replace(sought, kind=kind, nouns=tuple(sorted(nouns)))
        things = [*((title, thing) for title, thing in things if are_alike(thing.noun, [given.noun])), (name, given)]
    kinds = Counter(describe(title, thing) for title, thing in things if thing.noun in nouns)
    kinds.update({kind: 2 * count for kind, count in kinds.items() if " " in kind})
    return replace(sought, kind=leader(kinds) if kinds else "", nouns=tuple(sorted(nouns)))


def _with_packing(sought: Sought, name: Sentence, titles: Sequence[Sentence], catalogued: Sequence[Sentence]) -> Sought:
    is_assembly = names_an_assembly(name) or 2 * sum(map(names_an_assembly, titles)) >= max(len(titles), _WITNESSES)
    sought = replace(sought, is_assembly=is_assembly or any(map(names_an_assembly, catalogued)))
    given = _given_noun(name, sought)
    nouns = [given] if given else sought.nouns
    if names_a_set(name) or _are_mostly_sets(catalogued) or (nouns and all(map(_comes_as_a_set, nouns))):
        return replace(sought, is_set=True)
    if given:
        return replace(sought, is_set=names_several(name), is_single=not names_several(name))
    if len(titles) >= _WITNESSES and _are_mostly_sets(titles):
        return replace(sought, is_set=True)
    singles = sum(map(_names_one_piece, titles))
    # Where even the catalogues disagree, a kit is only doubted.
    is_disputed = any(map(names_a_set, catalogued))
    return replace(sought, is_single=bool(sought.nouns) and 2 * singles >= len(titles) and not is_disputed)


def _comes_as_a_set(noun: str) -> bool:
    return is_sold("in_sets", [noun]) or is_sold("as_kits", [noun])


def _are_mostly_sets(titles: Sequence[Sentence]) -> bool:
    """Kits often carry the number of a piece inside them, so a mere majority is not enough."""
    singles = sum(map(_names_one_piece, titles))
    return 3 * singles < len(titles) and any(map(names_a_set, titles))


def _names_one_piece(title: Sentence) -> bool:
    return not (names_a_set(title) or names_several(title))
