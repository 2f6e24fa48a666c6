"""What speaks for a listing: its own number, with a claim to be original or with the owner's brand."""

import re

from avito_parser.validation.rules.brands import CAR_MAKER, Brand
from avito_parser.validation.rules.context import is_about_the_range, is_denied
from avito_parser.validation.rules.makers import brands_in, is_owner, labelled_maker, maker_in_field
from avito_parser.validation.rules.phrases import Match, PhraseBook
from avito_parser.validation.rules.reading import Ownership, Reading
from avito_parser.validation.rules.sought import Sought
from avito_parser.validation.rules.text import Sentence, folded
from avito_parser.validation.rules.values import Judgement, confirmation
from avito_parser.validation.rules.vocabulary import cues

_ORIGINAL, _BEFORE, _AFTER = cues("original"), cues("before_no_claim"), cues("after_no_claim")
_FITS, _PARTS_BRANDS, _OR = cues("fits"), cues("parts_brands"), folded("или либо неоригинал аналог")
# Copies are listed under the car's name too, but cheaper. These are the least shares of the originals' usual price
# at which the make counts, where it is given as the part's maker and where it is merely named.
_AS_MAKER, _MERELY_NAMED = 0.6, 0.8
_MODEL = re.compile(r"[A-Za-z]|\d")


def find_evidence(book: PhraseBook[Brand], reading: Reading, sought: Sought) -> Judgement | None:
    """For a listing that gives the number as its own. The less it says, the more its price must bear it out."""
    if (plain := plain_evidence(book, reading, sought)) or reading.ownership is Ownership.QUOTED:
        return plain
    share = reading.offer.price / sought.usual_price if reading.offer.price and sought.usual_price else None
    if share and share < _AS_MAKER:
        return None
    if (maker := maker_in_field(book, reading)) and is_owner(maker, sought):
        return confirmation("own_brand", "brand field", reading.offer.brand)
    named = _owner_in(book, reading.title, sought)
    for found in named:
        if _is_on_the_number(book, reading, found):
            return confirmation("own_brand", "title", reading.title.quote(found.start, found.end))
    if named and share and share >= _MERELY_NAMED and reading.states_the_number:
        return confirmation("usual_price", "title", reading.title.quote(named[0].start, named[0].end))
    return None


def plain_evidence(book: PhraseBook[Brand], reading: Reading, sought: Sought) -> Judgement | None:
    """What a seller of copies could not say without lying."""
    text = [*reading.on_the_item, ("brand field", Sentence(reading.offer.brand))]
    if reading.ownership > Ownership.QUOTED:
        if (maker := labelled_maker(book, reading)) and is_owner(maker, sought):
            return confirmation("own_brand", "description", maker.name)
        for field, sentence in text if sought.parts_maker else ():
            if named := _owner_in(book, sentence, sought):
                return confirmation("own_brand", field, sentence.quote(named[0].start, named[0].end))
    for field, sentence in text:
        for index in sentence.places_of(_ORIGINAL):
            if _is_a_claim(sentence, index):
                return confirmation("called_original", field, sentence.quote(index, index + 1))
    return None


def _is_a_claim(sentence: Sentence, index: int) -> bool:
    before, after = sentence.clause_before(index)[-1:], sentence.clause_after(index + 1)[:1]
    if _BEFORE.intersection(before) or _AFTER.intersection(after) or _has_an_alternative(sentence, index):
        return False
    is_a_heading = re.match(r"\w*:\s*\S*\d{4}", sentence.text[sentence.words[index].start :])
    so_far = Sentence(sentence.quote(0, index + 1))
    return not (is_a_heading or is_denied(sentence, index, index + 1) or is_about_the_range(so_far, index))


def _has_an_alternative(sentence: Sentence, index: int) -> bool:
    near = range(max(index - 2, 0), min(index + 3, len(sentence.keys)))
    return any(sentence.keys[each] in _OR and not is_denied(sentence, each, each + 1) for each in near)


def _owner_in(book: PhraseBook[Brand], sentence: Sentence, sought: Sought) -> list[Match[Brand]]:
    """Where the owner is named, other than as what the part fits."""
    named = [found for found in brands_in(book, sentence, sought.parts_maker) if is_owner(found.meaning, sought)]
    return [] if named and _FITS.intersection(sentence.keys[: named[0].start][-2:]) else named


def _is_on_the_number(book: PhraseBook[Brand], reading: Reading, found: Match[Brand]) -> bool:
    """Catalogues write "4773060280 Toyota". In "Toyota Camry 4773060280" the make is only the car's."""
    title, span = reading.title, reading.number.span_in(reading.offer.title)
    if not span:
        return False
    start, end = title.words[found.start].start, title.words[_end_of_makes(book, title, found) - 1].end
    is_a_parts_brand = title.keys[found.start] in _PARTS_BRANDS
    if start >= span[1] and not Sentence(reading.number.without_codes(title.text[span[1] : start])).keys:
        rest = title.text[end:].lstrip(" ,.-/()")
        return is_a_parts_brand or not rest or (span[0] == 0 and title.text[start].isascii() and not _MODEL.match(rest))
    is_just_before = end <= span[0] and not Sentence(title.text[end : span[0]]).keys
    return is_just_before and (is_a_parts_brand or reading.is_called_new)


def _end_of_makes(book: PhraseBook[Brand], title: Sentence, first: Match[Brand]) -> int:
    """ "Hyundai-Kia" and "Toyota/Lexus" are one name."""
    end = first.end
    for found in book.find(title):
        if found.meaning.kind == CAR_MAKER and first.start <= found.start <= end:
            end = max(end, found.end)
    return end
