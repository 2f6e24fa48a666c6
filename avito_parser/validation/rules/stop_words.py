"""Words that say a part is used, rebuilt or not original."""

import re
from collections.abc import Iterator

from avito_parser.validation.rules.brands import CAR_MAKER, Brand
from avito_parser.validation.rules.context import is_about_the_range, is_denied, is_one_of_a_choice, is_shop_talk
from avito_parser.validation.rules.phrases import Match, PhraseBook, is_plural_noun
from avito_parser.validation.rules.text import Sentence, folded
from avito_parser.validation.rules.values import Judgement, rejection
from avito_parser.validation.rules.vocabulary import cues

USED, NOT_ORIGINAL, HINT, HARMLESS = "used", "not_original", "hint", "harmless"
_PROMISES = folded("гарантия гарантией гарантии ресурс замена замены менять регламент интервал")
_TERMS, _GENERAL, _THERE_IS = cues("terms"), cues("general"), folded("есть имеется возможен доступен")
_HEADING_OF_CODES = re.compile(r"\W*:\s*\S*\d{3}|\s*:\s*$")
_ONE_YEAR = re.compile(r"(?:Год|Год выпуска): ?(?:19|20)\d\d")
_OFF, _GOES_WITH = folded("с со"), folded("совместим совместима совместимо совместимый совместимая")
_PLURAL_ENDINGS = ("ые", "ых", "ыми", "ие", "их", "части", "частей", "детали", "деталей")
_CAR_DETAILS = folded("кузов двигатель")


def find_stop_words(book: PhraseBook[str], field: str, text: list[Sentence], is_new: bool) -> Iterator[Judgement]:
    for sentence in text:
        matches = list(dict.fromkeys(book.find(sentence)))
        hidden = {index for found in matches if found.meaning == HARMLESS for index in range(found.start, found.end)}
        for found in matches:
            if found.meaning != HARMLESS and found.start not in hidden and _applies(sentence, found, field, is_new):
                yield rejection(found.meaning, field, sentence.quote(found.start, found.end))


def _applies(sentence: Sentence, found: Match[str], field: str, is_new: bool) -> bool:
    if found.meaning == HINT and (is_new or field == "seller" or _PROMISES.intersection(sentence.keys)):
        return False
    of_origin = found.meaning == NOT_ORIGINAL
    if is_denied(sentence, found.start, found.end) or is_one_of_a_choice(sentence, found.start, found.end, of_origin):
        return False
    return field != "description" or _is_of_the_item(sentence, found, is_new)


def _is_of_the_item(sentence: Sentence, found: Match[str], is_new: bool) -> bool:
    """A description also holds the shop's range, its terms of sale and how such parts wear."""
    before = sentence.keys[: found.start]
    if _TERMS.intersection(sentence.keys) or (is_new and is_shop_talk(sentence) and _is_plural(sentence, found)):
        return False
    if found.meaning == HINT and _GENERAL.intersection(before[-4:]):
        return False
    # "Аналоги" are other goods, and "Аналог: 4551…" heads a list of cross numbers.
    rest = sentence.text[sentence.words[found.end - 1].end :]
    of_other_goods = found.meaning == NOT_ORIGINAL and (
        is_plural_noun(sentence.keys[found.end - 1])
        or _HEADING_OF_CODES.match(rest)
        or _THERE_IS.intersection(before[-2:])
    )
    return not (of_other_goods or is_about_the_range(sentence, found.start))


def _is_plural(sentence: Sentence, found: Match[str]) -> bool:
    """ "Контрактные двигатели" and "б/у запчасти" are a shop's goods. "Предлагаем контрактный" is this one."""
    return any(key.endswith(_PLURAL_ENDINGS) for key in sentence.keys[max(found.start - 1, 0) : found.end + 1])


def find_donor(brands: PhraseBook[Brand], title: list[Sentence], description: list[Sentence]) -> Judgement | None:
    """A new part is for a car and fits a span of years. One that is off a car, or has one car's year, is used."""
    for sentence in title:
        for found in brands.find(sentence):
            if found.meaning.kind == CAR_MAKER and _is_off(sentence.keys[: found.start]):
                return rejection("donor", "title", sentence.quote(found.start - 1, found.end))
    year = next((each.text.strip() for each in description if _ONE_YEAR.fullmatch(each.text.strip())), None)
    has_details = any(each.keys[0] in _CAR_DETAILS and ":" in each.text for each in description)
    return rejection("donor", "description", year) if year and has_details else None


def _is_off(before: list[str]) -> bool:
    return bool(before) and before[-1] in _OFF and not _GOES_WITH.intersection(before[-2:])
