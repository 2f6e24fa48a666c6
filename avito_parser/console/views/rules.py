"""The page on which a typed listing is shown to the rules."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from avito_parser.common.markets import Market
from avito_parser.common.part_numbers import number_key
from avito_parser.common.text import tidy_lines
from avito_parser.console.views.pages import allowed_to, page
from avito_parser.reports.markets import MARKETS
from avito_parser.validation.rules.target import Wanted
from avito_parser.validation.rules.values import Judgement, Offer
from avito_parser.validation.stored_rules import load_rulebook


def _as_on_the_site(*values: str) -> list[tuple[str, str]]:
    return [(value, value) for value in ("", *values)]


class TrialForm(forms.Form):
    number = forms.CharField(label=gettext_lazy("Part number"), required=False, max_length=40)
    brand = forms.CharField(label=gettext_lazy("Its brand"), required=False, max_length=100)
    name = forms.CharField(label=gettext_lazy("Part name"), required=False, max_length=300)
    market = forms.ChoiceField(label=gettext_lazy("Market"), required=False, choices=list(MARKETS.items()))

    title = forms.CharField(label=gettext_lazy("Title"), required=False, max_length=1000)
    description = forms.CharField(
        label=gettext_lazy("Description"), required=False, max_length=10_000, widget=forms.Textarea({"rows": 5})
    )
    seller = forms.CharField(label=gettext_lazy("Seller"), required=False, max_length=200)
    reviews = forms.IntegerField(label=gettext_lazy("Seller's reviews"), required=False, min_value=0)

    # These are named as the site names them, in any language.
    card_number = forms.CharField(label="Номер запчасти", required=False, max_length=200)
    card_brand = forms.CharField(label="Производитель", required=False, max_length=200)
    condition = forms.ChoiceField(label="Состояние", required=False, choices=_as_on_the_site("Новое", "Б/у"))
    part_type = forms.ChoiceField(label="Тип запчасти", required=False, choices=_as_on_the_site("Оригинал", "Аналог"))
    availability = forms.ChoiceField(
        label="Доступность", required=False, choices=_as_on_the_site("В наличии", "Под заказ")
    )

    def sections(self) -> list[tuple[str, list[forms.BoundField]]]:
        names = {
            _("Your part"): ("number", "brand", "name", "market"),
            _("Listing"): ("title", "description", "seller", "reviews"),
            _("The fields of its card"): ("card_number", "card_brand", "condition", "part_type", "availability"),
        }
        return [(heading, [self[name] for name in section]) for heading, section in names.items()]

    def has_number(self) -> bool:
        return bool(number_key(self.cleaned_data["number"]))

    def judgement(self) -> Judgement:
        values = self.cleaned_data
        wanted = Wanted(values["number"], values["brand"], values["name"], Market(values["market"] or Market.NEW))
        offer = Offer(
            id=0,
            title=values["title"],
            description=tidy_lines(values["description"]),
            seller=values["seller"],
            seller_reviews=values["reviews"],
            number=values["card_number"],
            brand=values["card_brand"],
            condition=values["condition"],
            part_type=values["part_type"],
            availability=values["availability"],
        )
        rulebook = load_rulebook()
        return rulebook.assess(offer, rulebook.learn(wanted, [offer]))


@allowed_to("validation.view_stopword")
def try_rules(request: HttpRequest) -> HttpResponse:
    form = TrialForm(request.POST or None)
    judgement = form.judgement() if form.is_valid() else None
    return page(request, "try_rules", _("Try the rules"), form=form, judgement=judgement)
