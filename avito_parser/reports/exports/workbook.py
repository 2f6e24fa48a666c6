"""The workbook, in the active language."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from operator import attrgetter, itemgetter
from typing import IO, Any

from django.utils.translation import gettext as _

from avito_parser.articles.models import Batch, ImportNote, PartList
from avito_parser.batches.pruning import pruning_notice
from avito_parser.batches.remeasuring import Subject, is_of_ids
from avito_parser.common.chunks import chunked
from avito_parser.common.tables.writing import Cell, Column, Sheet, write_workbook
from avito_parser.parsing.addresses import card_url
from avito_parser.reports.columns import (
    CHANGE,
    COLUMNS,
    DATE,
    LINK,
    MONEY,
    PLAIN,
    TENTHS,
    TEXT,
    WHOLE,
    ReportColumn,
)
from avito_parser.reports.exports.layouts import Layout, sheet_of
from avito_parser.reports.exports.list_sheets import following_layout, list_sheets
from avito_parser.reports.exports.records import Chosen, item_listings, rows_with_figures, rows_with_listings
from avito_parser.reports.listings import Record
from avito_parser.reports.markets import MARKETS
from avito_parser.reports.reasons import CHANGES, caveats, explain, signal_in_words
from avito_parser.reports.rivals import rivals
from avito_parser.reports.shop_offers import lookup_in_words, quote_record
from avito_parser.shops.models import QueryStatus
from avito_parser.shops.quotes import quotes_of


def write_report_workbook(file: IO[bytes], subject: Subject, chosen: Chosen = None) -> None:
    pruned = pruning_notice(subject) if isinstance(subject, Batch) else ""
    if is_of_ids(subject):
        sheets = [_sheet_of_items(subject, pruned), _sheet_of_notes(subject)]
    else:
        sheets = _sheets_of_parts(subject, chosen, pruned)
    write_workbook(file, sheets)


def _sheet_of_items(subject: Subject, pruned: str) -> Sheet:
    items = (each.record for each in item_listings(subject))
    removed: Layout = [(Column(_("Removed")), _in_words(itemgetter("removed")))]
    return sheet_of(_("Listings"), [*_listing(), *removed, *_photos()], items, pruned)


def _sheet_of_notes(subject: Subject) -> Sheet:
    notes = ImportNote.objects.filter(upload=subject.upload_id).order_by("id")
    return sheet_of(_("Refused input"), _notes(), notes.iterator())


def _sheets_of_parts(subject: Subject, chosen: Chosen, pruned: str) -> list[Sheet]:
    part: Layout = [(Column(_("Part number"), 20, TEXT), itemgetter("number"))]
    passed = [*part, *_listing(), *_judged(), *_evidence(), *_photos(), *_market()]
    rejected = [*part, *_verdict(), *_listing(), *_judged(), *_photos(), *_market()]
    rival = _rivals()
    if isinstance(subject, PartList):
        rival += following_layout()
    sellers = rivals(subject, chosen)
    sheets = [
        sheet_of(_("Summary"), list(summary_layout().values()), rows_with_figures(subject, chosen)),
        sheet_of(_("Passed"), passed, _listings(subject, chosen, standing=True), pruned),
        sheet_of(_("Rejected and undecided"), rejected, _listings(subject, chosen, standing=False), pruned),
        _sheet_of_notes(subject),
        sheet_of(_("Rivals"), rival, sellers, pruned),
        sheet_of(_("Changes"), [*part, *_changes(), *_part_market()], _changed_offers(subject, chosen)),
    ]
    if subject.shop_days is not None:
        sheets.append(sheet_of(_("Shop offers"), [*part, *_shop_offer()], _shop_offers(subject, chosen)))
    if isinstance(subject, PartList):
        sheets += list_sheets(subject, chosen, sellers)
    return sheets


def _listings(subject: Subject, chosen: Chosen, standing: bool) -> Iterator[Record]:
    """Those that passed and are not removed, or all the others."""
    for row, listings in rows_with_listings(subject, chosen):
        for record, verdict in listings:
            if bool(verdict.passed and not verdict.removed) == standing:
                yield record | _of_part(row) | {"details": verdict.details, "signals": verdict.signals}


def _of_part(row: Any) -> Record:
    return {"number": row.number, "brand": row.brand, "part_market": row.market}


def summary_layout() -> dict[str, tuple[Column, Callable[[Any], Cell]]]:
    return {each.name: (_heading(each), _in_words(each.cell)) for each in COLUMNS if each.heading}


def _heading(column: ReportColumn) -> Column:
    is_link = column.format == LINK
    return Column(str(column.heading), column.width, PLAIN if is_link else column.format, is_link)


def _listing() -> Layout:
    return [
        (Column(_("Title"), 50, TEXT), itemgetter("title")),
        (Column(_("Price, ₽"), 12, WHOLE), itemgetter("price")),
        (Column(_("Price unit"), 12, TEXT), itemgetter("price_unit")),
        (Column(_("Seller"), 24, TEXT), itemgetter("seller")),
        (Column(_("Location"), 24, TEXT), itemgetter("location")),
        (Column(_("Published"), 17, DATE), itemgetter("published_at")),
        (Column(_("Views"), 12, WHOLE), lambda row: row["card"] and row["card"]["views_total"]),
        (Column(_("Views a day"), 12, TENTHS), lambda row: row["card"] and row["card"]["views_per_day"]),
        (Column(_("Link"), 33, links=True), itemgetter("url")),
    ]


def _judged() -> Layout:
    return [
        (Column(_("Price of one piece, ₽"), 12, WHOLE), itemgetter("piece_price")),
        (Column(_("Shows the number")), _in_words(itemgetter("shows_number"))),
    ]


def _evidence() -> Layout:
    return [
        (Column(_("Confirmed"), 13), _in_words(itemgetter("confirmed"))),
        (Column(_("Evidence or doubt"), 60, TEXT), lambda row: explain(row["reason"] or "", row["details"])),
        (Column(_("Problem"), 30, TEXT), lambda row: "; ".join(caveats(row))),
        (Column(_("Your listing")), _in_words(itemgetter("own"))),
    ]


def _verdict() -> Layout:
    # A listing that passed is on this sheet only if it was then found removed.
    words = {False: _("rejected"), None: _("undecided"), True: _("removed")}
    return [
        (Column(_("Verdict")), lambda row: words[row["passed"]]),
        (Column(_("Reason"), 45, TEXT), lambda row: explain(row["reason"] or "", row["details"])),
    ]


def _photos() -> Layout:
    return [(Column(_("Photos"), 30, TEXT), lambda row: " ".join(row["photos"]))]


def _market() -> Layout:
    return [
        (Column(_("Market"), 10), lambda row: row["market"] and str(MARKETS[row["market"]])),
        (Column(_("To order"), 10), _in_words(itemgetter("to_order"))),
        (Column(_("Signals"), 60, TEXT), lambda row: "; ".join(map(signal_in_words, row["signals"]))),
        *_part_market(),
    ]


def _part_market() -> Layout:
    """One number may be two parts, such as a new and a used one."""
    return [(Column(_("Your part's market"), 12), lambda row: str(MARKETS[row["part_market"]]))]


def _rivals() -> Layout:
    return [
        (Column(_("Seller"), 30, TEXT), itemgetter("name")),
        (Column(_("Profile"), 24, TEXT), itemgetter("id")),
        (Column(_("Parts"), 12, WHOLE), itemgetter("parts")),
        (Column(_("Cheapest in"), 12, WHOLE), itemgetter("cheapest_in")),
        (Column(_("Against the median"), 14, CHANGE), itemgetter("to_median")),
        (Column(_("Listings"), 12, WHOLE), itemgetter("listings")),
    ]


def _changed_offers(subject: Subject, chosen: Chosen) -> Iterator[Record]:
    for row in rows_with_figures(subject, chosen):
        yield from (_of_part(row) | change for change in row.changes or ())


def _changes() -> Layout:
    return [
        (Column(_("Brand"), 16, TEXT), itemgetter("brand")),
        (Column(_("Change"), 16), lambda row: str(CHANGES[row["kind"]])),
        (Column(_("Price before, ₽"), 12, WHOLE), itemgetter("old_price")),
        (Column(_("Price, ₽"), 12, WHOLE), itemgetter("price")),
        (Column(_("Link"), 33, links=True), lambda row: card_url(row["id"])),
    ]


def _shop_offers(subject: Subject, chosen: Chosen) -> Iterator[Record]:
    """A part with no offer, or whose shop did not answer, has a row that says so."""
    for rows in chunked(rows_with_figures(subject, chosen)):
        quotes = quotes_of(subject, rows)
        for row in rows:
            part, offers = {"number": row.number, "asked": row.brand}, quotes.get(row.pk, [])
            yield from (part | quote_record(each) | {"counts": not each.objection} for each in offers)
            if row.shop_lookup != QueryStatus.DONE or not offers:
                yield defaultdict(lambda: None, part | {"objection": lookup_in_words(row)})


def _shop_offer() -> Layout:
    return [
        (Column(_("Brand"), 16, TEXT), itemgetter("asked")),
        (Column(_("Shop"), 16, TEXT), itemgetter("shop")),
        (Column(_("Brand in the shop"), 16, TEXT), itemgetter("brand")),
        (Column(_("Number in the shop"), 18, TEXT), itemgetter("article")),
        (Column(_("Name"), 30, TEXT), itemgetter("name")),
        (Column(_("Price, ₽"), 12, MONEY), itemgetter("price")),
        (Column(_("Quantity"), 11), itemgetter("quantity")),
        (Column(_("Days to deliver"), 11), itemgetter("days")),
        (Column(_("Analog"), 9), _in_words(itemgetter("is_analog"))),
        (Column(_("Counts"), 9), _in_words(itemgetter("counts"))),
        (Column(_("Reason"), 30, TEXT), lambda row: row["objection"] or row["brand_unknown"] * _("brand not checked")),
        (Column(_("Supplier"), 16, TEXT), itemgetter("supplier")),
        (Column(_("Shop price as of"), 17, DATE), itemgetter("seen_at")),
        (Column(_("Link"), 33, links=True), lambda row: row["url"] or None),
    ]


def _notes() -> Layout:
    return [
        (Column(_("Line"), 10), attrgetter("line")),
        (Column(_("Sheet"), 16, TEXT), attrgetter("sheet")),
        (Column(_("Value"), 30, TEXT), attrgetter("value")),
        (Column(_("Kind"), 16), lambda note: note.get_kind_display()),
        (Column(_("Reason"), 80, TEXT), attrgetter("reason")),
    ]


def _in_words(value: Callable[[Any], Cell]) -> Callable[[Any], Cell]:
    words = {True: _("yes"), False: _("no")}
    return lambda row: words[cell] if isinstance(cell := value(row), bool) else cell
