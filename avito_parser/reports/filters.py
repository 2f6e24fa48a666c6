"""Choosing and ordering a report's rows."""

import re
from decimal import Decimal
from typing import Any, NamedTuple, Self
from urllib.parse import urlencode

from django import forms
from django.db.models import F, Q, QuerySet
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.brands import load_brands
from avito_parser.articles.models import Batch
from avito_parser.batches.remeasuring import ACTIONS, Subject, is_of_ids
from avito_parser.common.errors import OperatorError
from avito_parser.common.part_numbers import normalize_number, number_key
from avito_parser.reports.columns import CHANGE, COLUMNS, ReportColumn
from avito_parser.reports.rows import report_rows

SORTABLE = tuple(column.name for column in COLUMNS if column.sortable or column.page)
# A plain decimal number, such as -1.5 or .5.
_DECIMAL = re.compile(r"[+-]?(\d{1,15}\.?\d{0,15}|\.\d{1,15})")


class _ColumnFilter(NamedTuple):
    """A field of the form that a column of the report declares, and how its value is compared with that column."""

    column: str
    lookup: str
    field: forms.Field


def _column_filters() -> dict[str, _ColumnFilter]:
    filters = {}
    for column in COLUMNS:
        for declared in (*column.filters, *column.limits):
            filters[declared.name] = _ColumnFilter(column.name, declared.lookup, declared.field)
    return filters


def _percent_names() -> dict[str, str]:
    """A change's limits are shares. The page has them typed as percentages: `gap_from` as `gap_percent_from`."""
    names = {}
    for column in COLUMNS:
        if column.format == CHANGE:
            for limit in column.limits:
                names[limit.name] = re.sub("_(from|to)$", r"_percent_\1", limit.name)
    return names


_FILTERS = _column_filters()
_IN_PERCENT = _percent_names()
# A form with a field for each of _FILTERS.
_ColumnFields: Any = type("ColumnFields", (forms.Form,), {name: _FILTERS[name].field for name in _FILTERS})


class Limit(NamedTuple):
    """One end of a range, as the page has it typed."""

    name: str
    value: str


class Range(NamedTuple):
    """A column's two limits on the page."""

    label: str
    low: Limit
    high: Limit


def _shifted(text: str, places: int) -> str:
    """The number with its point moved. What is no number stays as it is, for the form to refuse."""
    if not _DECIMAL.fullmatch(text):
        return text
    return f"{Decimal(text).scaleb(places).normalize():f}"


def _with_shares(data: Any) -> Any:
    """The form's data, with each limit that was typed in percent as a share."""
    data = data.copy()
    for name, typed_name in _IN_PERCENT.items():
        typed = data.get(typed_name, "").replace("−", "-").replace(",", ".").strip(" %")
        data.pop(typed_name, None)
        if typed:
            data[name] = _shifted(typed, -2)
    return data


def matching_number(term: str) -> Q:
    """A condition on rows: the number, however it is spaced; or every word, in the number, the brand or the name."""
    has_every_word = Q()
    for word in term.split():
        has_every_word &= _holding(word)
    return _holding(term) | has_every_word


def _holding(text: str) -> Q:
    pattern = re.sub("[её]", "[её]", re.escape(text.lower()))
    holds = Q(brand__iregex=pattern) | Q(name__iregex=pattern)
    if number := normalize_number(text):
        holds |= Q(normalized__contains=number) | Q(part__number_key=number_key(text))
    return holds


def _sort_choices() -> list[tuple[str, str]]:
    choices = []
    for name in SORTABLE:
        choices.append((name, name))
        choices.append((f"-{name}", f"-{name}"))
    return choices


class ReportFilter(_ColumnFields):
    """The filter and the sort of a report. Pages, the API, commands and watches all give it as a query string."""

    q = forms.CharField(label=_("Number, brand or name"), required=False, max_length=100)
    brand = forms.CharField(label=_("Brand"), required=False, max_length=300)
    sort = forms.ChoiceField(required=False, widget=forms.HiddenInput, choices=_sort_choices())

    field_order = ["q", "brand", "market", "outcome", "state", "confidence"]

    def __init__(self, data: Any = None) -> None:
        if data is not None:
            data = _with_shares(data)
        super().__init__(data)

    @property
    def given(self) -> dict[str, Any]:
        """The values that were given, by name. Nothing, if any of them cannot be read."""
        if not self.is_valid():
            return {}
        return {name: value for name, value in self.cleaned_data.items() if value not in ("", None)}

    @property
    def query(self) -> str:
        """The filter as a query string, with only what was given."""
        return urlencode({name: self.data[name] for name in self.fields if self.data.get(name)})

    @property
    def is_narrowing(self) -> bool:
        """Whether it says more than a sort."""
        return any(self.data.get(name) for name in self.fields if name != "sort")

    @property
    def columns(self) -> set[str]:
        """The names of the columns that it limits or sorts by."""
        given = self.given
        limited = {_FILTERS[name].column for name in given if name in _FILTERS}
        sorted_by = given.get("sort", "").lstrip("-")
        return limited | {sorted_by}

    def plain_fields(self) -> list[forms.BoundField]:
        """The fields that are no end of a range."""
        return [field for field in self if not field.name.endswith(("_from", "_to"))]

    def conditions(self) -> list[tuple[Any, str]]:
        """What it asks for, in words."""
        conditions = []
        for field in self.plain_fields():
            value = field.value()
            if value and field.name != "sort":
                labels = dict(getattr(field.field, "choices", []))
                conditions.append((field.label, str(labels.get(value, value))))
        for label, low, high in self.ranges():
            ends = []
            if low.value:
                ends.append(f"≥ {low.value}")
            if high.value:
                ends.append(f"≤ {high.value}")
            if ends:
                conditions.append((label, ", ".join(ends).replace("-", "−")))
        return conditions

    def ranges(self) -> list[Range]:
        return [self._range(column) for column in COLUMNS if column.limits]

    def _range(self, column: ReportColumn) -> Range:
        low, high = column.limits
        unit = ", %" if column.format == CHANGE else ""
        return Range(f"{column.heading}{unit}", self._limit(low.name), self._limit(high.name))

    def _limit(self, name: str) -> Limit:
        value = self.data.get(name, "")
        if name in _IN_PERCENT:
            return Limit(_IN_PERCENT[name], _shifted(value, 2))
        return Limit(name, value)

    @classmethod
    def of_query(cls, query: str) -> Self:
        """The filter of a query string, or of a page's whole address.

        A mistyped name is refused: passed over, it would choose every row.
        """
        is_address = "?" in query.partition("=")[0]
        if is_address:
            query = query.rpartition("?")[2]
        form = cls(QueryDict(query))
        for name in form.data:
            if name not in form.fields and name != "page":
                raise OperatorError(f"The filter has no “{name}”. It has: {', '.join(form.fields)}.")
        for name, errors in form.errors.items():
            raise OperatorError(f"The filter's “{name}” cannot be read. {errors[0]}")
        return form

    def apply(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        """The rows that it leaves, in its order. No rows if it cannot be read, lest an action take too many."""
        if not self.is_valid():
            return rows.none()
        given = self.given
        if "brand" in given:
            rows = rows.filter(part__brand_key=load_brands().key(given["brand"]))
        comparisons = {}
        for name, (column, lookup, _field) in _FILTERS.items():
            if name in given:
                comparisons[f"{column}__{lookup}"] = given[name]
        rows = rows.filter(**comparisons)
        if "q" in given:
            rows = rows.filter(matching_number(given["q"]))

        sort = given.get("sort", "id")
        sorted_by = F(sort.lstrip("-"))
        if sort.startswith("-"):
            return rows.order_by(sorted_by.desc(nulls_last=True), "id")
        return rows.order_by(sorted_by.asc(nulls_last=True), "id")


def chosen_ids(subject: Subject, filters: ReportFilter) -> list[int] | None:
    """The ids of the rows that the filter leaves, in its order. None if it says nothing."""
    if not filters.query:
        return None
    rows = filters.apply(report_rows(subject))
    return list(rows.values_list("id", flat=True))


def measure_chosen(old: Subject, action: str, filters: ReportFilter) -> Batch | None:
    """Queue a batch by one of ACTIONS, on the rows that the filter leaves. None if that is nothing."""
    if is_of_ids(old) and action not in ("again", "rest"):
        return None
    return ACTIONS[action](old, filters.apply(report_rows(old)))
