from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from avito_parser.common.text import tidy_lines
from avito_parser.console.views.pages import allowed_to, page
from avito_parser.validation.rules.brands import Origin, infer_origin
from avito_parser.validation.rules.numbers import Number
from avito_parser.validation.rules.values import Judgement, Offer
from avito_parser.validation.stored_rules import load_rulebook


class TrialForm(forms.Form):
    number = forms.CharField(label=gettext_lazy("Part number"), required=False, max_length=40)
    brand = forms.CharField(label=gettext_lazy("Its brand"), required=False, max_length=100)
    title = forms.CharField(label=gettext_lazy("Title"), required=False, max_length=1000)
    description = forms.CharField(
        label=gettext_lazy("Description"), required=False, max_length=10_000, widget=forms.Textarea({"rows": 5})
    )
    seller = forms.CharField(label=gettext_lazy("Seller"), required=False, max_length=200)
    reviews = forms.IntegerField(label=gettext_lazy("Seller's reviews"), required=False, min_value=0)

    def objections(self) -> list[Judgement]:
        values, rulebook = self.cleaned_data, load_rulebook()
        offer = Offer(
            0, values["title"], tidy_lines(values["description"]), values["seller"], seller_reviews=values["reviews"]
        )
        number = Number(values["number"])
        if not number.key:
            return list(rulebook.objections(offer, None, Origin()))
        return list(
            rulebook.objections(offer, number, infer_origin(rulebook.brand_book, number, values["brand"], [offer]))
        )


@allowed_to("validation.view_stopword")
def try_rules(request: HttpRequest) -> HttpResponse:
    form = TrialForm(request.POST or None)
    return page(
        request, "try_rules", _("Try the rules"), form=form, objections=form.objections() if form.is_valid() else None
    )
