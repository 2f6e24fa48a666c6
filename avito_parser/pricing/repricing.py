"""Writing approved prices into the dealer's file, putting the old ones back, and recording both."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import IO, Any, NamedTuple

from django.db import transaction
from django.db.models.functions import Now
from django.utils.translation import gettext as _

from avito_parser.articles.brands import load_brands
from avito_parser.articles.choices import TypedChoice
from avito_parser.articles.importing import PriceList
from avito_parser.articles.models import PartList
from avito_parser.common.brands import BrandList
from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.reading import BINARY
from avito_parser.common.tables.report import ImportReport
from avito_parser.common.text import one_line
from avito_parser.fleet import database
from avito_parser.pricing.approvals import LIFETIME, valid_approvals, withdraw
from avito_parser.pricing.baseline import BASELINE
from avito_parser.pricing.files import Place, PriceFile, PriceRow
from avito_parser.pricing.matching import Matcher
from avito_parser.pricing.models import Repricing, WrittenPrice
from avito_parser.validation.current import rows_with_answers

_LONGEST_TEXT = 200
_BOM = "\ufeff"


class Reading(NamedTuple):
    """How to read a file, as `--columns` and `--encoding` say it. What is left empty is found as in an import."""

    columns: str = ""
    encoding: str | None = None


class LeftAlone(NamedTuple):
    """A row that keeps its price, and why."""

    sheet: str
    line: int
    number: str
    reason: str

    def __str__(self) -> str:
        place = _("line %d") % self.line
        if self.sheet:
            place = f"{self.sheet}, {place}"
        return ": ".join(text for text in (place, self.number, self.reason) if text)


@dataclass
class Outcome:
    """What a writing did. It has no `repricing` if no price changed."""

    repricing: Repricing | None = None
    written: int = 0
    # Rows that had the wanted price already.
    already: int = 0
    # Parts that were to change, and for which no row was found.
    missing: int = 0
    left: list[LeftAlone] = field(default_factory=list)

    def leave(self, row: PriceRow, reason: str) -> None:
        number = one_line(row.number[:_LONGEST_TEXT])
        self.left.append(LeftAlone(row.sheet, row.line, number, reason))

    def summary(self) -> str:
        counts = {"written": self.written, "already": self.already, "left": len(self.left), "missing": self.missing}
        text = _(
            "Prices written: %(written)d. Already in place: %(already)d. Rows left alone: %(left)d. "
            "Parts not found in the file: %(missing)d."
        )
        return text % counts


class _Price(NamedTuple):
    """The fields of a WrittenPrice. The first six say what changed."""

    part_id: int
    ad_id: int | None
    sheet: str
    line: int
    old_price: Decimal
    new_price: Decimal
    baseline: Decimal
    why: str
    approved_by: str


_WHAT_CHANGED = _Price._fields[:6]


class _Source:
    """The dealer's file, with its rows matched to the list's parts."""

    def __init__(self, data: bytes, part_list: PartList, reading: Reading) -> None:
        self._encoding = None if data.startswith(BINARY) else reading.encoding
        self._bom = ""
        # A file in a named encoding is worked on as UTF-8, and turned back when it is written.
        if self._encoding:
            text = _decoded_exactly(data, self._encoding)
            if text.startswith(_BOM):
                self._bom = _BOM
            data = text.removeprefix(_BOM).encode("utf-8-sig")
        brands = load_brands()
        self._file = _opened(data, part_list, brands, reading)
        self.matches = Matcher(part_list, brands).matches(self._file.rows())

    def write(self, output: IO[bytes], prices: Iterable[_Price]) -> None:
        new_prices = {Place(price.sheet, price.line): price.new_price for price in prices}
        data = self._file.with_prices(new_prices)
        if self._encoding:
            text = self._bom + data.decode("utf-8-sig")
            data = text.encode(self._encoding)
        output.write(data)
        output.flush()


def _opened(data: bytes, part_list: PartList, brands: BrandList, reading: Reading) -> PriceFile:
    choice = TypedChoice(reading.columns)
    prices = PriceList(ImportReport(), brands, choice)
    prices.usual_condition = part_list.condition
    file = PriceFile(data, prices)
    choice.check_all_met()
    return file


def _decoded_exactly(data: bytes, encoding: str) -> str:
    text = data.decode(encoding, errors="replace")
    if text.encode(encoding, errors="replace") != data:
        raise OperatorError(_("The file cannot be written back unchanged as %s.") % encoding)
    return text


@transaction.atomic
def reprice(
    data: bytes,
    file_name: str,
    part_list: PartList,
    author: str,
    output: IO[bytes],
    reading: Reading | None = None,
    part_ids: Container[int] | None = None,
) -> Outcome:
    """Write the file with the list's approved prices, or only those of `part_ids`. A refusal is an OperatorError."""
    _lock(part_list)
    source = _Source(data, part_list, reading or Reading())
    outcome = Outcome()
    prices = _approved_prices(source, part_list, part_ids, outcome)
    outcome.written = len(prices)
    outcome.repricing = _record(part_list, prices, file_name, author, undoes=None)
    source.write(output, prices)
    return outcome


def _approved_prices(
    source: _Source, part_list: PartList, part_ids: Container[int] | None, outcome: Outcome
) -> list[_Price]:
    """The prices to write. The rows and the parts that get none go into the outcome."""
    approvals = _approvals_by_part(part_list)
    barred = _barred_parts(part_list, approvals)
    baselines = _baselines(part_list)
    prices = []
    for row, part_id, doubt in source.matches:
        if part_id is None:
            outcome.leave(row, row.obstacle or doubt)
            continue
        if part_ids is not None and part_id not in part_ids:
            continue
        approval = approvals.get(part_id)
        if reason := barred.get(part_id) or row.obstacle:
            outcome.leave(row, reason)
        elif not approval:
            continue
        elif row.price == approval.price:
            outcome.already += 1
        elif row.price != approval.own_price:
            outcome.leave(row, _("its price is no longer the one that the approval was given against"))
        elif row.entry.cost and row.entry.cost > approval.most_cost:
            outcome.leave(row, _("its cost has risen since the approval was given"))
        else:
            baseline = baselines.get(part_id) or approval.own_price
            prices.append(_price(row, part_id, Decimal(approval.price), baseline, approval.why, approval.author))
    wanted = {part_id for part_id in approvals if part_ids is None or part_id in part_ids}
    in_the_file = {match.part_id for match in source.matches}
    outcome.missing = len(wanted - in_the_file)
    return prices


def _approvals_by_part(part_list: PartList) -> dict[int, Any]:
    """The valid approvals, as named tuples, which take far less memory than models."""
    fields = ("part_id", "price", "own_price", "most_cost", "why", "author")
    approvals = valid_approvals(part_list).values_list(*fields, named=True)
    return {approval.part_id: approval for approval in approvals}


def _barred_parts(part_list: PartList, valid: Container[int]) -> dict[int, str]:
    """The parts that are pinned or whose approval has lapsed, with the reason."""
    approved = part_list.approvals.values_list("part", flat=True)
    lapsed = [part_id for part_id in approved if part_id not in valid]
    pinned = part_list.pins.values_list("part", flat=True)
    barred = dict.fromkeys(lapsed, _("its approval has lapsed"))
    barred |= dict.fromkeys(pinned, _("its part is pinned"))
    return barred


def _baselines(part_list: PartList) -> dict[int, Decimal | None]:
    rows = rows_with_answers(part_list).annotate(baseline=BASELINE)
    return dict(rows.values_list("part", "baseline"))


@transaction.atomic
def put_back(
    repricing: Repricing, data: bytes, file_name: str, author: str, output: IO[bytes], reading: Reading | None = None
) -> Outcome:
    """Write the file with the old prices wherever it still has those that the repricing wrote.

    Their approvals are withdrawn, or the next repricing would write them again.
    """
    part_list = repricing.part_list
    _lock(part_list)
    source = _Source(data, part_list, reading or Reading())
    recorded = repricing.prices.order_by("id").values_list(*_Price._fields)
    written = [_Price(*values) for values in recorded]
    outcome = Outcome()
    prices = []
    why = _("the old price was put back")
    pairs = _rows_written(source, written, outcome)
    for row, was in pairs:
        if row.obstacle:
            outcome.leave(row, row.obstacle)
        elif row.price == was.old_price:
            outcome.already += 1
        elif row.price != was.new_price:
            outcome.leave(row, _("its price is no longer the one that was written"))
        else:
            prices.append(_price(row, was.part_id, was.old_price, was.baseline, why, author))
    outcome.left.sort()
    written_parts = {was.part_id for was in written}
    found_parts = {was.part_id for _row, was in pairs}
    outcome.missing = len(written_parts - found_parts)
    outcome.written = len(prices)
    outcome.repricing = _record(part_list, prices, file_name, author, undoes=repricing)
    undone = {(price.part_id, price.old_price) for price in prices}
    approved = part_list.approvals.values_list("part", "price")
    withdraw(part_list, [part_id for part_id, price in approved if (part_id, price) in undone])
    source.write(output, prices)
    return outcome


def _rows_written(source: _Source, written: Sequence[_Price], outcome: Outcome) -> list[tuple[PriceRow, _Price]]:
    """The row of each written price: by its ad id, or else among its part's rows. A doubt goes into the outcome."""
    by_ad = {was.ad_id: was for was in written if was.ad_id}
    pairs = []
    rows_of_part = defaultdict(list)
    for row, part_id, _doubt in source.matches:
        was = _written_to_ad(row, by_ad)
        if was and part_id in (None, was.part_id):
            pairs.append((row, was))
        elif part_id:
            rows_of_part[part_id].append(row)

    found_ads = {was.ad_id for _row, was in pairs}
    rest_of_part = defaultdict(list)
    for was in written:
        if was.ad_id not in found_ads:
            rest_of_part[was.part_id].append(was)
    for part_id, rest in rest_of_part.items():
        pairs += _paired_by_place(rows_of_part[part_id], rest, outcome)
    return pairs


def _written_to_ad(row: PriceRow, by_ad: dict[int, _Price]) -> _Price | None:
    for ad_id in row.ad_ids:
        if ad_id in by_ad:
            return by_ad[ad_id]
    return None


def _paired_by_place(rows: list[PriceRow], written: list[_Price], outcome: Outcome) -> list[tuple[PriceRow, _Price]]:
    """One part's rows with its written prices: by their places, or if the rows have moved, by their order."""
    if all(was.ad_id for was in written):
        # A row that has an id is another ad.
        rows = [row for row in rows if not row.ad_ids]
    by_place = {row.place: row for row in rows}
    places = [Place(was.sheet, was.line) for was in written]
    if all(place in by_place for place in places):
        rows_in_place = [by_place[place] for place in places]
        return list(zip(rows_in_place, written, strict=True))
    if len(rows) <= len(written):
        return list(zip(rows, written, strict=False))
    for row in rows:
        outcome.leave(row, _("the rows have moved, and this one may not be the one that was written"))
    return []


def _lock(part_list: PartList) -> None:
    """Write one file of a list at a time, so that a double click finds the first click's record."""
    database.lock(f"repricing of list {part_list.pk}")


def _price(row: PriceRow, part_id: int, new_price: Decimal, baseline: Decimal, why: str, approved_by: str) -> _Price:
    assert row.price is not None
    ad_id = row.ad_ids[0] if row.ad_ids else None
    return _Price(part_id, ad_id, row.sheet, row.line, row.price, new_price, baseline, why, approved_by)


def _record(
    part_list: PartList, prices: Sequence[_Price], file_name: str, author: str, undoes: Repricing | None
) -> Repricing | None:
    """Store what is written, unless it repeats an earlier writing, which then stands for it."""
    if not prices:
        return None
    if earlier := _same_writing(part_list, prices):
        return earlier
    name = one_line(file_name)[:_LONGEST_TEXT]
    repricing = part_list.repricings.create(file_name=name, author=author, undoes=undoes)
    database.copy_rows(WrittenPrice, ("part", *_Price._fields[1:]), prices, repricing=repricing.pk)
    return repricing


def _same_writing(part_list: PartList, prices: Sequence[_Price]) -> Repricing | None:
    """The latest recent repricing of any of these parts, if it made just these changes."""
    changes: set[tuple[Any, ...]] = {price[: len(_WHAT_CHANGED)] for price in prices}
    parts = {price.part_id for price in prices}
    recent = part_list.repricings.filter(created_at__gt=Now() - LIFETIME)
    for repricing in recent.order_by("-id"):
        recorded = set(repricing.prices.values_list(*_WHAT_CHANGED))
        if recorded == changes:
            return repricing
        if any(part_id in parts for part_id, *_rest in recorded):
            return None
    return None
