"""The report as a workbook, in the active language: first its sheets, then their rows, then their columns."""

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
    notice = ""
    if isinstance(subject, Batch):
        notice = pruning_notice(subject)
    if is_of_ids(subject):
        sheets = [_sheet_of_items(subject, notice), _sheet_of_notes(subject)]
    else:
        sheets = _sheets_of_parts(subject, chosen, notice)
    write_workbook(file, sheets)


def _sheets_of_parts(subject: Subject, chosen: Chosen, notice: str) -> list[Sheet]:
    """The sheets of a list, or of a batch of parts. The notice goes on those that pruning empties."""
    summary = list(summary_layout().values())
    passed = _listings(subject, chosen, passed=True)
    others = _listings(subject, chosen, passed=False)
    sellers = rivals(subject, chosen)
    sheets = [
        sheet_of(_("Summary"), summary, rows_with_figures(subject, chosen)),
        sheet_of(_("Passed"), _passed_layout(), passed, notice),
        sheet_of(_("Rejected and undecided"), _rejected_layout(), others, notice),
        _sheet_of_notes(subject),
        sheet_of(_("Rivals"), _rivals_layout(subject), sellers, notice),
        sheet_of(_("Changes"), _changes_layout(), _changed_offers(subject, chosen)),
    ]
    if subject.shop_days is not None:
        sheets.append(sheet_of(_("Shop offers"), _shop_offers_layout(), _shop_offers(subject, chosen)))
    if isinstance(subject, PartList):
        sheets += list_sheets(subject, chosen, sellers)
    return sheets


def _sheet_of_items(subject: Subject, notice: str) -> Sheet:
    """The sheet of a batch of listing ids."""
    records = (listing.record for listing in item_listings(subject))
    return sheet_of(_("Listings"), _items_layout(), records, notice)


def _sheet_of_notes(subject: Subject) -> Sheet:
    notes = ImportNote.objects.filter(upload=subject.upload_id).order_by("id")
    return sheet_of(_("Refused input"), _notes_layout(), notes.iterator())


def _listings(subject: Subject, chosen: Chosen, passed: bool) -> Iterator[Record]:
    """The listings that passed and are not removed, or all the others."""
    for row, listings in rows_with_listings(subject, chosen):
        of_part = _of_part(row)
        for record, verdict in listings:
            has_passed = bool(verdict.passed) and not verdict.removed
            if has_passed == passed:
                yield record | of_part | {"details": verdict.details, "signals": verdict.signals}


def _changed_offers(subject: Subject, chosen: Chosen) -> Iterator[Record]:
    for row in rows_with_figures(subject, chosen):
        for change in row.changes or ():
            yield _of_part(row) | change


def _of_part(row: Any) -> Record:
    return {"number": row.number, "brand": row.brand, "part_market": row.market}


def _shop_offers(subject: Subject, chosen: Chosen) -> Iterator[Record]:
    """The shops' offers. A part with none, or whose shop did not answer, has a row that says so."""
    for rows in chunked(rows_with_figures(subject, chosen)):
        quotes_by_row = quotes_of(subject, rows)
        for row in rows:
            of_part = {"number": row.number, "asked": row.brand}
            quotes = quotes_by_row.get(row.pk, [])
            for quote in quotes:
                yield of_part | quote_record(quote) | {"counts": not quote.objection}
            if row.shop_lookup != QueryStatus.DONE or not quotes:
                why_none = of_part | {"objection": lookup_in_words(row)}
                # Its other cells are empty.
                yield defaultdict(lambda: None, why_none)


def summary_layout() -> dict[str, tuple[Column, Callable[[Any], Cell]]]:
    """The report's columns that have a heading, by name."""
    layout = {}
    for column in COLUMNS:
        if column.heading:
            layout[column.name] = (_sheet_column(column), _yes_or_no(column.cell))
    return layout


def _sheet_column(column: ReportColumn) -> Column:
    if column.format == LINK:
        return Column(str(column.heading), column.width, links=True)
    return Column(str(column.heading), column.width, column.format)


def _passed_layout() -> Layout:
    return [
        *_number_column(),
        *_listing_columns(),
        *_judged_columns(),
        (Column(_("Confirmed"), 13), _yes_or_no(itemgetter("confirmed"))),
        (Column(_("Evidence or doubt"), 60, TEXT), _reason),
        (Column(_("Problem"), 30, TEXT), lambda listing: "; ".join(caveats(listing))),
        (Column(_("Your listing")), _yes_or_no(itemgetter("own"))),
        *_photos_column(),
        *_market_columns(),
    ]


def _rejected_layout() -> Layout:
    # A listing that passed is on this sheet only if it was then found removed.
    verdicts = {False: _("rejected"), None: _("undecided"), True: _("removed")}
    return [
        *_number_column(),
        (Column(_("Verdict")), lambda listing: verdicts[listing["passed"]]),
        (Column(_("Reason"), 45, TEXT), _reason),
        *_listing_columns(),
        *_judged_columns(),
        *_photos_column(),
        *_market_columns(),
    ]


def _items_layout() -> Layout:
    return [
        *_listing_columns(),
        (Column(_("Removed")), _yes_or_no(itemgetter("removed"))),
        *_photos_column(),
    ]


def _rivals_layout(subject: Subject) -> Layout:
    layout: Layout = [
        (Column(_("Seller"), 30, TEXT), itemgetter("name")),
        (Column(_("Profile"), 24, TEXT), itemgetter("id")),
        (Column(_("Parts"), 12, WHOLE), itemgetter("parts")),
        (Column(_("Cheapest in"), 12, WHOLE), itemgetter("cheapest_in")),
        (Column(_("Against the median"), 14, CHANGE), itemgetter("to_median")),
        (Column(_("Listings"), 12, WHOLE), itemgetter("listings")),
    ]
    if isinstance(subject, PartList):
        layout += following_layout()
    return layout


def _changes_layout() -> Layout:
    return [
        *_number_column(),
        (Column(_("Brand"), 16, TEXT), itemgetter("brand")),
        (Column(_("Change"), 16), lambda change: str(CHANGES[change["kind"]])),
        (Column(_("Price before, ₽"), 12, WHOLE), itemgetter("old_price")),
        (Column(_("Price, ₽"), 12, WHOLE), itemgetter("price")),
        (Column(_("Link"), 33, links=True), lambda change: card_url(change["id"])),
        *_part_market_column(),
    ]


def _shop_offers_layout() -> Layout:
    return [
        *_number_column(),
        (Column(_("Brand"), 16, TEXT), itemgetter("asked")),
        (Column(_("Shop"), 16, TEXT), itemgetter("shop")),
        (Column(_("Brand in the shop"), 16, TEXT), itemgetter("brand")),
        (Column(_("Number in the shop"), 18, TEXT), itemgetter("article")),
        (Column(_("Name"), 30, TEXT), itemgetter("name")),
        (Column(_("Price, ₽"), 12, MONEY), itemgetter("price")),
        (Column(_("Quantity"), 11), itemgetter("quantity")),
        (Column(_("Days to deliver"), 11), itemgetter("days")),
        (Column(_("Analog"), 9), _yes_or_no(itemgetter("is_analog"))),
        (Column(_("Counts"), 9), _yes_or_no(itemgetter("counts"))),
        (Column(_("Reason"), 30, TEXT), _objection),
        (Column(_("Supplier"), 16, TEXT), itemgetter("supplier")),
        (Column(_("Shop price as of"), 17, DATE), itemgetter("seen_at")),
        (Column(_("Link"), 33, links=True), lambda offer: offer["url"] or None),
    ]


def _notes_layout() -> Layout:
    return [
        (Column(_("Line"), 10), attrgetter("line")),
        (Column(_("Sheet"), 16, TEXT), attrgetter("sheet")),
        (Column(_("Value"), 30, TEXT), attrgetter("value")),
        (Column(_("Kind"), 16), lambda note: note.get_kind_display()),
        (Column(_("Reason"), 80, TEXT), attrgetter("reason")),
    ]


def _number_column() -> Layout:
    return [(Column(_("Part number"), 20, TEXT), itemgetter("number"))]


def _listing_columns() -> Layout:
    return [
        (Column(_("Title"), 50, TEXT), itemgetter("title")),
        (Column(_("Price, ₽"), 12, WHOLE), itemgetter("price")),
        (Column(_("Price unit"), 12, TEXT), itemgetter("price_unit")),
        (Column(_("Seller"), 24, TEXT), itemgetter("seller")),
        (Column(_("Location"), 24, TEXT), itemgetter("location")),
        (Column(_("Published"), 17, DATE), itemgetter("published_at")),
        (Column(_("Views"), 12, WHOLE), lambda listing: _from_card(listing, "views_total")),
        (Column(_("Views a day"), 12, TENTHS), lambda listing: _from_card(listing, "views_per_day")),
        (Column(_("Link"), 33, links=True), itemgetter("url")),
    ]


def _judged_columns() -> Layout:
    return [
        (Column(_("Price of one piece, ₽"), 12, WHOLE), itemgetter("piece_price")),
        (Column(_("Shows the number")), _yes_or_no(itemgetter("shows_number"))),
    ]


def _photos_column() -> Layout:
    return [(Column(_("Photos"), 30, TEXT), lambda listing: " ".join(listing["photos"]))]


def _market_columns() -> Layout:
    return [
        (Column(_("Market"), 10), _market),
        (Column(_("To order"), 10), _yes_or_no(itemgetter("to_order"))),
        (Column(_("Signals"), 60, TEXT), _signals),
        *_part_market_column(),
    ]


def _part_market_column() -> Layout:
    """The market of the dealer's part, since one number may be two parts, such as a new and a used one."""
    return [(Column(_("Your part's market"), 12), lambda record: str(MARKETS[record["part_market"]]))]


def _from_card(listing: Record, name: str) -> Cell:
    if not listing["card"]:
        return None
    return listing["card"][name]


def _reason(listing: Record) -> str:
    return explain(listing["reason"] or "", listing["details"])


def _market(listing: Record) -> str | None:
    if not listing["market"]:
        return None
    return str(MARKETS[listing["market"]])


def _signals(listing: Record) -> str:
    return "; ".join(signal_in_words(signal) for signal in listing["signals"])


def _objection(offer: Record) -> str:
    if offer["objection"]:
        return offer["objection"]
    if offer["brand_unknown"]:
        return _("brand not checked")
    return ""


def _yes_or_no(cell_of: Callable[[Any], Cell]) -> Callable[[Any], Cell]:
    """The same way to get a cell, but with True and False in words."""
    words = {True: _("yes"), False: _("no")}

    def cell_in_words(row: Any) -> Cell:
        cell = cell_of(row)
        if isinstance(cell, bool):
            return words[cell]
        return cell

    return cell_in_words
