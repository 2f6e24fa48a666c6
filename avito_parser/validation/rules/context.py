"""Whether words in a sentence are said of the part on sale: not denied, and not about the shop's whole range."""

import re
from itertools import pairwise

from avito_parser.validation.rules.text import SECOND_HAND, Sentence, cues, fold, folded, once_a_sentence

_DENIALS = folded("не ни без нет никаких никакой никакого not no")
# Words that a denial reaches across: "не является копией", "не путать с б/у", "не б/у и не с разборки".
_BRIDGES = folded(
    "с со из от на по под в и или а это является являются путать путайте сравнивать продаем продаю торгуем работаем "
    "занимаемся используем бывает был была было были какой какая какое то там нибудь дешевый дешевая дешевые дешевыми "
    "дешевой китайский китайская китайские китайскими китайской китай ограничения ограничений учета имеет имеют "
    "аналог аналогов аналогом копия копий копией реплика подделка подделок контракт бу сколов царапин трещин дефектов"
)
_COMPARISONS = folded(
    "отличие отличии лучше дешевле дороже надежнее вместо остерегайтесь опасайтесь цене чем избегайте"
)
_REFUSALS = folded("продаем продаю торгуем предлагаем предлагать работаем занимаемся держим возим ставим бывает")
_NEW = folded("новый новая новое новые новых новую нового новой новым новыми new")
# Before "новый", these make it less than new: "как новый", "почти новый".
_NOT_QUITE = folded("как почти практически состояние состоянии не считай из на")
_ORIGINAL = folded(
    "оригинал оригиналы оригиналов оригинала оригинальные оригинальных оригинальная оригинальный original"
)
_ALTERNATIVES = folded("аналог аналоги неоригинал бу")
_JOINS = folded("и или либо так")
_OF_THE_RANGE = folded(
    "также тоже ассортимент ассортименте выбор любые другие других "
    "имеются выкуп выкупаем купим покупаем скупка принимаем примем запросу желании желанию если"
)
# The starts of words for what a seller can get: "подберём", "привезу", "закажем".
_SERVICE = re.compile(r"подбер|подбир|подобрат|подбор|предлож[иу]|найд[еу]|найти|привез(?:ем|ет|у|ти)$|закаж|заказать")
_RANGE_PHRASES = re.compile(r"\bтак же\b|\bесть (и|в наличии|варианты?)\b|\bв наличии есть\b|\bу нас есть\b")
_FILED_AS_NEW = re.compile(r"\(нов(?:ый|ая|ое)\)|Состояние(?: товара)?: [Нн]ов(?:ый|ая|ое)\b")
_SHOP = cues("shop")
_ALL = folded("все весь вся")
_OF_ONE_PART = folded("номер код артикул название наименование состояние тип вид")
_CONDITION = folded("состояние состоянии")
_OF_A_NEW_ONE = folded("нового новой")
_BRIDGES_TO_NONE = _BRIDGES | folded("у нас")
_NOT = fold("не")
_NONE = fold("нет")
# The halves of "как …, так и …".
_BOTH = fold("как")
_AND_ALSO = fold("так")
# How many words apart the two sides of a choice may stand.
_WIDEST_CHOICE = 6


def is_denied(sentence: Sentence, start: int, end: int) -> bool:
    """Whether these words are denied or only compared with: "не б/у", "лучше аналога", "копий не держим"."""
    if _DENIALS.isdisjoint(sentence.keys) and _COMPARISONS.isdisjoint(sentence.keys):
        return False
    return _is_denied_before(sentence, start, end) or _is_denied_after(sentence, end)


def _is_denied_before(sentence: Sentence, start: int, end: int) -> bool:
    before = sentence.clause_before(start)
    if _COMPARISONS.intersection(before[-4:]):
        return True
    # In "не аналог, копия или реплика" the denial crosses commas; in "не битый, б/у" it does not.
    next_word = sentence.keys[end : end + 1]
    if _BRIDGES.issuperset(before) and _JOINS.intersection(before + next_word):
        before = sentence.keys[:start]
    for key in reversed(before):
        if key not in _BRIDGES:
            return key in _DENIALS
    return False


def _is_denied_after(sentence: Sentence, end: int) -> bool:
    """Whether the clause goes on with a refusal, "… не продаём", or soon ends in "нет": "… у нас нет"."""
    after = sentence.clause_after(end)[:5]
    for word, verb in pairwise(after):
        if word == _NOT and verb in _REFUSALS:
            return True
    if not after or len(after) > 3:
        return False
    return after[-1] == _NONE and _BRIDGES_TO_NONE.issuperset(after[:-1])


def is_one_of_a_choice(sentence: Sentence, start: int, end: int, of_origin: bool) -> bool:
    """Whether these words are one side of a choice: "новые и б/у", "оригинал / аналог".

    A used original is no choice, so "оригинал" counts as the other side only for words `of_origin`.
    """
    if sentence.keys[start] == _BOTH and _AND_ALSO in sentence.keys[end:]:
        return True
    opposites = _NEW | _ORIGINAL if of_origin else _NEW
    for index in sentence.places_of(opposites):
        if start <= index < end or abs(index - start) > _WIDEST_CHOICE:
            continue
        if _is_joined_to(sentence, index, start, end) and not _follows_qualifier(sentence, index):
            return True
    return False


def _is_joined_to(sentence: Sentence, index: int, start: int, end: int) -> bool:
    """Whether the word at the index is joined to the others by "и", by a slash or, if it is plural, by a comma."""
    between = range(index + 1, start) if index < start else range(end, index)
    if _JOINS.intersection(sentence.keys[between.start : between.stop]):
        return True
    marks = "".join(sentence.gap(place) for place in range(between.start, between.stop + 1))
    if "/" in marks and len(between) <= 1:
        return True
    return "," in marks and sentence.keys[index].endswith(("ые", "ых", "ы"))


def is_a_service(sentence: Sentence, start: int) -> bool:
    """Whether the word is what the seller can get, and not what is on sale: "менеджер подберёт аналог"."""
    clause = sentence.clause_before(start) + sentence.clause_after(start + 1)[:2]
    return any(map(_SERVICE.match, clause))


def is_about_the_range(sentence: Sentence, start: int) -> bool:
    """Whether the word is about the seller's other goods or services: "также есть б/у"."""
    if is_a_service(sentence, start):
        return True
    if _OF_THE_RANGE.intersection(sentence.keys[: start + 6]):
        return True
    return bool(_RANGE_PHRASES.search(sentence.joined))


def is_shop_talk(sentence: Sentence) -> bool:
    """Whether the sentence is about the shop or all its goods: "В нашем магазине…", "Все детали проверены"."""
    if sentence.keys[0] in _ALL:
        return True
    places = sentence.places_of(_SHOP)
    if not places:
        return False
    # "Номер запчасти" is one part's, though it is spelt like the plural.
    return any(index == 0 or sentence.keys[index - 1] not in _OF_ONE_PART for index in places)


@once_a_sentence
def before_shop_talk(sentence: Sentence) -> Sentence | None:
    """All of it that may be about one item: "Новый оригинал" in "Новый оригинал, забирать в нашем магазине"."""
    if not is_shop_talk(sentence):
        return sentence
    clause_end = len(sentence.clause_after(1)) + 1
    first_clause = Sentence(sentence.quote(0, clause_end))
    is_of_many = any(key.endswith(("ые", "ых")) for key in first_clause.keys)
    is_a_choice = not _ALTERNATIVES.isdisjoint(sentence.keys[clause_end : clause_end + 1])
    if is_of_many or is_a_choice or is_shop_talk(first_clause):
        return None
    return first_clause


@once_a_sentence
def says_new(sentence: Sentence) -> bool:
    """Whether the sentence calls something new, and not just "как новый"."""
    places = sentence.places_of(_NEW)
    return bool(places) and any(not _follows_qualifier(sentence, index) for index in places)


def is_filed_as_new(description: str) -> bool:
    """Whether a stock program has marked the item as new, as a dismantler's does: "Состояние: Новое"."""
    return bool(_FILED_AS_NEW.search(description))


def says_original(sentence: Sentence) -> bool:
    return bool(_ORIGINAL.intersection(sentence.keys))


def says_second_hand(sentence: Sentence) -> bool:
    return SECOND_HAND in sentence.keys


def _follows_qualifier(sentence: Sentence, index: int) -> bool:
    """Whether the word before takes this one back, as in "как новая" and "в состоянии новой".

    It does not in "Состояние: новое", nor in the first half of "как новые, так и б/у".
    """
    if index == 0:
        return False
    before = sentence.keys[index - 1]
    if before in _CONDITION:
        return sentence.keys[index] in _OF_A_NEW_ONE
    return before in _NOT_QUITE and _AND_ALSO not in sentence.keys[index:]
