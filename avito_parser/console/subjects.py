"""The addresses of the pages that a list and a batch share."""

from functools import wraps
from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse

from avito_parser.articles.models import Batch, PartList
from avito_parser.batches.remeasuring import Subject, is_of_ids
from avito_parser.batches.repeats import repeat_days
from avito_parser.console.views.pages import View


def route_name(model: type[Subject], route: str) -> str:
    if model is not PartList:
        return route
    return "list" if route == "report" else f"list_{route}"


def subject_url(subject: Subject, route: str = "report", *args: Any, query: str = "") -> str:
    path = reverse(route_name(type(subject), route), args=[subject.pk, *args])
    return f"{path}?{query}" if query else path


def list_of(subject: Subject) -> PartList | None:
    """None for a batch of listing ids."""
    return subject if isinstance(subject, PartList) else subject.part_list


def repeat_days_of(subject: Subject) -> int | None:
    """Only a batch of listing ids can have a repeat."""
    return repeat_days(subject) if isinstance(subject, Batch) and is_of_ids(subject) else None


def with_subject(view: View) -> View:
    """Gives the view the list or the batch that the address names."""

    @wraps(view)
    def found(request: HttpRequest, model: type[Subject], pk: int, **others: Any) -> Any:
        return view(request, get_object_or_404(model, pk=pk), **others)

    return found
