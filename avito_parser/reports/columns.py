"""The report's columns, each declared once. The page, the workbook, the CSV, the JSON and the API follow from them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from django import forms
from django.db.models import BooleanField, Case, F, FloatField, Q, QuerySet, Value, When
from django.db.models.functions import Cast, NullIf
from django.utils.text import format_lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models import OPEN_STATES, State
from avito_parser.batches.outcomes import NOT_MEASURED, OUTCOMES
from avito_parser.common.markets import Market
from avito_parser.common.tables.writing import Cell
from avito_parser.parsing.addresses import card_url
from avito_parser.pricing.suggestions import GUARDS
from avito_parser.reports.markets import MARKETS, NONE_FOUND
from avito_parser.shops.models import QueryStatus
from avito_parser.validation.models import Confidence, Outcome
from avito_parser.validation.own_prices import RANK, UNDERCUT, YOUR_PRICE

# Excel shows these with the reader's own separators.
TEXT = "@"
WHOLE = "#,##0"
MONEY = "#,##0.00"
TENTHS = "#,##0.0"
CHANGE = "+0.0%;-0.0%;0.0%"
PLAIN = "General"
DATE = "dd.mm.yyyy hh:mm"
# No format of Excel's: the column holds addresses.
LINK = "link"
# In words that fit any market. A list may have rows that no batch has taken.
ROW_OUTCOMES = {**OUTCOMES, Outcome.NO_ORIGINAL.value: _("No confirmed offer"), NOT_MEASURED: _("Not measured")}
EARLIER_RULES = Q(answer__found__isnull=False, answer__confirmed=None)
_CONFIDENCE = Case(
    # An offer may yet be confirmed.
    When(state__in=OPEN_STATES, answer__lowest=None, then=None),
    default=NullIf("answer__confidence", Value("")),
)


class OnPage(NamedTuple):
    """How a column stands on the report's page, where columns go by their `place`."""

    place: int
    heading: Any
    hint: Any = ""
    needs_shops: bool = False
    needs_own_prices: bool = False


class Filter(NamedTuple):
    """A field of the report's filter, and the lookup that compares its value with the column."""

    name: str
    lookup: str
    field: forms.Field


@dataclass(frozen=True)
class ReportColumn:
    """One column of the report: where its value comes from, and where it is shown."""

    # The row's attribute, and the name for sorting, in JSON and in the CSV.
    name: str
    # In the workbook, which leaves out a column without one.
    heading: Any = ""
    format: str = WHOLE
    width: int = 14
    # The expression that works it out, unless the row has it already.
    value: Any = None
    # For a column that is made of the row's other values, or said in words.
    made: Callable[[Any], Cell] | None = None
    page: OnPage | None = None
    # One that is on the page is sortable anyway.
    sortable: bool = False
    filters: tuple[Filter, ...] = ()
    # Whether the JSON has it among a part's `figures`.
    in_figures: bool = True
    in_csv: bool = False
    # What its filters are named after, if not the column.
    filtered_as: str = ""

    @property
    def limits(self) -> tuple[Filter, ...]:
        """From and to, for every figure that has a heading."""
        if not self.heading or self.format not in (WHOLE, MONEY, TENTHS, CHANGE):
            return ()
        name = self.filtered_as or self.name
        low = Filter(f"{name}_from", "gte", forms.FloatField(label=self.heading, required=False))
        high = Filter(f"{name}_to", "lte", forms.FloatField(label=self.heading, required=False))
        return low, high

    def cell(self, row: Any) -> Cell:
        """The row's value as people read it."""
        if self.made:
            return self.made(row)
        return getattr(row, self.name)

    def figure(self, row: Any) -> Cell:
        """The row's value as programs read it: never translated."""
        if self.format == LINK:
            return self.cell(row)
        return getattr(row, self.name)


def outcome_in_market(outcome: str, market: str) -> str:
    if outcome == Outcome.NO_ORIGINAL:
        return str(NONE_FOUND[market])
    return str(ROW_OUTCOMES[outcome])


def confidence_of(row: Any) -> str:
    if row.earlier_rules:
        return gettext("earlier rules")
    if not row.confidence:
        return ""
    return str(Confidence(row.confidence).label)


def problem_of(row: Any) -> str:
    """All that a row's figures suffer from."""
    problems = [str(problem) for problem in (row.problem, row.search_problem) if problem]
    if row.shop_lookup == QueryStatus.FAILED:
        problems.append(gettext("the shop lookup failed") + f": {row.shop_problem}")
    if row.failed_cards:
        problems.append(gettext("cards that could not be read: %d") % row.failed_cards)
    if row.old_prices and row.state not in OPEN_STATES:
        problems.append(gettext("prices not read again: %d") % row.old_prices)
    return "; ".join(problems)


def guard_of(row: Any) -> str:
    return str(GUARDS.get(row.held_by, ""))


def shop_note(row: Any) -> str:
    """What the shop price, or the lack of one, must be read with."""
    why_unanswered = {
        QueryStatus.FAILED: gettext("the shop lookup failed"),
        QueryStatus.CANCELLED: gettext("the shop was not asked"),
        QueryStatus.PENDING: gettext("the shop is yet to be asked"),
    }
    notes = []
    if row.shop_price is not None and row.shop_brand_unknown:
        notes.append(gettext("brand not checked"))
    if row.shop_lookup in why_unanswered:
        notes.append(why_unanswered[row.shop_lookup])
    elif row.shop_lookup and row.shop_price is None:
        notes.append(gettext("no offer fits"))
    return "; ".join(notes)


def page_columns(rows: QuerySet[Any], has_shops: bool) -> list[ReportColumn]:
    """The columns that a page of these rows can show, in the page's order."""
    has_own_prices = rows.filter(Q(own_price__isnull=False) | Q(answer__own_listed__isnull=False)).exists()
    shown = {}
    for column in COLUMNS:
        if not column.page:
            continue
        if column.page.needs_shops and not has_shops:
            continue
        if column.page.needs_own_prices and not has_own_prices:
            continue
        shown[column.page.place] = column
    return [shown[place] for place in sorted(shown)]


def _stored(name: str, heading: Any = "", format: str = WHOLE, width: int = 14, **options: Any) -> ReportColumn:
    """A column that shows the answer's field of the same name."""
    return ReportColumn(name, heading, format, width, F(f"answer__{name}"), **options)


def _link(name: str, heading: Any, listing: str) -> ReportColumn:
    """A column with the address of the listing whose id is in the column named `listing`."""

    def url_of(row: Any) -> str | None:
        listing_id = getattr(row, listing)
        return card_url(listing_id) if listing_id else None

    return ReportColumn(name, heading, LINK, 33, made=url_of)


def _choice(name: str, label: Any, choices: Any) -> Filter:
    return Filter(name, "exact", forms.ChoiceField(label=label, required=False, choices=[("", _("any")), *choices]))


def _market_columns(market: str, name: Any, place: int) -> list[ReportColumn]:
    """One market's figures, whichever market the row is in. They take three places on the page, from this one."""

    def named(heading: Any) -> Any:
        return format_lazy("{}: {}", name, heading)

    def figure(figure: str, heading: Any, on_page: Any, offset: int) -> ReportColumn:
        page = OnPage(place + offset, named(on_page))
        return _stored(f"{market}_{figure}", named(heading), width=16, page=page, in_figures=False, in_csv=True)

    link = _link(f"{market}_cheapest_url", named(_("cheapest offer")), f"{market}_cheapest_listing")
    return [
        figure("lowest", _("lowest price, ₽"), _("lowest"), 0),
        figure("median", _("median price, ₽"), _("median"), 1),
        figure("sellers", _("sellers"), _("sellers"), 2),
        replace(link, in_figures=False, in_csv=True),
        _stored(f"{market}_cheapest_listing", in_figures=False),
    ]


# In the workbook's order. People's formulas point at its columns, so a new one goes at the end.
COLUMNS = (
    ReportColumn(
        "number", _("Part number"), TEXT, 20, page=OnPage(10, _("Part number")), in_figures=False, in_csv=True
    ),
    ReportColumn("brand", _("Brand"), TEXT, 16, in_figures=False),
    ReportColumn("name", _("Name"), TEXT, 30, in_figures=False),
    ReportColumn(
        "outcome",
        _("State"),
        PLAIN,
        18,
        made=lambda row: outcome_in_market(row.outcome, row.market),
        page=OnPage(20, _("State")),
        filters=(_choice("outcome", _("State"), ROW_OUTCOMES.items()),),
        in_figures=False,
    ),
    ReportColumn(
        "state",
        sortable=True,
        filters=(
            Filter(
                "state", "exact", forms.ChoiceField(required=False, widget=forms.HiddenInput, choices=State.choices)
            ),
        ),
        in_figures=False,
    ),
    _stored("found", _("Found"), WHOLE, 11, page=OnPage(30, _("Found"))),
    _stored("passed", _("Passed"), WHOLE, 11, sortable=True),
    _stored("undecided", _("Undecided"), WHOLE, 12),
    _stored("sellers", _("Sellers"), WHOLE, 12, page=OnPage(50, _("Sellers"))),
    _stored(
        "lowest",
        _("Lowest price, ₽"),
        page=OnPage(60, _("Lowest")),
        filtered_as="price",
    ),
    _stored("median", _("Median price, ₽"), page=OnPage(80, _("Median"))),
    _stored("highest", _("Highest price, ₽"), page=OnPage(165, _("Highest"))),
    _link("cheapest_url", _("Cheapest offer"), "cheapest_listing"),
    _stored("cheapest_shows_number", _("Shows the number"), PLAIN),
    _stored(
        "too_cheap_price",
        _("Too cheap, ₽"),
        page=OnPage(168, _("Too cheap"), _("The cheapest offer that was rejected for its price alone")),
    ),
    _link("too_cheap_url", _("Offer rejected for its price alone"), "too_cheap_listing"),
    ReportColumn("cost", _("Your cost, ₽"), MONEY, page=OnPage(102, _("Cost")), in_figures=False),
    ReportColumn(
        "margin",
        _("Margin, ₽"),
        MONEY,
        value=F("answer__lowest") - NullIf(Cast("cost", FloatField()), 0.0),
        page=OnPage(104, _("Margin"), _("The lowest price less your cost")),
    ),
    ReportColumn(
        "change",
        _("Change of the median"),
        CHANGE,
        value=F("answer__median") / NullIf("answer__previous_median", 0.0) - 1,
        page=OnPage(110, _("Change of the median")),
    ),
    _stored(
        "views_per_day",
        _("Views a day"),
        TENTHS,
        page=OnPage(106, _("Views a day")),
        filtered_as="views",
    ),
    _stored("listings_with_views", _("Listings behind the views")),
    ReportColumn("shop_price", _("In shops, ₽"), MONEY, page=OnPage(120, _("In shops"), needs_shops=True)),
    ReportColumn("shop_name", _("Shop"), TEXT),
    ReportColumn(
        "shop_difference", _("Avito less shops, ₽"), MONEY, page=OnPage(130, _("Avito less shops"), needs_shops=True)
    ),
    ReportColumn("ai_checked", _("Checked by AI"), PLAIN, in_figures=False, in_csv=True),
    ReportColumn("problem", _("Problem"), TEXT, 40, made=problem_of, in_figures=False),
    _stored(
        "confirmed",
        _("Confirmed"),
        WHOLE,
        13,
        page=OnPage(40, _("Confirmed"), _("Something speaks for them. The figures are of these alone")),
    ),
    ReportColumn(
        "confidence",
        _("Confidence"),
        PLAIN,
        16,
        _CONFIDENCE,
        confidence_of,
        OnPage(70, _("Confidence")),
        filters=(_choice("confidence", _("Confidence"), Confidence.choices),),
        in_csv=True,
    ),
    _stored(
        "lowest_unconfirmed",
        _("Cheapest unconfirmed, ₽"),
        WHOLE,
        16,
        page=OnPage(100, _("Unconfirmed"), _("The cheapest offer with nothing against it and nothing for it")),
    ),
    _link("unconfirmed_url", _("Unconfirmed offer"), "unconfirmed_listing"),
    ReportColumn(
        "your_price",
        _("Your price, ₽"),
        MONEY,
        value=YOUR_PRICE,
        page=OnPage(142, _("Your price"), _("Of your listing, or else from the upload"), needs_own_prices=True),
    ),
    _link("own_url", _("Your listing"), "own_listing"),
    ReportColumn(
        "rank",
        _("Your rank"),
        value=RANK,
        page=OnPage(144, _("Rank"), _("Among the confirmed offers: 1 is the cheapest"), needs_own_prices=True),
    ),
    ReportColumn(
        "gap",
        _("Your price less the lowest, ₽"),
        MONEY,
        value=YOUR_PRICE - F("answer__lowest"),
        page=OnPage(146, _("Gap"), _("Your price less the lowest"), needs_own_prices=True),
    ),
    ReportColumn(
        "suggested_price",
        _("Suggested price, ₽"),
        page=OnPage(148, _("Suggested"), _("By your pricing rule, where confidence is high"), needs_own_prices=True),
    ),
    _stored(
        "lowest_change",
        _("Change of the lowest price"),
        CHANGE,
        page=OnPage(109, _("Change"), _("Of the lowest price, since the last measurement")),
    ),
    _stored("moves", _("Offers new, gone or repriced"), sortable=True),
    ReportColumn("undercut", _("You were undercut"), PLAIN, value=UNDERCUT),
    _stored("compared_with", _("Compared with"), DATE, 17),
    _stored("demand_from", _("Demand can be known from"), DATE, 17),
    ReportColumn("stock", _("Your stock"), page=OnPage(150, _("Stock")), in_figures=False),
    ReportColumn("shop_brand", _("Brand in the shop"), TEXT, 16),
    ReportColumn("shop_seen_at", _("Shop price as of"), DATE, 17),
    ReportColumn("shop_days", _("Days to deliver"), PLAIN),
    ReportColumn("shop_url", _("Shop offer"), LINK, 33, made=lambda row: row.shop_url or None),
    ReportColumn("shop_lookup", _("About the shop price"), TEXT, 30, made=shop_note),
    _stored(
        "measured_at",
        _("Measured"),
        DATE,
        17,
        page=OnPage(170, _("Measured"), _("When its prices were read")),
        in_figures=False,
    ),
    ReportColumn(
        "market",
        _("Market"),
        PLAIN,
        10,
        F("part__market"),
        lambda row: str(MARKETS[row.market]),
        OnPage(15, _("Market")),
        filters=(_choice("market", _("Market"), MARKETS.items()),),
        in_figures=False,
    ),
    *_market_columns(Market.NEW, _("New parts"), 81),
    *_market_columns(Market.ANALOG, _("Analogs"), 84),
    *_market_columns(Market.USED, _("Used parts"), 87),
    _stored("lowest_in_stock", _("Lowest price not to order, ₽"), width=16, sortable=True),
    ReportColumn("held_by", _("What held the suggestion"), TEXT, 30, made=guard_of),
    _link("followed_url", _("Followed offer"), "followed_listing"),
    _stored(
        "days_on_market",
        _("Days on the market"),
        page=OnPage(107, _("Days on the market"), _("How long an offer stays, on average, through its reposts")),
        in_csv=True,
    ),
    _stored(
        "gone_per_month",
        _("Offers gone a month"),
        TENTHS,
        page=OnPage(108, _("Gone a month"), _("Offers that leave the search in 30 days. Not all of them were sold")),
        in_csv=True,
    ),
    _stored("movement_from", _("Movement can be known from"), DATE, 17, in_csv=True),
    ReportColumn("followed_price"),
    ReportColumn("shop_brand_unknown"),
    ReportColumn(
        "earlier_rules",
        value=Case(When(EARLIER_RULES, True), default=False, output_field=BooleanField()),
        in_figures=False,
        in_csv=True,
    ),
    _stored("failed_cards"),
    _stored("old_prices", in_figures=False),
    _stored("reference_price", in_figures=False),
    _stored("floor_price", in_figures=False),
    _stored("cheapest_listing", in_figures=False),
    _stored("unconfirmed_listing", in_figures=False),
    _stored("too_cheap_listing", in_figures=False),
    _stored("own_listing", in_figures=False),
    _stored("changes", in_figures=False),
)
# The columns that the `pricelist` export adds on the right of the dealer's own, in their order.
IN_PRICE_LIST = (
    "outcome",
    "lowest",
    "median",
    "confidence",
    "sellers",
    "margin",
    "rank",
    "gap",
    "suggested_price",
    "lowest_change",
    "views_per_day",
    "shop_price",
    "shop_lookup",
    "cheapest_url",
    "problem",
    "market",
    "new_lowest",
    "analog_lowest",
    "used_lowest",
)
