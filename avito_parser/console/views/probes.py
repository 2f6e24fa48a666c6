from django import forms
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from avito_parser.batches.probes import conclude, describe_visits, request_probe
from avito_parser.batches.progress import why_no_browser_is_free
from avito_parser.common.errors import OperatorError
from avito_parser.console.views.pages import allowed_to, page
from avito_parser.parsing.models import Probe
from avito_parser.parsing.probing import has_succeeded


class ProbeForm(forms.Form):
    number = forms.CharField(label=gettext_lazy("A part number that is surely on sale"), max_length=100)


@allowed_to("articles.view_batch")
def probe(request: HttpRequest, probe_id: int | None = None) -> HttpResponse:
    form = ProbeForm(request.POST or None)
    if form.is_valid():
        if not request.user.has_perm("articles.add_batch"):
            raise PermissionDenied
        try:
            return redirect("probe", request_probe(form.cleaned_data["number"]).pk)
        except OperatorError as error:
            form.add_error(None, str(error))
    shown = get_object_or_404(Probe, pk=probe_id) if probe_id else Probe.objects.last()
    told = shown and {
        "visits": describe_visits(shown),
        "succeeded": has_succeeded(shown),
        "conclusion": conclude(shown) if shown.finished_at else why_no_browser_is_free(),
    }
    return page(request, "probe", _("Probe the site"), form=form, probe=shown, **(told or {}))
