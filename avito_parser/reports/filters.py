"""Choosing and ordering a report's rows."""

from typing import Any, Self

from django import forms
from django.db.models import F, Q, QuerySet
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models import Batch
from avito_parser.batches.remeasuring import ACTIONS, measure_again
from avito_parser.common.errors import OperatorError
from avito_parser.common.part_numbers import normalize_number
from avito_parser.reports.columns import COLUMNS
from avito_parser.reports.rows import report_rows

SORTABLE = tuple(column.name for column in COLUMNS if column.sortable or column.page)
_FILTERS = [(column.name, each) for column in COLUMNS for each in column.filters]
_ColumnFilters: Any = type("ColumnFilters", (forms.Form,), {each.name: each.field for _column, each in _FILTERS})


def matching_number(term: str) -> Q:
    """However the number is spaced; or the brand or name."""
    number = normalize_number(term)
    return Q(brand__icontains=term) | Q(name__icontains=term) | (Q(normalized__contains=number) if number else Q())


class ReportFilter(_ColumnFilters):
    q = forms.CharField(label=_("Number, brand or name"), required=False, max_length=100)
    sort = forms.ChoiceField(
        required=False,
        widget=forms.HiddenInput,
        choices=[(sign + name,) * 2 for name in SORTABLE for sign in ("", "-")],
    )

    field_order = ["q", "outcome", "state", "confidence", "price_from", "sellers_from", "sellers_to"]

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
        given = {name: value for name, value in self.cleaned_data.items() if value not in ("", None)}
        rows = rows.filter(
            **{f"{column}__{each.lookup}": given[each.name] for column, each in _FILTERS if each.name in given}
        )
        rows = rows.filter(matching_number(given["q"])) if "q" in given else rows
        sort = given.get("sort", "id")
        column = F(sort.lstrip("-"))
        return rows.order_by(
            column.desc(nulls_last=True) if sort.startswith("-") else column.asc(nulls_last=True), "id"
        )


def measure_chosen(old: Batch, action: str, filters: ReportFilter) -> Batch | None:
    """One of ACTIONS, on the rows that the filter leaves. None if that is nothing."""
    if action == "again" and not old.articles.exists():
        return measure_again(old)
    rows = filters.apply(report_rows(old))
    return ACTIONS[action](old, rows) if rows.exists() else None
