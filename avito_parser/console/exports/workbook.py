"""The workbook, in the active language. Each sheet is a list of columns, each with the way to get its cell."""

from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter, itemgetter
from typing import IO, Any

from django.conf import settings
from django.db.models import Q
from django.utils.translation import gettext as _

from avito_parser.articles.models import Batch
from avito_parser.common.tables.writing import Cell, Column, Sheet, write_workbook
from avito_parser.console.exports.records import Record, articles_with_figures, batch_findings, listing_record
from avito_parser.console.pruning import pruning_notice
from avito_parser.console.reasons import caveats, explain
from avito_parser.console.report import OUTCOMES, confidence_of, problem_of
from avito_parser.parsing.addresses import card_url

Layout = list[tuple[Column, Callable[[Any], Cell]]]

# Excel shows these with the reader's own separators.
_TEXT, _WHOLE, _MONEY, _TENTHS = "@", "#,##0", "#,##0.00", "#,##0.0"
_CHANGE, _DATE = "+0.0%;-0.0%;0.0%", "dd.mm.yyyy hh:mm"
_PASSED = Q(passed=True, removed=False)


def write_report_workbook(file: IO[bytes], batch: Batch) -> None:
    pruned = pruning_notice(batch)
    if batch.articles.exists():
        part: Layout = [(Column(_("Part number"), 20, _TEXT), itemgetter("number"))]
        sheets = [
            _sheet(_("Summary"), _summary(), articles_with_figures(batch)),
            _sheet(_("Passed"), [*part, *_listing(), *_judged(), *_evidence()], _listings(batch, _PASSED), pruned),
            _sheet(
                _("Rejected and undecided"),
                [*part, *_verdict(), *_listing(), *_judged()],
                _listings(batch, ~_PASSED),
                pruned,
            ),
        ]
    else:
        removed: Layout = [(Column(_("Removed")), _yes_or_no(itemgetter("removed")))]
        sheets = [_sheet(_("Listings"), [*_listing(), *removed], _listings(batch, Q()), pruned)]
    notes = batch.notes.order_by("id").iterator()
    write_workbook(file, [*sheets, _sheet(_("Refused input"), _notes(), notes)])


def _sheet(name: str, layout: Layout, rows: Iterable[Any], notice: str = "") -> Sheet:
    if settings.DEMO:
        notice = " ".join([_("Demo: these listings and prices are made up."), notice]).strip()
    return Sheet(
        name, [column for column, _cell in layout], ([cell(row) for _column, cell in layout] for row in rows), notice
    )


def _listings(batch: Batch, which: Q) -> Iterator[Record]:
    for article, finding in batch_findings(batch, which):
        yield listing_record(finding) | {"number": article and article.number, "details": finding.details}


def _summary() -> Layout:
    return [
        (Column(_("Part number"), 20, _TEXT), attrgetter("number")),
        (Column(_("Brand"), 16, _TEXT), attrgetter("brand")),
        (Column(_("Name"), 30, _TEXT), attrgetter("name")),
        (Column(_("State"), 18), lambda row: str(OUTCOMES[row.outcome])),
        (Column(_("Found"), 11, _WHOLE), attrgetter("found")),
        (Column(_("Passed"), 11, _WHOLE), attrgetter("passed")),
        (Column(_("Undecided"), 12, _WHOLE), attrgetter("undecided")),
        (Column(_("Sellers"), 12, _WHOLE), attrgetter("sellers")),
        (Column(_("Lowest price, ₽"), 14, _WHOLE), attrgetter("lowest")),
        (Column(_("Median price, ₽"), 14, _WHOLE), attrgetter("median")),
        (Column(_("Highest price, ₽"), 14, _WHOLE), attrgetter("highest")),
        (Column(_("Cheapest offer"), 33, links=True), lambda row: _address(row.cheapest_listing)),
        (Column(_("Shows the number")), _yes_or_no(attrgetter("cheapest_shows_number"))),
        (Column(_("Too cheap, ₽"), 14, _WHOLE), attrgetter("too_cheap_price")),
        (Column(_("Offer rejected for its price alone"), 33, links=True), lambda row: _address(row.too_cheap_listing)),
        (Column(_("Your cost, ₽"), 14, _MONEY), attrgetter("cost")),
        (Column(_("Margin, ₽"), 14, _MONEY), attrgetter("margin")),
        (Column(_("Change of the median"), 14, _CHANGE), attrgetter("change")),
        (Column(_("Views a day"), 14, _TENTHS), attrgetter("views_per_day")),
        (Column(_("Listings behind the views"), 14, _WHOLE), attrgetter("listings_with_views")),
        (Column(_("In shops, ₽"), 14, _MONEY), attrgetter("shop_price")),
        (Column(_("Shop"), 14, _TEXT), attrgetter("shop_name")),
        (Column(_("Avito less shops, ₽"), 14, _MONEY), attrgetter("shop_difference")),
        (Column(_("Checked by AI")), _yes_or_no(attrgetter("ai_checked"))),
        (Column(_("Problem"), 40, _TEXT), problem_of),
        (Column(_("Confirmed"), 13, _WHOLE), attrgetter("confirmed")),
        (Column(_("Confidence"), 16), confidence_of),
        (Column(_("Cheapest unconfirmed, ₽"), 16, _WHOLE), attrgetter("lowest_unconfirmed")),
        (Column(_("Unconfirmed offer"), 33, links=True), lambda row: _address(row.unconfirmed_listing)),
    ]


def _listing() -> Layout:
    return [
        (Column(_("Title"), 50, _TEXT), itemgetter("title")),
        (Column(_("Price, ₽"), 12, _WHOLE), itemgetter("price")),
        (Column(_("Price unit"), 12, _TEXT), itemgetter("price_unit")),
        (Column(_("Seller"), 24, _TEXT), itemgetter("seller")),
        (Column(_("Location"), 24, _TEXT), itemgetter("location")),
        (Column(_("Published"), 17, _DATE), itemgetter("published_at")),
        (Column(_("Views"), 12, _WHOLE), lambda row: row["card"] and row["card"]["views_total"]),
        (Column(_("Views a day"), 12, _TENTHS), lambda row: row["card"] and row["card"]["views_per_day"]),
        (Column(_("Link"), 33, links=True), itemgetter("url")),
    ]


def _judged() -> Layout:
    return [
        (Column(_("Price of one piece, ₽"), 12, _WHOLE), itemgetter("piece_price")),
        (Column(_("Shows the number")), _yes_or_no(itemgetter("shows_number"))),
    ]


def _evidence() -> Layout:
    return [
        (Column(_("Confirmed"), 13), _yes_or_no(itemgetter("confirmed"))),
        (Column(_("Evidence or doubt"), 60, _TEXT), lambda row: explain(row["reason"] or "", row["details"])),
        (Column(_("Problem"), 30, _TEXT), lambda row: "; ".join(caveats(row))),
    ]


def _verdict() -> Layout:
    # A listing that passed is on this sheet only if it was then found removed.
    words = {False: _("rejected"), None: _("undecided"), True: _("removed")}
    return [
        (Column(_("Verdict")), lambda row: words[row["passed"]]),
        (Column(_("Reason"), 45, _TEXT), lambda row: explain(row["reason"] or "", row["details"])),
    ]


def _notes() -> Layout:
    return [
        (Column(_("Line"), 10), attrgetter("line")),
        (Column(_("Sheet"), 16, _TEXT), attrgetter("sheet")),
        (Column(_("Value"), 30, _TEXT), attrgetter("value")),
        (Column(_("Kind"), 16), lambda note: note.get_kind_display()),
        (Column(_("Reason"), 80, _TEXT), attrgetter("reason")),
    ]


def _yes_or_no(value: Callable[[Any], bool | None]) -> Callable[[Any], Cell]:
    words = {True: _("yes"), False: _("no"), None: None}
    return lambda row: words[value(row)]


def _address(listing_id: int | None) -> str | None:
    return card_url(listing_id) if listing_id else None
