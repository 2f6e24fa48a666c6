"""Part numbers in a listing: the searched one, and the one that the listing gives as its own."""

import re
from collections.abc import Iterator
from functools import lru_cache

from avito_parser.common.part_numbers import latinize, normalize_number
from avito_parser.validation.rules.context import says_original
from avito_parser.validation.rules.text import Sentence
from avito_parser.validation.rules.values import Judgement, Offer, doubt, rejection

# A bare "Артикул" is usually the shop's stock code, so it counts only beside a brand.
_OWN_NUMBER = re.compile(
    latinize(
        r"(?:БРЕНД: ?[^,:]{1,30}, ?АРТИКУЛ|НОМЕР И ПРОИЗВОДИТЕЛЬ|(?:НОМЕР|КОД) (?:ЗАПЧАСТИ|ДЕТАЛИ|ПРОИЗВОДИТЕЛЯ)"
        r"|АРТИКУЛ ПРОИЗВОДИТЕЛЯ|КАТАЛОЖНЫЙ НОМЕР) ?: ?"
    )
    + r"([A-Z0-9][A-Z0-9 ,;/.-]*?)(?=\.\s|\.?$|\n|[ ,]*[^A-Z0-9 ,;/.-])"
)
# The first words, up to where a list of cross numbers could begin.
_OPENING = re.compile(r"(?:(?![Кк]росс|[Аа]налог|[Зз]амен)[^,;\n]){1,60}")
_CODE = re.compile(r"(?<![^\W_])[A-Z0-9]+(?:[-.][A-Z0-9]+)*(?![^\W_])")
_MERCEDES = re.compile(r"A?(\d{10}(?:\d\d|\d[A-Z0-9]{3})?)")
_HARMLESS_PREFIXES = {"A", "N", "OE", "OEM", "VAG", "BMW", "GM", "MB", "APT", "ART", "VW", "KIA", "AUDI", "FORD"}
_ENGINE_OR_YEARS = re.compile(r"[BD]\d{4}[ST]\d*|.*(?:19|20)\d\d(?:\D.*)?")
_SHORTEST_CODE = 6
_SUFFIX = re.compile(r"[A-Z]|-[A-Z]{1,3}(?![^\W_])")
_LETTER_APART = re.compile(r"(?<!\w)A $")
_SPACED_CODE = re.compile(r"\d{3} \d{3}")
_YEARS = re.compile(r"(?:\d\d?\.)?(?:19|20)\d\d(?:\D.*)?|\d\d-(?:19|20)\d\d|[BD]\d{4}[ST]\d*")
# The digits that say what a part is: Toyota's, Nissan's and Hyundai's, Mercedes', VAG's and BMW's.
_KIND_DIGITS = [
    re.compile(pattern)
    for pattern in (r"(\d{5})\w{5,8}", r"\d{3}(\d{3})\d{4}\w{0,4}", r"\w{3}(\d{6})[A-Z]{0,2}", r"(\d{4})\d{7}")
]


class Number:
    def __init__(self, typed: str) -> None:
        self.typed = typed
        self.key = _without_mercedes_letter(normalize_number(typed))
        spaced = r"[ ./_-]{0,2}".join(map(re.escape, self.key))
        self._in_text = re.compile(rf"(?<![^\W_])([A-Z]{{1,4}}[-_]?)?{spaced}(?!\d|[A-Z]{{3}})")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Number) and other.typed == self.typed

    def __repr__(self) -> str:
        return f"Number({self.typed!r})"

    def __hash__(self) -> int:
        return hash(self.typed)

    def is_shown(self, text: str) -> bool:
        return any(_prefix(found) in ("", *_HARMLESS_PREFIXES) for found in self._in_text.finditer(_latin(text)))

    def span_in(self, text: str) -> tuple[int, int] | None:
        """Where the text first shows this very number, with no suffix that could make it another."""
        latin = _latin(text)
        for found in self._in_text.finditer(latin):
            if _prefix(found) in ("", *_HARMLESS_PREFIXES) and not _SUFFIX.match(latin, found.end()):
                letter = _LETTER_APART.search(latin, max(found.start() - 2, 0), found.start())
                return (letter or found).start(), found.end()
        return None

    def other_codes(self, text: str) -> list[str]:
        """All else that looks like a part's number, each once."""
        codes = _codes(self._in_text.sub(" ", _latin(text)))
        return list({_without_mercedes_letter(normalize_number(code)): code for code in codes}.values())

    def has_codes(self, text: str) -> bool:
        return bool(self.is_shown(text) or _SPACED_CODE.search(text) or self.other_codes(text))

    def without_codes(self, text: str) -> str:
        if span := self.span_in(text):
            text = text[: span[0]] + text[span[1] :]
        return " ".join(word for word in text.split() if not any(_codes(latinize(word))))

    def is_akin(self, code: str) -> bool:
        """Whether it is the same maker's number for the same kind of part, as one that supersedes this would be."""
        other = _without_mercedes_letter(normalize_number(code))
        pairs = ((pattern.fullmatch(self.key), pattern.fullmatch(other)) for pattern in _KIND_DIGITS)
        return any(ours and theirs and ours[1] == theirs[1] for ours, theirs in pairs)

    def with_makers_prefix(self, text: str) -> str:
        """As in ST-45510-42080: other makers build their codes on the original's number."""
        codes = (
            found[0]
            for found in self._in_text.finditer(_latin(text))
            if _prefix(found) not in ("", *_HARMLESS_PREFIXES)
        )
        return next(codes, "")

    def is_revision(self, code: str) -> bool:
        """The same number with another ending, which is how makers mark a later version or a colour."""
        other = _without_mercedes_letter(normalize_number(code))
        bases = [re.sub(r"[A-Z]{1,2}$", "", each) for each in (other, self.key)]
        return (
            bases[0] == bases[1]
            or other[:-1] == self.key[:-1]
            or other.startswith(self.key)
            or self.key.startswith(other)
        )

    def has_format_of(self, code: str) -> bool:
        """Whether the same maker could have issued it."""
        keys = (_without_mercedes_letter(normalize_number(code)), self.key)
        letters = [sum(map(str.isalpha, key)) for key in keys]
        bases = [re.sub(r"(?<=\d{6})[A-Z]{1,2}$", "", key) for key in keys]
        same_start = keys[0][:2].isalpha() == keys[1][:2].isalpha()
        return len(bases[0]) == len(bases[1]) and same_start and abs(letters[0] - letters[1]) <= 2


@lru_cache(maxsize=1000)
def number_of(typed: str) -> Number:
    return Number(typed)


def shows_number(offer: Offer, number: Number) -> bool:
    return any(map(number.is_shown, (offer.title, offer.number, offer.description)))


def stated_numbers(offer: Offer) -> Iterator[tuple[str, str]]:
    """The field and the text of each place where the listing names its own number."""
    if offer.number:
        yield "number field", offer.number
    yield from (("description", found[1]) for found in _OWN_NUMBER.finditer(latinize(offer.description)))


def judge_number(offer: Offer, number: Number) -> Judgement | None:
    """A rejection, or a doubt where the other number may be a later one for the same part, or a shop's own."""
    if not number.is_shown(offer.title) and (code := number.with_makers_prefix(offer.title)):
        return rejection("number", "title", code)
    opening = _OPENING.match(offer.description)
    if opening and (code := _only_prefixed(opening[0], number)) and not number.is_shown(offer.title):
        return rejection("number", "description", code)
    stated = list(stated_numbers(offer))
    if number.is_shown(offer.title):
        return next(
            (rejection("number", field, code) for field, text in stated if (code := _only_prefixed(text, number))), None
        )
    is_stated = any(number.is_shown(text) for _field, text in stated)
    # With the searched number elsewhere in the text, another of the same maker's is a supersession.
    is_listed = is_stated or number.is_shown(offer.description)
    others = [
        (field, code)
        for field, code in [*_first_codes([] if is_stated else stated, offer), *_title_codes(offer, number)]
        if not number.is_revision(code) and not (is_listed and number.has_format_of(code))
    ]
    for field, code in others:
        if not _may_be_the_same_part(offer, number, field, code):
            return rejection("number", field, code)
    return doubt("no_number", *others[0]) if others else None


def _may_be_the_same_part(offer: Offer, number: Number, field: str, code: str) -> bool:
    if field == "description":
        return code.isdigit() or number.has_format_of(code)
    return number.is_akin(code) or (number.has_format_of(code) and says_original(Sentence(offer.title)))


def _only_prefixed(text: str, number: Number) -> str:
    return "" if number.is_shown(text) else number.with_makers_prefix(text)


def _first_codes(stated: list[tuple[str, str]], offer: Offer) -> Iterator[tuple[str, str]]:
    for field, text in stated:
        first = re.split(r"[,;/]| (?=[A-Z]{3})", latinize(text))[0].strip(" .")
        # A snippet may be cut in the middle of the number, or of a list that goes on to the searched one.
        is_cut = (
            field == "description"
            and latinize(offer.description).rstrip(".… ").endswith(text.rstrip(". "))
            and len(offer.description) > 240
        )
        if sum(map(str.isdigit, first)) >= 3 and not is_cut:
            yield field, first


def _title_codes(offer: Offer, number: Number) -> Iterator[tuple[str, str]]:
    """Titles are full of body and engine codes. A part's has the searched format, or is long and repeated below."""
    below = normalize_number(offer.description)
    for code in _CODE.findall(latinize(offer.title)):
        key = normalize_number(code)
        if len(key) < _SHORTEST_CODE or not re.search(r"\d{4}", code):
            continue
        is_foreign = not key.isdigit() and key in below and not _ENGINE_OR_YEARS.fullmatch(code)
        if is_foreign or (
            len(key) >= 8 and number.has_format_of(code) and not re.fullmatch(r"(\d{4}-){1,}\d{4}", code)
        ):
            yield "title", code


@lru_cache(maxsize=256)
def _latin(text: str) -> str:
    """With plain dashes, since a pattern that names the long one takes several times longer to compile."""
    return latinize(text).replace("–", "-")


def _codes(latin: str) -> Iterator[str]:
    for code in _CODE.findall(latin):
        if len(code) >= _SHORTEST_CODE and re.search(r"\d{4}", code) and not _YEARS.fullmatch(code):
            yield code


def _prefix(found: re.Match[str]) -> str:
    return (found[1] or "").rstrip("-_")


def _without_mercedes_letter(key: str) -> str:
    return found[1] if (found := _MERCEDES.fullmatch(key)) else key
