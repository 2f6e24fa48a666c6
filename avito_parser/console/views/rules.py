from functools import cached_property

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from avito_parser.common.text import tidy_lines
from avito_parser.console.views.pages import allowed_to, page
from avito_parser.validation.rules.numbers import Number
from avito_parser.validation.rules.rulebook import Rulebook
from avito_parser.validation.rules.sought import Sought
from avito_parser.validation.rules.values import Judgement, Offer
from avito_parser.validation.stored_rules import load_rulebook


class TrialForm(forms.Form):
    number = forms.CharField(label=gettext_lazy("Part number"), required=False, max_length=40)
    brand = forms.CharField(label=gettext_lazy("Its brand"), required=False, max_length=100)
    name = forms.CharField(label=gettext_lazy("Part name"), required=False, max_length=300)
    title = forms.CharField(label=gettext_lazy("Title"), required=False, max_length=1000)
    description = forms.CharField(
        label=gettext_lazy("Description"), required=False, max_length=10_000, widget=forms.Textarea({"rows": 5})
    )
    seller = forms.CharField(label=gettext_lazy("Seller"), required=False, max_length=200)
    reviews = forms.IntegerField(label=gettext_lazy("Seller's reviews"), required=False, min_value=0)

    def objections(self) -> list[Judgement]:
        rulebook, offer, sought = self._case
        return list(rulebook.objections(offer, sought or Sought(Number(""))))

    def verdict(self) -> Judgement | None:
        """There is no evidence without a number."""
        rulebook, offer, sought = self._case
        return rulebook.assess(offer, sought) if sought else None

    @cached_property
    def _case(self) -> tuple[Rulebook, Offer, Sought | None]:
        values, rulebook = self.cleaned_data, load_rulebook()
        offer = Offer(
            0, values["title"], tidy_lines(values["description"]), values["seller"], seller_reviews=values["reviews"]
        )
        if not Number(values["number"]).key:
            return rulebook, offer, None
        return rulebook, offer, rulebook.learn(values["number"], values["brand"], values["name"], [offer])


@allowed_to("validation.view_stopword")
def try_rules(request: HttpRequest) -> HttpResponse:
    form = TrialForm(request.POST or None)
    said = {"objections": form.objections(), "verdict": form.verdict()} if form.is_valid() else {"objections": None}
    return page(request, "try_rules", _("Try the rules"), form=form, **said)
