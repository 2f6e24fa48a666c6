"""Choosing and ordering a report's rows."""

import re
from decimal import Decimal
from functools import reduce
from operator import and_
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
_FILTERS = [(column.name, each) for column in COLUMNS for each in (*column.filters, *column.limits)]
_ColumnFilters: Any = type("ColumnFilters", (forms.Form,), {each.name: each.field for _column, each in _FILTERS})
# A change's limits are shares. The page has them typed as percentages, under these names.
_IN_PERCENT = {
    each.name: re.sub("_(from|to)$", r"_percent_\1", each.name)
    for column in COLUMNS
    if column.format == CHANGE
    for each in column.limits
}
_DECIMAL = re.compile(r"[+-]?(\d{1,15}\.?\d{0,15}|\.\d{1,15})")


class Limit(NamedTuple):
    """One end of a range, as the page has it typed."""

    name: str
    value: str


class Range(NamedTuple):
    label: str
    low: Limit
    high: Limit


def _shifted(text: str, places: int) -> str:
    """The number with its point moved. What is no number stays as it is, for the form to refuse."""
    if not _DECIMAL.fullmatch(text):
        return text
    return f"{Decimal(text).scaleb(places).normalize():f}"


def _with_shares(data: Any) -> Any:
    data = data.copy()
    for name, typed_name in _IN_PERCENT.items():
        typed = data.get(typed_name, "").replace("−", "-").replace(",", ".").strip(" %")
        data.pop(typed_name, None)
        if typed:
            data[name] = _shifted(typed, -2)
    return data


def matching_number(term: str) -> Q:
    """However the number is spaced; or every word, in any order, in the number, the brand or the name."""
    return _holding(term) | reduce(and_, map(_holding, term.split()), Q())


def _holding(text: str) -> Q:
    number, words = normalize_number(text), re.sub("[её]", "[её]", re.escape(text.lower()))
    return (
        Q(brand__iregex=words)
        | Q(name__iregex=words)
        | (Q(normalized__contains=number) | Q(part__number_key=number_key(text)) if number else Q())
    )


class ReportFilter(_ColumnFilters):
    q = forms.CharField(label=_("Number, brand or name"), required=False, max_length=100)
    brand = forms.CharField(label=_("Brand"), required=False, max_length=300)
    sort = forms.ChoiceField(
        required=False,
        widget=forms.HiddenInput,
        choices=[(sign + name,) * 2 for name in SORTABLE for sign in ("", "-")],
    )

    field_order = ["q", "brand", "market", "outcome", "state", "confidence"]

    def __init__(self, data: Any = None) -> None:
        super().__init__(None if data is None else _with_shares(data))

    @property
    def given(self) -> dict[str, Any]:
        return (
            {name: value for name, value in self.cleaned_data.items() if value not in ("", None)}
            if self.is_valid()
            else {}
        )

    @property
    def query(self) -> str:
        """Only what was given."""
        return urlencode({name: self.data[name] for name in self.fields if self.data.get(name)})

    @property
    def is_narrowing(self) -> bool:
        """Whether it says more than a sort."""
        return any(self.data.get(name) for name in self.fields if name != "sort")

    @property
    def columns(self) -> set[str]:
        """The names of those that it limits or sorts by."""
        given = self.given
        limited = {column for column, each in _FILTERS if each.name in given}
        return limited | {given.get("sort", "").lstrip("-")}

    def plain_fields(self) -> list[forms.BoundField]:
        return [field for field in self if not field.name.endswith(("_from", "_to"))]

    def conditions(self) -> list[tuple[Any, str]]:
        """What it asks for, in words."""
        said = []
        for field in self.plain_fields():
            if field.value() and field.name != "sort":
                names = dict(getattr(field.field, "choices", []))
                said.append((field.label, str(names.get(field.value(), field.value()))))
        for label, low, high in self.ranges():
            ends = [f"{sign} {end.value}" for sign, end in (("≥", low), ("≤", high)) if end.value]
            if ends:
                said.append((label, ", ".join(ends).replace("-", "−")))
        return said

    def ranges(self) -> list[Range]:
        return [self._range(column) for column in COLUMNS if column.limits]

    def _range(self, column: ReportColumn) -> Range:
        low, high = (self._limit(each.name) for each in column.limits)
        unit = ", %" if column.format == CHANGE else ""
        return Range(f"{column.heading}{unit}", low, high)

    def _limit(self, name: str) -> Limit:
        value = self.data.get(name, "")
        if name in _IN_PERCENT:
            return Limit(_IN_PERCENT[name], _shifted(value, 2))
        return Limit(name, value)

    @classmethod
    def of_query(cls, query: str) -> Self:
        """A mistyped name is refused: passed over, it would choose every row."""
        form = cls(QueryDict(query.rpartition("?")[2] if "?" in query.partition("=")[0] else query))
        if unknown := [name for name in form.data if name not in (*form.fields, "page")]:
            raise OperatorError(f"The filter has no “{unknown[0]}”. It has: {', '.join(form.fields)}.")
        for name, errors in form.errors.items():
            raise OperatorError(f"The filter's “{name}” cannot be read. {errors[0]}")
        return form

    def apply(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        """A filter that cannot be read gives no rows, so that nothing is done to more than was meant."""
        if not self.is_valid():
            return rows.none()
        given = self.given
        if "brand" in given:
            rows = rows.filter(part__brand_key=load_brands().key(given["brand"]))
        rows = rows.filter(
            **{f"{column}__{each.lookup}": given[each.name] for column, each in _FILTERS if each.name in given}
        )
        rows = rows.filter(matching_number(given["q"])) if "q" in given else rows
        sort = given.get("sort", "id")
        column = F(sort.lstrip("-"))
        return rows.order_by(
            column.desc(nulls_last=True) if sort.startswith("-") else column.asc(nulls_last=True), "id"
        )


def chosen_ids(subject: Subject, filters: ReportFilter) -> list[int] | None:
    """The rows that the filter leaves, in its order. None if it says nothing."""
    return list(filters.apply(report_rows(subject)).values_list("id", flat=True)) if filters.query else None


def measure_chosen(old: Subject, action: str, filters: ReportFilter) -> Batch | None:
    """One of ACTIONS, on the rows that the filter leaves. None if that is nothing."""
    if is_of_ids(old) and action not in ("again", "rest"):
        return None
    return ACTIONS[action](old, filters.apply(report_rows(old)))
