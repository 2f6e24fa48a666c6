from collections.abc import Callable
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from avito_parser.articles.models import Batch
from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.report import ImportReport
from avito_parser.console.batches import import_articles, import_items
from avito_parser.console.views.pages import allowed_to, page
from avito_parser.proxies.importing import import_proxies


class FileForm(forms.Form):
    file = forms.FileField(label=gettext_lazy("File (txt, csv or xlsx)"))


class BatchForm(FileForm):
    ids = forms.BooleanField(label=gettext_lazy("It holds listing ids, not part numbers"), required=False)


@allowed_to("articles.add_batch")
def upload_batch(request: HttpRequest) -> HttpResponse:
    def take(values: dict[str, Any]) -> ImportReport:
        return (import_items if values["ids"] else import_articles)(
            values["file"].read(), Batch(name=values["file"].name)
        )

    return _upload(request, _("New batch"), BatchForm, take)


@allowed_to("proxies.add_proxy")
def upload_proxies(request: HttpRequest) -> HttpResponse:
    return _upload(request, _("Add proxies"), FileForm, lambda values: import_proxies(values["file"].read()))


def _upload(
    request: HttpRequest, title: str, kind: type[FileForm], take: Callable[[dict[str, Any]], ImportReport]
) -> HttpResponse:
    form, report = kind(request.POST or None, request.FILES or None), None
    if form.is_valid():
        try:
            report = take(form.cleaned_data)
        except OperatorError as error:
            form.add_error("file", str(error))
    return page(request, "upload", title, form=form, report=report)
